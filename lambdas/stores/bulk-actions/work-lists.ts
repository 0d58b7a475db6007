import { z } from 'zod';
import type { Table } from '../../platform/dynamodb/table.ts';
import type { PageRequest } from '../../platform/paging.ts';
import { defineRecord } from '../../platform/records/record.ts';
import { type TallyRef, tallyName } from '../../rules/boards/board.ts';
import { storedTallyRef } from '../../rules/periods/tally.ts';
import { BUCKETS, bucketOf } from '../scores/buckets.ts';

/** A slice is part of a stored key, which a later bulk action reads, so this must never change. */
export const SLICES = 8;
/** As long as a job's report is kept, so that a `jobId` filter works with any job that can still be looked up. */
export const KEPT_MS = 90 * 86_400_000;
/** A list's items are kept this much longer, because they are written before the job ends and the report's 90 days begin. */
const LONGEST_JOB_MS = 30 * 86_400_000;

export interface BulkJobRef {
  gameId: string;
  jobId: string;
}

export const playerRecord = defineRecord({ name: 'player of a bulk action', version: 1, schema: z.object({}) });
const markedEntry = storedTallyRef.extend({ playerHash: z.string(), version: z.number() });
export type MarkedEntry = z.infer<typeof markedEntry>;
export const markedEntryRecord = defineRecord({
  name: 'marked entry of a bulk action',
  version: 1,
  schema: markedEntry,
});
export const closedTallyRecord = defineRecord({
  name: 'closed tally of a bulk action',
  version: 1,
  schema: storedTallyRef,
});

/** Positions sort by bucket and then by hash, which is the order in which a slice goes through its players. */
export const bucketPrefix = (bucket: number) => `${String(bucket).padStart(3, '0')}#`;
export const positionOf = (playerHash: string) => bucketPrefix(bucketOf(playerHash)) + playerHash;
export const playerAt = (position: string) => position.slice(bucketPrefix(0).length);
export const bucketAt = (position: string) => Number.parseInt(position, 10);
export const sliceOf = (bucket: number) => Math.floor((bucket * SLICES) / BUCKETS);

const partitionOf = ({ gameId, jobId }: BulkJobRef, list: number | 'entries' | 'tallies') =>
  `bulk:${gameId}#${jobId}#${list}`;

/** Stores the lists of a bulk action that have no bound, and so do not fit in a checkpoint. Players are hashes in them. */
export function createWorkLists(table: Table) {
  function listOf<Data>(
    items: ReturnType<typeof table.of<Data>>,
    list: 'entries' | 'tallies',
    keyOf: (data: Data) => string,
  ) {
    return {
      add: (job: BulkJobRef, all: Data[]) =>
        items.putMany(
          [...new Map(all.map((data) => [keyOf(data), data]))].map(([sk, data]) => ({
            pk: partitionOf(job, list),
            sk,
            data,
            expiresAt: expiry(),
          })),
        ),
      list: (job: BulkJobRef, pageRequest: PageRequest) =>
        items.listPartition({ pk: partitionOf(job, list), ...pageRequest }),
    };
  }
  const expiry = () => Date.now() + KEPT_MS + LONGEST_JOB_MS;
  const players = table.of(playerRecord);

  return {
    /** The players whom the job must visit, and those whose events it has changed. */
    players: {
      add: (job: BulkJobRef, playerHashes: string[]) =>
        players.putMany(
          [...new Set(playerHashes)].map((playerHash) => ({
            pk: partitionOf(job, sliceOf(bucketOf(playerHash))),
            sk: positionOf(playerHash),
            data: {},
            expiresAt: expiry(),
          })),
        ),

      async list(job: BulkJobRef, slice: number, pageRequest: PageRequest) {
        const { items, next } = await players.query({ pk: partitionOf(job, slice), ...pageRequest });
        return { positions: items.map(({ sk }) => sk), next };
      },
    },

    /** The entries that the job has left to a recompute, each with the version at which it was last seen marked. */
    markedEntries: listOf<MarkedEntry>(
      table.of(markedEntryRecord),
      'entries',
      (entry) => `${entry.playerHash}#${tallyName(entry)}`,
    ),

    /** The closed tallies that the job has changed, whose results it waits for. */
    closedTallies: listOf<TallyRef>(table.of(closedTallyRecord), 'tallies', tallyName),

    /** Deletes a page of each of a job's lists. Returns true if all are empty. */
    async deleteSome(job: BulkJobRef): Promise<boolean> {
      const lists = [...Array(SLICES).keys(), 'entries', 'tallies'] as const;
      const areEmpty = await Promise.all(lists.map((list) => table.deleteSome({ pk: partitionOf(job, list) })));
      return !areEmpty.includes(false);
    },
  };
}
