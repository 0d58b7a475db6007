// A game's feed is spread over several partitions, its stripes, because its items are written in order of time and one
// partition takes only 1,000 write units a second.
import { z } from 'zod';
import type { Table } from '../../platform/dynamodb/table.ts';
import { MemoryCache } from '../../platform/memory-cache.ts';
import { defineRecord } from '../../platform/records/record.ts';
import { PURGE_DELAY_MS } from '../../rules/timing.ts';

export const STRIPES = 32;
/** A Kinesis shard takes 1,000 events a second, whose pointers cost under 100 write units. */
export const SHARDS_PER_STRIPE = 4;
/**
 * Each commit instance puts this many of a game's events in the first stripe, whatever their shard, so that a quiet game
 * on a large stack needs few queries. That is at most one write unit a second from each instance.
 */
const QUIET = { events: 10, perMs: 10_000 };

/**
 * An item with an event that was received longer ago than this goes into a second set of stripes. A search by the time of
 * receipt then knows where to stop in the first set, which has nearly all items.
 */
export const LATE_AFTER_MS = 30_000;
export const isLateStripe = (stripe: number) => stripe >= STRIPES;

/** A cached note expires before a game's deletion can have removed it, since the game's id may be used again. */
const NOTE_CACHE_MS = PURGE_DELAY_MS / 2;

export const noteRecord = defineRecord({
  name: "note of a feed's stripes",
  version: 1,
  schema: z.object({ stripes: z.array(z.int()) }),
});
const noteKeyOf = (gameId: string) => ({ pk: `feed:${gameId}`, sk: 'stripes' });

export const partitionOfStripe = (gameId: string, stripe: number) => `feed:${gameId}#${stripe}`;

/** Picks the stripe for each item, and notes which ones a game has used, so that a reader queries only those. */
export function createStripes(table: Table) {
  const notes = table.of(noteRecord);
  const noted = new MemoryCache<string, number[]>({ max: 10_000, ttl: NOTE_CACHE_MS });
  const recentEvents = new MemoryCache<string, number>({ max: 10_000, ttl: QUIET.perMs, noUpdateTTL: true });

  async function note(gameId: string, stripe: number): Promise<void> {
    if (noted.get(gameId)?.includes(stripe)) return;
    const { before, after } = await notes.update(noteKeyOf(gameId), ({ stripes } = { stripes: [] }) =>
      stripes.includes(stripe) ? undefined : { data: { stripes: [...stripes, stripe] } },
    );
    noted.set(gameId, (after ?? before)?.stripes);
  }

  return {
    /** Returns the stripe for an item, once it is noted. `shard` is the number of the events' Kinesis shard. */
    async pick(gameId: string, item: { shard: number; events: number; isLate: boolean }): Promise<number> {
      const events = (recentEvents.get(gameId) ?? 0) + item.events;
      recentEvents.set(gameId, events);
      const ofShard = Math.floor(item.shard / SHARDS_PER_STRIPE) % STRIPES;
      const stripe = (events <= QUIET.events ? 0 : ofShard) + (item.isLate ? STRIPES : 0);
      await note(gameId, stripe);
      return stripe;
    },

    usedBy: async (gameId: string) => (await notes.read(noteKeyOf(gameId)))?.stripes ?? [],

    /** Call this after the game's stripes have been emptied. */
    forget: (gameId: string) => table.delete(noteKeyOf(gameId)),
  };
}
