import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { brotliDecompressSync, gunzipSync, gzipSync, inflateSync, zstdDecompressSync } from 'node:zlib';
import { EDGE_HEADER } from '../../../lambdas/contract/route.ts';
import { insist } from '../measure.js';
import { startMeter } from './meter.js';
import { familyOf, mainThreadCpuOf, nameOf } from './processes.js';

const DECODERS = { gzip: gunzipSync, br: brotliDecompressSync, deflate: inflateSync, zstd: zstdDecompressSync };

function eventOf(method, address, headers, body) {
  const [rawPath, rawQueryString = ''] = address.split('?');
  return {
    version: '2.0',
    routeKey: `ANY ${rawPath}`,
    rawPath,
    rawQueryString,
    queryStringParameters: rawQueryString ? Object.fromEntries(new URLSearchParams(rawQueryString)) : undefined,
    headers: { accept: '*/*', 'user-agent': 'Amazon CloudFront', 'x-forwarded-for': '127.0.0.1', ...headers },
    requestContext: {
      http: { method, path: rawPath, sourceIp: '127.0.0.1' },
      requestId: randomUUID(),
      timeEpoch: Date.now(),
    },
    body: JSON.stringify(body),
    isBase64Encoded: false,
  };
}

/** Starts a new instance of the function that serves a route, beside a running stack whose stores it uses. */
export async function startInstance(stack, route) {
  const { env, ...bundle } = stack.functionNamed(route.isPost ? 'ingest' : 'read');
  const meter = await startMeter(env);
  const valkeyPort = Number(URL.parse(env.VALKEY_URL)?.port ?? 0);
  const valkeyPid = familyOf(stack.pid).find((pid) => /^(valkey|redis)-server/.test(nameOf(pid)));
  const child = spawn(
    process.execPath,
    [join(import.meta.dirname, 'runtime.js'), JSON.stringify({ ...bundle, valkeyPort })],
    {
      // Only the local stack keeps compiled code between starts. Lambda does not.
      env: { ...env, ...meter.variables, NODE_COMPILE_CACHE: undefined },
      stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
    },
  );
  const own = {
    valkeyCpuUs: 0,
    bodyBytes: 0,
    edgeBodyBytes: 0,
    headerBytes: 0,
    logBytes: 0,
    withMoreCalls: 0,
    unavailable: 0,
  };
  let lastLogs = '';
  for (const stream of [child.stdout, child.stderr]) {
    stream.on('data', (chunk) => {
      own.logBytes += chunk.length;
      lastLogs = (lastLogs + chunk).slice(-2000);
    });
  }
  const lines = createInterface({ input: child.stdio[3] })[Symbol.asyncIterator]();

  async function send(...message) {
    child.stdio[3].write(`${JSON.stringify(message)}\n`);
    const { value, done } = await lines.next();
    insist(!done, `the function ended with ${lastLogs}`);
    return JSON.parse(value);
  }

  let lastEventId;
  async function ask(i, acceptEncoding) {
    const headers = {
      'accept-encoding': acceptEncoding,
      'last-event-id': lastEventId,
      [EDGE_HEADER]: env.EDGE_SECRET,
      ...(!route.isPublic && { authorization: `Bearer ${stack.serverKey}` }),
      ...(route.isPost && { 'content-type': 'application/json' }),
    };
    const event = eventOf(
      route.isPost ? 'POST' : 'GET',
      route.path(i),
      headers,
      route.isPost ? stack.nextScore() : undefined,
    );
    const valkeyBefore = mainThreadCpuOf(valkeyPid);
    const dynamoDbBefore = meter.totals.dynamoDbCalls;
    const { reply, valkeyCalls } = await send('invoke', event);
    if (valkeyCalls > 1 || meter.totals.dynamoDbCalls > dynamoDbBefore) own.withMoreCalls++;
    // A request without a call to Valkey cannot have caused what Valkey did meanwhile.
    if (valkeyCalls > 0) own.valkeyCpuUs += mainThreadCpuOf(valkeyPid) - valkeyBefore;

    const sent = Buffer.from(reply.body, reply.isBase64Encoded ? 'base64' : 'utf8');
    const replyHeaders = new Headers(reply.headers);
    own.bodyBytes += sent.length;
    // CloudFront compresses such replies itself, in both versions. The emulator does not, so gzip stands in for it.
    const isJson = replyHeaders.get('content-type')?.includes('json') && !replyHeaders.has('content-encoding');
    const edgeCompresses = acceptEncoding && isJson && reply.statusCode === 200 && sent.length >= 1000;
    own.edgeBodyBytes += edgeCompresses ? gzipSync(sent).length : sent.length;
    for (const [name, value] of replyHeaders) own.headerBytes += `${name}: ${value}\r\n`.length;
    const text = `${DECODERS[replyHeaders.get('content-encoding')]?.(sent) ?? sent}`;
    if (reply.statusCode === 503) own.unavailable++;
    else
      insist(reply.statusCode < 300 && route.isRight(text), `${route.path(i)} gave ${text.slice(0, 500)}\n${lastLogs}`);
    lastEventId = /^id: (.+)/m.exec(text)?.[1];
  }

  return {
    ask,
    send,
    totals: async () => ({ ...(await send('totals')), ...meter.totals, ...own }),
    stop() {
      child.kill('SIGKILL');
      meter.stop();
    },
  };
}
