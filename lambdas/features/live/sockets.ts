import { z } from 'zod';
import { createLease } from '../../platform/dynamodb/lease.ts';
import type { Table } from '../../platform/dynamodb/table.ts';
import { defineRecord } from '../../platform/records/record.ts';
import { type Caller, storedCaller } from '../../rules/game.ts';

/** API Gateway ends a connection after two hours. Its notice of a disconnect can get lost, so the items also expire. */
const LIFETIME_MS = 2 * 60 * 60_000 + 60_000;
const PAGE_ITEMS = 1000;
const REMEMBERED_UNSUBSCRIBES = 32;

const subscription = z.object({
  view: z.string(),
  playerId: z.string().optional(),
  /** When API Gateway received the message. A new subscription to a view starts with a snapshot. */
  at: z.number(),
});
export type Subscription = z.infer<typeof subscription>;

const opened = z.object({ connectionId: z.string(), connectedAt: z.number(), caller: storedCaller.optional() });

const storedConnection = opened.extend({
  /** Messages are handled concurrently, so an unsubscribe may finish before the subscribe that was sent ahead of it. */
  unsubscribes: z.array(subscription),
});
type Connection = z.infer<typeof storedConnection>;
export const connectionRecord = defineRecord({ name: 'connection', version: 1, schema: storedConnection });

const storedSocket = opened.extend({ subscriptions: z.array(subscription) });
export type Socket = z.infer<typeof storedSocket>;
export const socketRecord = defineRecord({ name: 'subscribed socket', version: 1, schema: storedSocket });

const connectionKey = (connectionId: string) => ({ pk: `connection#${connectionId}`, sk: 'connection' });
/** This partition lists only sockets that have a subscription, so that idle ones cost the push loop nothing. */
const SUBSCRIBED = 'subscribed';
const subscribedKey = (connectionId: string) => ({ pk: SUBSCRIBED, sk: connectionId });

/** Stores the open WebSockets, and the lease of the single loop that pushes to them. */
export function createSockets(table: Table) {
  const connections = table.of(connectionRecord);
  const subscribedSockets = table.of(socketRecord);
  const expiring = <Data extends { connectedAt: number }>(data: Data) => ({
    data,
    expiresAt: data.connectedAt + LIFETIME_MS,
  });

  return {
    lease: createLease(table, 'push'),

    async open(connectionId: string, caller: Caller | undefined): Promise<void> {
      const connection: Connection = { connectionId, connectedAt: Date.now(), caller, unsubscribes: [] };
      await connections.update(connectionKey(connectionId), () => expiring(connection));
    },

    get: (connectionId: string) => connections.read(connectionKey(connectionId)),

    async recordUnsubscribe(connectionId: string, unsubscribe: Subscription): Promise<void> {
      await connections.update(connectionKey(connectionId), (stored) => {
        const unsubscribes = [...(stored?.unsubscribes ?? []), unsubscribe].slice(-REMEMBERED_UNSUBSCRIBES);
        return stored && expiring({ ...stored, unsubscribes });
      });
    },

    async changeSubscriptions(
      { connectionId, connectedAt, caller }: Omit<Socket, 'subscriptions'>,
      change: (subscriptions: Subscription[]) => Subscription[],
    ): Promise<void> {
      await subscribedSockets.update(subscribedKey(connectionId), (stored) => {
        const subscriptions = change(stored?.subscriptions ?? []);
        return subscriptions.length > 0
          ? expiring({ connectionId, connectedAt, caller, subscriptions })
          : stored && 'delete';
      });
    },

    forget: (connectionId: string) => table.deleteMany([subscribedKey(connectionId), connectionKey(connectionId)]),

    /** Returns up to about `limit` sockets that have a subscription, oldest first. */
    async subscribed(limit: number): Promise<Socket[]> {
      const sockets: Socket[] = [];
      let after: string | undefined;
      do {
        const page = await subscribedSockets.query({ pk: SUBSCRIBED, after, limit: Math.min(limit, PAGE_ITEMS) });
        sockets.push(...page.items.map(({ data }) => data));
        after = page.next;
      } while (after && sockets.length < limit);
      return sockets.sort((a, b) => a.connectedAt - b.connectedAt);
    },
  };
}
export type Sockets = ReturnType<typeof createSockets>;
