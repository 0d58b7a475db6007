import type { Valkey } from '../../platform/valkey.ts';
import { ACTIVITY } from '../../rules/activity.ts';

const HOUR_MS = 3_600_000;
/** A read covers an hour, and so reaches into the sorted set of the hour before. */
const KEPT_MS = 2 * HOUR_MS;

/** A number for each step of time that has one, by the time at which the step begins. */
export type Timeline = Record<number, number>;

/**
 * Keeps one number for each step of the last hour, in a sorted set for each hour. `tag` is the keys' hash tag. Give each
 * timeline a tag of its own, because every batch of a materializer writes to it, which keeps its cluster slot busy.
 */
export function timelineIn(valkey: Valkey, tag: string, name: string) {
  const keyAt = (time: number) => valkey.key(tag, `${name}:${Math.floor(time / HOUR_MS)}`);
  const stepAt = (time: number) => time - (time % ACTIVITY.stepMs);

  async function write(now: number, change: (key: string) => Promise<unknown>): Promise<void> {
    await Promise.all([change(keyAt(now)), valkey.client.pexpire(keyAt(now), KEPT_MS)]).catch(valkey.failed);
  }

  return {
    add: (count: number, now = Date.now()) => write(now, (key) => valkey.client.zincrby(key, count, stepAt(now))),

    keepHighest: (value: number, now = Date.now()) =>
      write(now, (key) => valkey.client.zadd(key, 'GT', value, stepAt(now))),

    async read(now = Date.now()): Promise<Timeline> {
      const readHour = (time: number) => valkey.client.zrange(keyAt(time), 0, '-1', 'WITHSCORES');
      const pairs = (await Promise.all([now - HOUR_MS, now].map(readHour)).catch(valkey.failed)).flat(2).map(Number);
      return Object.fromEntries(pairs.flatMap((step, i) => (i % 2 === 0 ? [[step, pairs[i + 1] as number]] : [])));
    },

    async forget(now = Date.now()): Promise<void> {
      await valkey.client.del(keyAt(now), keyAt(now - HOUR_MS), keyAt(now - KEPT_MS)).catch(valkey.failed);
    },
  };
}
