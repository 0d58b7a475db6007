import { hash } from 'node:crypto';
import { Cluster, type ClusterOptions, Redis, type RedisOptions } from 'ioredis';
import { MAX_IDLE_MS } from './aws/connections.ts';
import { metrics } from './metrics.ts';
import { unavailable } from './unavailable.ts';

const TIMEOUT_MS = 2000;
/** Shorter than a command's timeout, which leaves time to send the command again on a new connection. */
const SILENCE_MS = 1500;
const reconnectDelayMs = (attempt: number) => Math.min((attempt - 1) * 100, 1000);

const valkeyFailed = unavailable('The ranking cache');

export function connectionOptions(address: string) {
  const url = new URL(address);
  return {
    host: url.hostname.replace(/^\[|\]$/g, ''),
    port: Number(url.port || 6379),
    db: Number(url.pathname.slice(1)),
    username: decodeURIComponent(url.username) || undefined,
    password: decodeURIComponent(url.password) || undefined,
    tls: url.protocol === 'rediss:' ? {} : undefined,
    protocol: 2,
    connectTimeout: TIMEOUT_MS,
    commandTimeout: TIMEOUT_MS,
    // A socket timeout replaces a connection that was dropped silently, which a command timeout would not.
    socketTimeout: SILENCE_MS,
    maxRetriesPerRequest: 1,
  } satisfies RedisOptions;
}

export function clusterOptions(address: string): ClusterOptions {
  const { host: _host, port: _port, ...redisOptions } = connectionOptions(address);
  return {
    redisOptions,
    // ElastiCache's TLS certificates name hosts, so ioredis must not resolve a host and connect by IP address.
    dnsLookup: (host, callback) => callback(null, host),
    lazyConnect: true,
    // The first node is the primary. Only a script that was sent as read-only may go to a replica.
    scaleReads: (nodes: Redis[], { name }: { name: string }) => (name.endsWith('_ro') ? nodes : nodes[0]),
    commandTimeoutIncludesOfflineQueue: true,
    slotsRefreshTimeout: TIMEOUT_MS,
    clusterRetryStrategy: reconnectDelayMs,
    // A closed connection says nothing about its node, so it is opened again at once. If that fails too, the client
    // forgets the node and asks the cluster who serves its slots.
    clusterNodeRetryStrategy: (attempt) => (attempt === 1 ? 0 : null),
  };
}

/**
 * Makes a command that follows a long pause use a new connection, instead of waiting to find that the old one is dead.
 * The pause is measured by the wall clock, because no timer runs while Lambda has the function frozen.
 */
function replaceWhenIdle(node: Redis): void {
  const send = node.sendCommand.bind(node);
  let lastUsedAt = Date.now();
  node.sendCommand = (...args) => {
    const now = Date.now();
    if (now - lastUsedAt > MAX_IDLE_MS && node.status === 'ready') node.stream.destroy();
    lastUsedAt = now;
    return send(...args);
  };
}

/**
 * While a reply is awaited, the commands of one tick are sent in one write. That saves system calls here and in Valkey,
 * and does not delay a command on a connection that has nothing else to do.
 */
function combineWrites(node: Redis): void {
  const send = node.sendCommand.bind(node);
  node.sendCommand = (...args) => {
    const { stream } = node;
    if (node.commandQueue.length > 0 && !stream.writableCorked) {
      stream.cork();
      process.nextTick(() => stream.uncork());
    }
    return send(...args);
  };
}

function prepareNode(node: Redis): void {
  combineWrites(node);
  replaceWhenIdle(node);
}

export type Argument = string | number | Buffer;

export interface Script {
  lua: string;
  /** The hash is made at the script's first run, because an instance runs few of the scripts that it has. */
  sha?: string;
}

/** Joins several Lua files into one script. Each file may use what the earlier ones define. */
export const scriptOf = (...parts: string[]): Script => ({ lua: parts.join('\n') });

interface Address {
  url: string;
  cluster: boolean;
  /** The prefix of every key, so that rankings copied from different tables can share a server. */
  namespace: string;
  /** Set when the cache is dedicated to one game, whose metrics then include the cache's latency. */
  gameId?: string;
}

export function openValkey({ url, cluster, namespace, gameId }: Address) {
  const options = connectionOptions(url);
  const client = cluster
    ? new Cluster([{ host: options.host, port: options.port }], clusterOptions(url))
    : new Redis({ ...options, lazyConnect: true, retryStrategy: reconnectDelayMs });
  if (client instanceof Cluster) client.on('+node', prepareNode);
  else prepareNode(client);
  // A failed command reports only a timeout, so the last connection error is attached as its cause.
  let connectionError: Error | undefined;
  client.on('error', (error: Error & { lastNodeError?: Error }) => {
    connectionError = error.lastNodeError ?? error;
  });
  client.on('ready', () => {
    connectionError = undefined;
  });
  const failed = (error: Error) => valkeyFailed(Object.assign(error, { cause: connectionError }));

  /** Runs a script by its hash, and sends the source if the server lacks it. Strings in the reply are Buffers. */
  function run<Reply>(script: Script, keys: string[], args: Argument[], onAnyNode = false): Promise<Reply> {
    script.sha ??= hash('sha1', script.lua);
    const { lua, sha } = script;
    const suffix = onAnyNode ? '_ro' : '';
    const send = (command: string, sourceOrHash: string) =>
      client.callBuffer(command + suffix, [sourceOrHash, keys.length, ...keys, ...args]) as Promise<Reply>;
    const reply = send('evalsha', sha);
    // Calls on a connection that is not ready are not timed, because they include the handshake.
    if (client.status === 'ready') metrics.time('ValkeyLatency', reply, gameId);
    return reply.catch((error) =>
      error.message.startsWith('NOSCRIPT') ? send('eval', lua).catch(failed) : failed(error),
    );
  }

  return {
    client,
    failed,
    run,

    /** Keys with the same `tag` are in one cluster slot. */
    key: (tag: string, name: string) => `${namespace}:{${tag}}:${name}`,

    script<Reply>(lua: string) {
      const script = scriptOf(lua);
      return (keys: string[], args: Argument[]) => run<Reply>(script, keys, args);
    },
  };
}
export type Valkey = ReturnType<typeof openValkey>;
