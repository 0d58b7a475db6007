import aws4 from 'aws4';
import { areDirectCallsOn } from '../config.ts';
import { logWarning } from '../log.ts';
import { metrics } from '../metrics.ts';
import { nodeTransport, type Transport } from './transport.ts';

/** After a direct call fails, every call goes through the SDK for this long, so that its backoff applies. */
const PAUSE_AFTER_FAILURE_MS = 1000;
const ERROR_TYPE = /"__type":\s*"(?:[^"]*#)?(\w+)"/;
/** The regions whose endpoints are under amazonaws.com. */
const USUAL_REGION = /^(af|ap|ca|eu|il|me|mx|sa|us|us-gov)-[a-z]+-\d+$/;

/** How to call one of the services that take a POST of JSON. */
export interface JsonProtocol {
  name: 'DynamoDB' | 'Kinesis';
  /** What comes before the action in the header `X-Amz-Target`. */
  target: string;
  contentType: string;
  /** The error that is an ordinary answer, so that a call which gets it is not repeated. */
  expectedError: string;
  /** An action whose caller does the retrying. Its failure is thrown, and the caller's next try goes through the SDK. */
  retriedByCaller?: string;
  encode(input: object): string;
}

/** Returns a call's output, or undefined if the SDK must make the call. */
export type DirectCalls = (action: string, input: object) => Promise<object | undefined>;

/** Returns undefined where it takes the SDK's rules to find the endpoint. */
export function endpointOf(service: string, env: NodeJS.ProcessEnv): URL | undefined {
  if (env.AWS_USE_FIPS_ENDPOINT || env.AWS_USE_DUALSTACK_ENDPOINT || env.AWS_IGNORE_CONFIGURED_ENDPOINT_URLS) {
    return undefined;
  }
  const given = env[`AWS_ENDPOINT_URL_${service.toUpperCase()}`] || env.AWS_ENDPOINT_URL;
  if (given) return URL.parse(given) ?? undefined;
  return USUAL_REGION.test(`${env.AWS_REGION}`)
    ? new URL(`https://${service}.${env.AWS_REGION}.amazonaws.com`)
    : undefined;
}

/**
 * Signs and posts calls without the SDK, which spends more CPU on a call than we do on a score. It needs the region and
 * the credentials in the environment, where Lambda puts them, and returns undefined otherwise. A call that ends in
 * neither success nor the expected error is left to the SDK, so retries and errors are the SDK's.
 */
export function directCallsTo(protocol: JsonProtocol, transport: Transport = nodeTransport): DirectCalls | undefined {
  const { env } = process;
  const service = protocol.name.toLowerCase();
  const endpoint = endpointOf(service, env);
  const { AWS_REGION: region, AWS_ACCESS_KEY_ID: accessKeyId, AWS_SECRET_ACCESS_KEY: secretAccessKey } = env;
  if (!areDirectCallsOn() || !endpoint || !region || !accessKeyId || !secretAccessKey) return undefined;
  const credentials = { accessKeyId, secretAccessKey, sessionToken: env.AWS_SESSION_TOKEN };
  const { host, pathname: path } = endpoint;
  const post = transport(endpoint);
  let pausedUntil = 0;

  async function exchange(action: string, input: object): Promise<object> {
    const body = protocol.encode(input);
    const awsHeaders = { 'Content-Type': protocol.contentType, 'X-Amz-Target': `${protocol.target}.${action}` };
    const request = { host, region, service, method: 'POST', path, headers: awsHeaders, body };
    const { status, text } = await post(aws4.sign(request, credentials).headers as Record<string, string>, body);
    if (status === 200) return JSON.parse(text);
    const name = ERROR_TYPE.exec(text)?.[1] ?? 'Error';
    // The rest of the reply is left out, because it can quote the request.
    throw Object.assign(new Error(`${protocol.name} answered HTTP ${status}`), { name });
  }

  return async (action, input) => {
    if (Date.now() >= pausedUntil) {
      try {
        return await exchange(action, input);
      } catch (error) {
        if ((error as Error).name === protocol.expectedError) throw error;
        // Of the many calls that can fail together, only the first is logged.
        const isFirst = Date.now() >= pausedUntil;
        if (isFirst)
          logWarning(`A direct call to ${protocol.name} failed, so calls go through the SDK for a second`, error);
        pausedUntil = Date.now() + PAUSE_AFTER_FAILURE_MS;
        if (action === protocol.retriedByCaller) throw error;
      }
    }
    metrics.count('SdkFallbacks');
    return undefined;
  };
}
