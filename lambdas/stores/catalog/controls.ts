import { z } from 'zod';
import type { Table } from '../../platform/dynamodb/table.ts';
import { defineRecord } from '../../platform/records/record.ts';
import { CLOCK_SKEW_MS } from '../../rules/timing.ts';
import { createItemCache } from './item-cache.ts';

const DEGRADED_KEY = { pk: 'install', sk: 'degraded' };
const REDRIVE_KEY = { pk: 'install', sk: 'redrive' };

export const degradedModeRecord = defineRecord({
  name: 'degraded mode switch',
  version: 1,
  schema: z.object({ enabled: z.boolean() }),
});
export const lastRedriveRecord = defineRecord({
  name: 'redrive time',
  version: 1,
  schema: z.object({ at: z.number() }),
});

/**
 * Stores what operators have done: the switch of degraded mode, and the time of the last redrive. They are in the table
 * because they are needed most when Valkey is failing.
 */
export function createControls(table: Table) {
  const degradedMode = table.of(degradedModeRecord);
  const lastRedrive = table.of(lastRedriveRecord);
  const cache = createItemCache(table, degradedModeRecord, { max: 1, convert: (mode) => mode?.enabled ?? false });
  const read = async () => (await degradedMode.read(DEGRADED_KEY))?.enabled ?? false;

  return {
    readDegraded: read,
    isDegraded: () => cache.find(DEGRADED_KEY),

    async setDegraded(enabled: boolean): Promise<void> {
      await degradedMode.put({ ...DEGRADED_KEY, data: { enabled } });
    },

    /** Returns a time by which the scores of every redriven dead letter were back in the stream, or 0. */
    redrivenBy: async () => (await lastRedrive.read(REDRIVE_KEY))?.at ?? 0,

    /**
     * Call this after a dead letter's scores are back in the stream, and before the dead letter is removed. A seal then
     * always sees either the dead letter or this time, and so waits for those scores.
     */
    async recordRedrive(): Promise<void> {
      const at = Date.now() + CLOCK_SKEW_MS;
      await lastRedrive.update(REDRIVE_KEY, (stored) => ({ data: { at: Math.max(at, stored?.at ?? 0) } }));
    },
  };
}

export type Controls = ReturnType<typeof createControls>;
