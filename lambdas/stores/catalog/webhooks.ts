import { z } from 'zod';
import { type WebhookType, webhookReply } from '../../contract/schemas/webhooks.ts';
import type { Table } from '../../platform/dynamodb/table.ts';
import type { PageRequest, PageResult } from '../../platform/paging.ts';
import { createReadCache } from '../../platform/read-cache.ts';
import { defineRecord } from '../../platform/records/record.ts';
import { CATALOG_CACHE_MS } from '../../rules/timing.ts';
import type { Secrets } from './secrets.ts';
import { createWebhookDeliveries } from './webhook-deliveries.ts';

export const MAX_WEBHOOKS = 50;

export interface WebhookId {
  gameId: string;
  id: string;
}

const storedWebhook = z.object({
  gameId: z.string(),
  id: z.string(),
  url: z.string(),
  events: webhookReply.shape.events,
  /** New each time that the id is created, so that a new webhook gets neither the old one's secret nor its deliveries. */
  incarnation: z.string(),
});
export type Webhook = z.infer<typeof storedWebhook>;
export const webhookRecord = defineRecord({ name: 'webhook', version: 1, schema: storedWebhook });

const keyOf = ({ gameId, id }: WebhookId) => ({ pk: `webhooks#${gameId}`, sk: id });

/** Each game's webhooks. */
export function createWebhooks(table: Table, secrets: Secrets) {
  const webhooks = table.of(webhookRecord);
  const deliveries = createWebhookDeliveries(table);
  const cached = createReadCache<PageResult<Webhook>>({ ttlMs: CATALOG_CACHE_MS, max: 1000 });
  const list = (gameId: string, pageRequest: PageRequest) =>
    webhooks.listPartition({ pk: `webhooks#${gameId}`, ...pageRequest });

  return {
    list,
    deliveries,
    secretOf: ({ gameId, id, incarnation }: Webhook) => secrets.signingSecret('webhook', gameId, id, incarnation),
    read: (id: WebhookId) => webhooks.read(keyOf(id)),

    /** The webhook goes last, so that a repeat still finds it and removes its deliveries. */
    async delete(id: WebhookId): Promise<void> {
      const webhook = await webhooks.read(keyOf(id));
      if (webhook) await deliveries.remove(webhook);
      await table.delete(keyOf(id));
    },

    async save(id: WebhookId, change: (stored?: Webhook) => Promise<Webhook>) {
      const { before, after } = await webhooks.update(keyOf(id), async (stored) => ({
        data: await change(stored),
      }));
      return { webhook: after as Webhook, created: !before };
    },

    /** Returns the game's webhooks that want this type of message. */
    async listenersOf(gameId: string, type: WebhookType): Promise<Webhook[]> {
      const { items } = await cached(gameId, () => list(gameId, { limit: 2 * MAX_WEBHOOKS }));
      return items.map(({ value }) => value).filter(({ events }) => events.includes(type));
    },
  };
}

export type Webhooks = ReturnType<typeof createWebhooks>;
