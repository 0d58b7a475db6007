import { randomInt } from 'node:crypto';
import { z } from 'zod';
import type { Table } from '../../platform/dynamodb/table.ts';
import { defineRecord } from '../../platform/records/record.ts';
import { Problem } from '../../rules/problem.ts';

/** A webhook's tries are spread over this many items, so that the messages it gets at once seldom contend for one. */
const STRIPES = 32;
const TRIES_PER_STRIPE = 12;
const MAX_LISTED = 100;
const KEPT_MS = 30 * 86_400_000;
/** A stripe takes no more tries in this time than it holds, which keeps a webhook under 40 writes a second. */
const BUSY_MS = 10_000;
const TESTS_PER_MINUTE = 30;
const MINUTE_MS = 60_000;

/** One try to send a message. It holds nothing of the message's data, so an erasure or a purge has nothing to remove. */
const storedDelivery = z.object({
  /** Tells apart the tries of one millisecond, and orders them. */
  id: z.string(),
  at: z.number(),
  messageId: z.string(),
  type: z.string(),
  /** The HTTP status, if the receiver answered. */
  status: z.number().optional(),
  /** Set unless the receiver answered with a 2xx. */
  error: z.string().optional(),
  durationMs: z.number(),
});
export type Delivery = z.infer<typeof storedDelivery>;

export const stripeRecord = defineRecord({
  name: 'webhook deliveries',
  version: 1,
  schema: z.object({ tries: z.array(storedDelivery) }),
});
export const testsRecord = defineRecord({
  name: 'webhook tests',
  version: 1,
  schema: z.object({ times: z.array(z.number()) }),
});

interface WebhookRef {
  gameId: string;
  id: string;
  incarnation: string;
}

const stripeKey = ({ gameId, id, incarnation }: WebhookRef, stripe: number) => ({
  pk: `webhook-tries#${gameId}#${id}#${incarnation}#${stripe}`,
  sk: 'tries',
});
const stripeKeys = (webhook: WebhookRef) => Array.from({ length: STRIPES }, (_, stripe) => stripeKey(webhook, stripe));
const testsKey = (gameId: string) => ({ pk: `webhook-tests#${gameId}`, sk: 'times' });
const newestFirst = (a: Delivery, b: Delivery) => (a.id < b.id ? 1 : -1);

/** The recent tries of each webhook, in a fixed number of items. */
export function createWebhookDeliveries(table: Table) {
  const stripes = table.of(stripeRecord);

  return {
    /** While a webhook gets more messages than the stripes take, only a sample is kept, unless `isAlwaysKept` is set. */
    async add(webhook: WebhookRef, delivery: Delivery, { isAlwaysKept = false } = {}): Promise<void> {
      await stripes.update(stripeKey(webhook, randomInt(STRIPES)), ({ tries } = { tries: [] }) => {
        const displaced = tries[TRIES_PER_STRIPE - 1];
        if (displaced && displaced.at + displaced.durationMs > Date.now() - BUSY_MS && !isAlwaysKept) return undefined;
        return { data: { tries: [delivery, ...tries].slice(0, TRIES_PER_STRIPE) }, expiresAt: Date.now() + KEPT_MS };
      });
    },

    /** Returns the latest tries, newest first. */
    async list(webhook: WebhookRef): Promise<Delivery[]> {
      const stored = await Promise.all(stripeKeys(webhook).map(stripes.read));
      const recent = stored.flatMap((stripe) => stripe?.tries ?? []).filter(({ at }) => at > Date.now() - KEPT_MS);
      return recent.sort(newestFirst).slice(0, MAX_LISTED);
    },

    /** A test keeps a function waiting for the receiver, so each game gets only so many. Throws a 429 beyond that. */
    async countTest(gameId: string): Promise<void> {
      await table.of(testsRecord).update(testsKey(gameId), (stored) => {
        const now = Date.now();
        const times = stored?.times.filter((time) => time > now - MINUTE_MS) ?? [];
        if (times.length < TESTS_PER_MINUTE) return { data: { times: [...times, now] }, expiresAt: now + MINUTE_MS };
        const retryAfterSeconds = Math.ceil((Math.min(...times) + MINUTE_MS - now) / 1000);
        const detail = `A game can test its webhooks ${TESTS_PER_MINUTE} times a minute.`;
        throw new Problem('rate_limited', detail, { retryAfterSeconds });
      });
    },

    /** The count of tests goes too, so that nothing is left of a game whose webhooks have all been deleted. */
    remove: (webhook: WebhookRef) => table.deleteMany([...stripeKeys(webhook), testsKey(webhook.gameId)]),
  };
}
