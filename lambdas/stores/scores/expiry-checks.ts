// An entry that is shown and can expire always has a check that is due no later than it expires. A new score does not
// move the check, so it costs nothing. When the check is due, it finds the later time and is stored again for that.
import { crc32 } from 'node:zlib';
import { z } from 'zod';
import { sortableTime } from '../../platform/dynamodb/schema.ts';
import type { Table } from '../../platform/dynamodb/table.ts';
import { createReadCache } from '../../platform/read-cache.ts';
import { defineRecord } from '../../platform/records/record.ts';
import { type BoardRef, boardName, boardRef } from '../../rules/boards/board.ts';
import { millis } from '../../rules/fields/time.ts';
import { EXPIRY_SLICES, EXPIRY_STRIPES, nextLookAt } from '../../rules/standing/expiry-schedule.ts';

const CHECKS_PER_PAGE = 50;
const REMEMBERED_WAKE_UPS = { ttlMs: 60_000, max: 10_000 };

const expiryCheck = z.object({
  tally: z.string(),
  playerHash: z.string(),
  dueAt: millis,
  /** Set if the check was stored ahead of a write: when that began, and the version that it replaces, or 0 for none. */
  write: z.object({ at: millis, replaces: z.number() }).optional(),
});
export type ExpiryCheck = z.infer<typeof expiryCheck>;
export const expiryCheckRecord = defineRecord({ name: 'expiry check', version: 1, schema: expiryCheck });

/** One of a board's jobs that hide idle players. Each has some of the board's stripes. */
export type ExpirySlice = BoardRef & { slice: number };

const stripeOf = ({ playerHash }: ExpiryCheck) => crc32(playerHash) % EXPIRY_STRIPES;
const partitionOf = (board: BoardRef, stripe: number) => `expiry:${boardName(board)}#${stripe}`;

const partitionsOf = (slice: ExpirySlice) =>
  Array.from({ length: EXPIRY_STRIPES / EXPIRY_SLICES }, (_, i) => partitionOf(slice, slice.slice + i * EXPIRY_SLICES));

function keyOf(board: BoardRef, check: ExpiryCheck) {
  const { dueAt, playerHash, tally, write } = check;
  const sk = `${sortableTime(dueAt)}#${playerHash}#${tally}#${write?.replaces ?? ''}`;
  return { pk: partitionOf(board, stripeOf(check)), sk };
}

/** Has a slice's job run at a time. The job belongs to a feature, which this layer cannot import. */
type WakeJob = (slice: ExpirySlice, at: number) => Promise<void>;

/** Stores, in time order, when each entry of a board is next to be checked for `expireAfterSeconds`. */
export function createExpiryChecks(table: Table, wakeJob: WakeJob) {
  const checks = table.of(expiryCheckRecord);
  const wakeOnce = createReadCache<true>(REMEMBERED_WAKE_UPS);
  const itemOf = (board: BoardRef, check: ExpiryCheck) => ({ ...keyOf(board, check), data: check });

  return {
    /** Stores a check, and makes sure that the job looks at it in time. */
    async add(board: BoardRef, check: ExpiryCheck): Promise<void> {
      await checks.put(itemOf(board, check));
      const slice = stripeOf(check) % EXPIRY_SLICES;
      const at = nextLookAt(check.dueAt, Date.now());
      await wakeOnce(`${boardName(board)}#${slice}#${at}`, async () => {
        await wakeJob({ ...boardRef(board), slice }, at);
        return true;
      });
    },

    /** Returns a page from each of the slice's stripes, of the checks that were due before `time`. */
    async dueBefore(slice: ExpirySlice, time: number): Promise<ExpiryCheck[]> {
      const read = (pk: string) => checks.query({ pk, before: sortableTime(time), limit: CHECKS_PER_PAGE });
      const pages = await Promise.all(partitionsOf(slice).map(read));
      return pages.flatMap(({ items }) => items.map(({ data }) => data));
    },

    /** Returns Infinity if the slice has no checks. */
    async earliestDueAt(slice: ExpirySlice): Promise<number> {
      const pages = await Promise.all(partitionsOf(slice).map((pk) => checks.query({ pk, limit: 1 })));
      return Math.min(...pages.map(({ items }) => items[0]?.data.dueAt ?? Infinity));
    },

    /** For the job, which needs no waking. The later checks are stored first, so that a crash loses none. */
    async replace(board: BoardRef, finished: ExpiryCheck[], later: ExpiryCheck[]): Promise<void> {
      const items = later.map((check) => itemOf(board, check));
      await checks.putMany([...new Map(items.map((item) => [item.sk, item])).values()]);
      await checks.deleteMany(finished.map((check) => keyOf(board, check)));
    },

    /** Deletes a page from each of the slice's stripes. Returns true if none are left. */
    async deleteSome(slice: ExpirySlice): Promise<boolean> {
      return !(await Promise.all(partitionsOf(slice).map((pk) => table.deleteSome({ pk })))).includes(false);
    },
  };
}
export type ExpiryChecks = ReturnType<typeof createExpiryChecks>;
