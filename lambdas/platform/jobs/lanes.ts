import { crc32 } from 'node:zlib';
import { z } from 'zod';
import { millis } from '../../rules/fields/time.ts';
import { type Attributes, decodeItem } from '../dynamodb/item.ts';
import { parseItem } from '../dynamodb/record-table.ts';
import { LANE_SORT_KEY, sortableTime } from '../dynamodb/schema.ts';
import { stripedList } from '../dynamodb/striped-list.ts';
import type { Table } from '../dynamodb/table.ts';
import { defineRecord } from '../records/record.ts';
import { SIDES } from './definition.ts';

/** A worker renews its lease while it lives, so a lane is blocked for at most this long after a crash. */
export const LEASE_MS = 20_000;

/**
 * Each turn of each lane writes to this list up to four times, and there can be a turn for every webhook message. Only
 * tests use fewer stripes, to save queries. A deployed function cannot, because the variable is compiled out.
 */
const DUE_LANES = stripedList('lanes', Number(process.env.SIMULATED_LANE_STRIPES ?? 16));
const LANES_PER_PAGE = 500;

export const lane = z.object({ name: z.string(), side: z.enum(SIDES), gameId: z.string(), jobsAtOnce: z.int() });
export type Lane = z.infer<typeof lane>;

const storedLane = lane.extend({
  /** When the lane's earliest job is due. During a lease, this covers only the jobs that were scheduled since it began. */
  wakeAt: millis.optional(),
  lease: z.object({ holder: z.string(), until: millis }).optional(),
});
export type StoredLane = z.infer<typeof storedLane>;

export const laneRecord = defineRecord({ name: 'job lane', version: 1, schema: storedLane });

/** When a worker should next look at a lane. For a leased lane that is when its holder would be known to have crashed. */
export const nextTimeOf = ({ lease, wakeAt = 0 }: StoredLane) => lease?.until ?? wakeAt;

/** Returns the lane in a record of the table's stream, or undefined if the record is about something else. */
export function laneInImage(image: Attributes | undefined): StoredLane | undefined {
  return image?.sk?.S === LANE_SORT_KEY ? parseItem(laneRecord, decodeItem(image)).data : undefined;
}

const keyOf = (name: string) => ({ pk: name, sk: LANE_SORT_KEY });

function itemOf(data: StoredLane) {
  // A lane's name ends in its number. A hash of the whole name would crowd some stripes with one share's few lanes.
  const list = DUE_LANES.stripeFor(crc32(data.gameId) + Number(data.name.split('#').at(-1)));
  return { data, listedIn: { byDue: { list, position: `${sortableTime(nextTimeOf(data))}#${data.name}` } } };
}

/** When each lane needs a worker, and which worker has it. A lane without jobs has no record. */
export function createLanes(table: Table) {
  const lanes = table.of(laneRecord);

  return {
    read: (name: string) => lanes.read(keyOf(name)),

    /**
     * Call this after saving a job. If the lane is due by then anyway, nothing is written: the worker that next takes the
     * lease will query the lane later, and so find the job.
     */
    async wake(wanted: Lane, at: number): Promise<void> {
      await lanes.update(keyOf(wanted.name), (stored) =>
        (stored?.wakeAt ?? Infinity) <= at ? undefined : itemOf({ ...stored, ...wanted, wakeAt: at }),
      );
    },

    /** Returns undefined if the lane is not due, or another worker has it. */
    async takeLease(name: string, holder: string): Promise<{ followsCrash: boolean } | undefined> {
      const { before, after } = await lanes.update(keyOf(name), (stored) => {
        if (!stored || nextTimeOf(stored) > Date.now()) return undefined;
        return itemOf({ ...stored, wakeAt: undefined, lease: { holder, until: Date.now() + LEASE_MS } });
      });
      // A write can succeed and still time out. The second attempt then finds this worker's own lease.
      if (before?.lease?.holder === holder) return { followsCrash: false };
      return after && { followsCrash: before?.lease !== undefined };
    },

    async renewLease(name: string, holder: string): Promise<void> {
      await lanes.update(keyOf(name), (stored) =>
        stored?.lease?.holder === holder
          ? itemOf({ ...stored, lease: { holder, until: Date.now() + LEASE_MS } })
          : undefined,
      );
    },

    /** `nextJobAt` is when the earliest of the lane's jobs is due, or Infinity if it has none. */
    async endLease(ended: Lane, holder: string, nextJobAt: number): Promise<void> {
      await lanes.update(keyOf(ended.name), (stored) => {
        const wakeAt = Math.min(stored?.wakeAt ?? Infinity, nextJobAt);
        // A worker that has lost its lease leaves the new holder's alone, but still reports the jobs that it has saved.
        const lease = stored?.lease?.holder === holder ? undefined : stored?.lease;
        if (wakeAt < Infinity) return itemOf({ ...(stored ?? ended), wakeAt, lease });
        return stored && !lease ? 'delete' : undefined;
      });
    },

    /** Returns about `limit` lanes at most, the most overdue first. */
    async dueBy(time: number, limit: number): Promise<StoredLane[]> {
      const due: StoredLane[] = [];
      let after: string | undefined;
      do {
        const page = await lanes.list({
          index: 'byDue',
          lists: DUE_LANES.all(),
          to: sortableTime(time + 1),
          after,
          limit: LANES_PER_PAGE,
        });
        due.push(...page.items.map(({ value }) => value));
        after = page.next;
      } while (after && due.length < limit);
      return due;
    },
  };
}
