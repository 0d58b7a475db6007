import pTimeout from 'p-timeout';
import { z } from 'zod';
import { type Attributes, decodeItem } from '../platform/dynamodb/item.ts';
import { parseItem } from '../platform/dynamodb/record-table.ts';
import { PROBE_DEMAND_KEY } from '../platform/dynamodb/schema.ts';
import type { Table } from '../platform/dynamodb/table.ts';
import { logFailure } from '../platform/log.ts';
import { defineRecord } from '../platform/records/record.ts';

/** Probes fall asleep between half of this time and all of it after the last read, write or job. */
const AWAKE_MS = 10 * 60_000;
/** The schedule may see that the time is up before a renewal lands, so a renewal this late counts as a wake-up. */
const LATE_RENEWAL_MS = 30_000;
const RETRY_MS = 10_000;
/** No request waits longer than this for the table. */
const ASK_TIMEOUT_MS = 500;
/** By this time after a wake-up, the schedule has started the probe function anyway. */
const SCHEDULE_MS = 60_000;

export const demandRecord = defineRecord({
  name: 'demand for probes',
  version: 1,
  schema: z.object({ until: z.number(), wokenAt: z.number() }),
});

/** Whether an image in the jobs table's stream shows that sleeping probes have just been asked for. */
export function isWakeUpImage(image: Attributes | undefined): boolean {
  if (image?.sk?.S !== PROBE_DEMAND_KEY.sk) return false;
  return Date.now() < parseItem(demandRecord, decodeItem(image)).data.wokenAt + SCHEDULE_MS;
}

/**
 * Records until when somebody needs a probe every 2 s. The item is in the jobs table, because that table's stream is the
 * only way for a function in the VPC to start another. Nothing here enters the lag, so a lost wake-up can make a reply
 * stale, and never fresh. The variable is the stack's setting `probesSleep`.
 */
export function createProbeDemand(jobsTable: Table, maySleep = process.env.PROBES_SLEEP === 'true') {
  const demands = jobsTable.of(demandRecord);
  let nextAskAt = maySleep ? 0 : Infinity;
  let wokenAt = 0;
  let asking: Promise<void> | undefined;

  async function renew(): Promise<void> {
    const { before, after = before } = await demands.update(PROBE_DEMAND_KEY, (stored) => {
      const now = Date.now();
      if (stored && stored.until > now + AWAKE_MS / 2) return undefined;
      const isAwake = stored && stored.until > now + LATE_RENEWAL_MS;
      return { data: { until: now + AWAKE_MS, wokenAt: isAwake ? stored.wokenAt : now } };
    });
    if (!after) return;
    wokenAt = after.wokenAt;
    nextAskAt = after.until - AWAKE_MS / 2;
  }

  async function renewOrMoveOn(): Promise<void> {
    nextAskAt = Date.now() + RETRY_MS;
    const renewed = renew().catch((error) => logFailure('The probes were not kept awake', error));
    await pTimeout(renewed, { milliseconds: ASK_TIMEOUT_MS, message: false });
  }

  return {
    /**
     * Keeps the probes awake, or wakes them, and returns when they were last woken. An instance uses the table for this
     * once in 5 minutes. It never fails.
     */
    async ask(): Promise<number> {
      if (Date.now() >= nextAskAt) asking = renewOrMoveOn();
      await asking;
      return wokenAt;
    },

    /** If the table cannot be read, the probes count as awake. */
    async isAsleep(): Promise<boolean> {
      if (!maySleep) return false;
      try {
        return ((await demands.read(PROBE_DEMAND_KEY))?.until ?? 0) <= Date.now();
      } catch (error) {
        logFailure('The demand for probes could not be read', error);
        return false;
      }
    },
  };
}
export type ProbeDemand = ReturnType<typeof createProbeDemand>;
