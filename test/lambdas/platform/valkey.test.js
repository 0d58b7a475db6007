import { once } from 'node:events';
import { expect, inject, it, onTestFinished, vi } from 'vitest';
import { freePort } from '../../../emulator/loopback.ts';
import { clusterOptions, openValkey } from '../../../lambdas/platform/valkey.ts';
import { movableClock } from '../../support/clock.js';

it('signs in to ElastiCache over TLS, by host name', () => {
  const { redisOptions, dnsLookup } = clusterOptions('rediss://user:p%40ss@cache.example:6379');
  expect(redisOptions).toMatchObject({ tls: {}, username: 'user', password: 'p@ss' });
  const found = vi.fn();
  dnsLookup('node-1.cache.example', found);
  expect(found).toHaveBeenCalledWith(null, 'node-1.cache.example');
});

it.each([true, false])('fails as unavailable when nothing listens (cluster: %s)', async (cluster) => {
  const valkey = openValkey({ url: `redis://127.0.0.1:${await freePort()}`, cluster, namespace: 'test' });
  await expect(valkey.script('return 1')(['key'], [])).rejects.toMatchObject({ code: 'unavailable' });
  valkey.client.disconnect();
});

/** Opens a connection, and returns it with a read that goes through it. */
async function connected(cluster) {
  const valkey = openValkey({ url: inject('clusterUrl'), cluster, namespace: 'test' });
  onTestFinished(() => valkey.client.disconnect());
  // The key "b" is in a slot of the first node, which is the only one that a client without `cluster` talks to.
  const read = () => valkey.script('return 1')(['b'], []);
  await read();
  const port = Number(new URL(inject('clusterUrl')).port);
  const node = cluster ? valkey.client.nodes().find(({ options }) => options.port === port) : valkey.client;
  return { read, node, dropSilently: () => vi.spyOn(node.stream, 'write').mockReturnValue(true) };
}

it.each([true, false])('sends a command again when its connection is silent (cluster: %s)', async (cluster) => {
  const { read, dropSilently } = await connected(cluster);
  const lost = dropSilently();
  expect(await read()).toBe(1);
  expect(lost).toHaveBeenCalledTimes(1);
});

it.each([true, false])('does not trust a connection after a long pause (cluster: %s)', async (cluster) => {
  const moveClock = movableClock();
  const { read, node, dropSilently } = await connected(cluster);
  const { stream } = node;
  moveClock(50_000);
  await read();
  expect(node.stream).toBe(stream);

  const lost = dropSilently();
  moveClock(61_000);
  expect(await Promise.all([read(), read()])).toEqual([1, 1]);
  expect(lost).not.toHaveBeenCalled();
});

it('keeps a node of a cluster whose connection the server has closed', async () => {
  const { read, node } = await connected(true);
  const reconnected = once(node, 'ready');
  await node.client('KILL', 'ID', await node.client('ID'), 'SKIPME', 'no');
  await reconnected;
  expect(await read()).toBe(1);
});

it.each([true, false])('combines the commands that follow an unanswered one (cluster: %s)', async (cluster) => {
  const { read, node } = await connected(cluster);
  const [single, combined] = [vi.spyOn(node.stream, '_write'), vi.spyOn(node.stream, '_writev')];
  expect(await Promise.all(Array.from({ length: 10 }, read))).toEqual(Array(10).fill(1));
  expect(single).toHaveBeenCalledTimes(1);
  expect(combined.mock.calls.map(([chunks]) => chunks.length)).toEqual([9]);
});
