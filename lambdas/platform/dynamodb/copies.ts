import { z } from 'zod';
import { CLOCK_SKEW_MS } from '../../rules/timing.ts';
import { logFailure } from '../log.ts';
import { defineRecord } from '../records/record.ts';
import type { Key, RawItem } from './item.ts';
import type { RawTable } from './raw-table.ts';
import { copyPrefixOf } from './schema.ts';

/**
 * A reader renews a copy that is older than a random time between this and twice this. With one fixed age, everyone who
 * arrived just after it would read the item at once.
 */
const RENEW_AFTER_MS = 300;
const KEPT_MS = 3_600_000;

/** The item's data is kept as it was stored, so that a copy loses nothing that only another release knows. */
export const copyRecord = defineRecord({
  name: 'copy of an item',
  version: 1,
  schema: z.object({ readAt: z.number(), item: z.object({ data: z.unknown(), recordVersion: z.int() }).optional() }),
});

export interface CopySettings {
  /** The function that makes and reads the copies. Each has its own, so that none can forge an item for another. */
  owner: string;
  count: number;
}

export interface RecentItem {
  item?: Pick<RawItem, 'data' | 'recordVersion'>;
  /** Every change that was stored before this time, by this instance's clock, is included. */
  readAt: number;
  isCopy: boolean;
}

/**
 * Returns a function that reads an item as it was less than a second ago. DynamoDB serves one key at most 3,000 times a
 * second, so readers pick one of several copies, each under its own key, and whoever finds that one too old renews it
 * from the item. A writer does nothing about the copies, because each says when it was read.
 */
export function createRecentReads(table: RawTable, settings: CopySettings | undefined) {
  async function readItem(key: Key): Promise<RecentItem> {
    const readAt = Date.now();
    const stored = await table.get(key);
    return { item: stored && { data: stored.data, recordVersion: stored.recordVersion }, readAt, isCopy: false };
  }

  async function readCopy(copyKey: Key): Promise<RecentItem | undefined> {
    const stored = await table.get(copyKey);
    if (!stored) return undefined;
    const { item, readAt } = copyRecord.parse(stored.data, stored.recordVersion).data;
    const ageMs = Date.now() - readAt;
    // A copy from the future was made by a wrong clock, so its age is unknown.
    const isRecent = ageMs >= -CLOCK_SKEW_MS && ageMs < RENEW_AFTER_MS * (1 + Math.random());
    return isRecent ? { item, readAt: readAt - CLOCK_SKEW_MS, isCopy: true } : undefined;
  }

  /** Without `copiesAbsence`, no copy is made of a missing item, so that a request for a made-up name writes nothing. */
  return async (key: Key, { copiesAbsence }: { copiesAbsence: boolean }): Promise<RecentItem> => {
    if (!settings) return readItem(key);
    const number = Math.floor(Math.random() * settings.count);
    const copyKey = { pk: `${copyPrefixOf(settings.owner)}${number}#${key.pk}`, sk: key.sk };
    const copy = await readCopy(copyKey).catch((error) => logFailure('A copy of an item was not read', error));
    if (copy) return copy;

    const current = await readItem(key);
    const { item, readAt } = current;
    if (item || copiesAbsence) {
      await table
        .put({ ...copyKey, data: { item, readAt }, recordVersion: copyRecord.version, expiresAt: readAt + KEPT_MS })
        .catch((error) => logFailure('A copy of an item was not renewed', error));
    }
    return current;
  };
}
export type RecentReads = ReturnType<typeof createRecentReads>;
