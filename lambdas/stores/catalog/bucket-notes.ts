import DataLoader from 'dataloader';
import { z } from 'zod';
import type { Table } from '../../platform/dynamodb/table.ts';
import { MemoryCache } from '../../platform/memory-cache.ts';
import { defineRecord } from '../../platform/records/record.ts';
import { type TallyRef, tallyName } from '../../rules/boards/board.ts';
import { PURGE_DELAY_MS } from '../../rules/timing.ts';

/** A tally's note covers its entries. A game's note covers all its entries, profiles and lists of friends. */
export type BucketScope = TallyRef | { gameId: string };

/** A note that would list more buckets says `all` instead. This limits how often one note is ever written. */
export const MAX_NOTED_BUCKETS = 64;
/** Only a large tally has so many writers that they keep colliding, so after this many attempts its note says `all`. */
const MAX_CONTENDED_ATTEMPTS = 4;
/** A cached note expires before a purge can have deleted it, since a game's id may be used again afterwards. */
const CACHE_MS = PURGE_DELAY_MS / 2;

const storedNote = z.object({
  /** When the tally or game was created. */
  since: z.number(),
  buckets: z.union([z.array(z.int()), z.literal('all')]),
});
type Note = z.infer<typeof storedNote>;
export const bucketNoteRecord = defineRecord({ name: 'note of used buckets', version: 1, schema: storedNote });

const nameOf = (scope: BucketScope) => ('tally' in scope ? tallyName(scope) : scope.gameId);
const keyOf = (name: string) => ({ pk: `buckets#${name}`, sk: 'used' });
const covers = (note: Note | undefined, bucket: number) =>
  note !== undefined && (note.buckets === 'all' || note.buckets.includes(bucket));

/** Stores which buckets each tally and game uses, so that reading a small one does not query all 256. */
export function createBucketNotes(table: Table) {
  const notes = table.of(bucketNoteRecord);
  const known = new MemoryCache<string, Note>({ max: 10_000, ttl: CACHE_MS });
  const writers = new MemoryCache<string, DataLoader<number, void>>({ max: 1000 });

  async function store(name: string, wanted: readonly number[]): Promise<void> {
    let attempts = 0;
    const { before, after } = await notes.update(keyOf(name), (stored) => {
      // Release 0.1.0 created this tally or game, so nobody knows which buckets it has used.
      if (!stored) return { data: { since: 0, buckets: 'all' } };
      if (stored.buckets === 'all' || wanted.every((bucket) => covers(stored, bucket))) return undefined;
      const buckets = [...new Set([...stored.buckets, ...wanted])].sort((a, b) => a - b);
      const isLarge = buckets.length > MAX_NOTED_BUCKETS || ++attempts > MAX_CONTENDED_ATTEMPTS;
      return { data: { ...stored, buckets: isLarge ? 'all' : buckets } };
    });
    known.set(name, after ?? before);
  }

  /** Makes one write at a time, for all the buckets that came meanwhile, so that an instance never collides with itself. */
  function createWriter(name: string) {
    let lastWrite: Promise<unknown> = Promise.resolve();
    const write = async (buckets: readonly number[]) => {
      const storing = store(name, buckets);
      lastWrite = Promise.allSettled([storing]);
      await storing;
      return buckets.map(() => undefined);
    };
    return new DataLoader<number, void>(write, { cache: false, batchScheduleFn: (start) => lastWrite.then(start) });
  }

  return {
    read: (scope: BucketScope) => notes.read(keyOf(nameOf(scope))),

    /** Call this before a tally or game is stored. One that has no note counts as using every bucket. */
    async start(scope: BucketScope): Promise<void> {
      await notes.put({ ...keyOf(nameOf(scope)), data: { since: Date.now(), buckets: [] }, version: 1 }, 'absent');
    },

    /** Call this before writing a new item to a bucket. It costs nothing once this instance has seen the bucket noted. */
    async add(scope: BucketScope, bucket: number): Promise<void> {
      const name = nameOf(scope);
      if (covers(known.get(name), bucket)) return;
      const writer = writers.get(name) ?? createWriter(name);
      writers.set(name, writer);
      await writer.load(bucket);
    },

    /** Call this after the scope's data has been deleted. */
    async remove(scope: BucketScope): Promise<void> {
      await notes.delete(keyOf(nameOf(scope)));
    },
  };
}
export type BucketNotes = ReturnType<typeof createBucketNotes>;
