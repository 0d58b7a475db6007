import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { logFailure } from '../log.ts';
import { defineRecord } from '../records/record.ts';
import type { Table } from './table.ts';

const LEASE_MS = 20_000;
const RENEW_MS = 5000;
const WAIT_MS = 1000;
/**
 * The schedule starts an invocation once a minute. One that finds the holder due to stop within this time waits to take
 * over, so that the work has no gap.
 */
const STANDBY_MS = 75_000;

const storedLease = z.object({
  holder: z.string(),
  expiresAt: z.number(),
  /** When the holder's invocation will stop and release the lease. */
  endsAt: z.number(),
});
type StoredLease = z.infer<typeof storedLease>;
export const leaseRecord = defineRecord({ name: 'lease', version: 1, schema: storedLease });

export interface Loop {
  deadline: number;
  hasWork(): Promise<boolean>;
  /** Does one round of the work, including any pause before the next round. */
  round(): Promise<void>;
}

/** A lock with an expiry, which lets only one Lambda invocation at a time run a background loop. */
export function createLease(table: Table, name: string) {
  const leases = table.of(leaseRecord);
  const key = { pk: `lease#${name}`, sk: 'lease' };
  const ifHeld = (lease?: StoredLease) => (lease && lease.expiresAt > Date.now() ? lease : undefined);
  const current = async () => ifHeld(await leases.read(key));

  async function acquire(holder: string, endsAt: number): Promise<boolean> {
    const { after } = await leases.update(key, (stored) =>
      (ifHeld(stored)?.holder ?? holder) === holder
        ? { data: { holder, endsAt, expiresAt: Date.now() + LEASE_MS } }
        : undefined,
    );
    return after !== undefined;
  }

  async function runWhileHeld(holder: string, { deadline, hasWork, round }: Loop): Promise<void> {
    let isHeld = true;
    let renewal = Promise.resolve();
    const renew = async () => {
      isHeld = await acquire(holder, deadline).catch((error) => {
        logFailure(`The lease on ${name} was not renewed, so its loop stops`, error);
        return false;
      });
    };
    const assumeWork = (error: unknown) => {
      logFailure(`The ${name} loop could not tell whether it has work, and goes on`, error);
      return true;
    };
    // The lease is renewed on a timer, not between rounds, so that it cannot expire during a slow round.
    const timer = setInterval(() => (renewal = renew()), RENEW_MS);
    try {
      do await round();
      while (isHeld && Date.now() < deadline && (await hasWork().catch(assumeWork)));
    } finally {
      clearInterval(timer);
      await renewal;
      // If this threw, its error would replace that of a failed round.
      await leases
        .update(key, (stored) => (stored?.holder === holder ? 'delete' : undefined))
        .catch((error) => logFailure(`The lease on ${name} was not released, and will expire`, error));
    }
  }

  return {
    isHeld: async () => (await current()) !== undefined,

    /** Runs rounds while there is work and time, unless another invocation holds the lease. */
    async run(loop: Loop): Promise<void> {
      const holder = randomUUID();
      // Check for work again after each release. Work that arrived just before it saw the lease as held, and so started
      // no other invocation.
      while (Date.now() < loop.deadline && (await loop.hasWork())) {
        if (await acquire(holder, loop.deadline)) await runWhileHeld(holder, loop);
        else if (((await current())?.endsAt ?? 0) > Date.now() + STANDBY_MS) return;
        else await sleep(WAIT_MS);
      }
    },
  };
}
export type Lease = ReturnType<typeof createLease>;
