import { randomBytes, randomInt } from 'node:crypto';
import { z } from 'zod';
import { MAX_BATCH_ROWS } from '../contract/replication-batch.ts';
import type { Key } from '../platform/dynamodb/item.ts';
import { createLease } from '../platform/dynamodb/lease.ts';
import { sortableTime } from '../platform/dynamodb/schema.ts';
import type { Table } from '../platform/dynamodb/table.ts';
import { defineRecord } from '../platform/records/record.ts';
import { type BoardId, type BoardRef, boardRef, type TallyRef, tallyRef } from '../rules/boards/board.ts';
import { storedBoardRef, storedTallyRef } from '../rules/periods/tally.ts';
import { periodIdOf } from '../rules/periods/tally-kind.ts';
import { peersOf, type Regions } from '../rules/regions/regions.ts';
import type { PlayerRef } from './catalog/secrets.ts';
import { type MovePointer, movePointer } from './scores/moves.ts';

/** The outbox shares the ledger table. A game's id has no colon, so these partitions never collide with a player's. */
export const OUTBOX_PREFIX = 'outbox:';
/**
 * Each peer's outbox is spread over this many partitions, called stripes. A partition takes 1,000 write units a second,
 * and one unit adds or removes about 15 events.
 */
const STRIPES = 16;

const rowPointer = z.tuple([z.string(), z.string()]);
/** `[playerHash, eventId]` */
export type RowPointer = z.infer<typeof rowPointer>;

const catchUpProgress = z.object({
  /** Counts through the buckets of the game's players, and then the board's held and other uncounted events. */
  section: z.number(),
  after: z.string().optional(),
  afterRow: z.string().optional(),
});

const gameSubject = z.object({ gameId: z.string() });

const envelope = z.object({
  peer: z.string(),
  /** The item's stripe. */
  bucket: z.number(),
  at: z.number(),
  tag: z.string(),
  /** Why the last attempt to send it failed. */
  failure: z.string().optional(),
});

/**
 * An outbox item only points at what a peer still needs. The data is read when it is sent, so the peer gets a row's
 * latest state, and never gets an erased row.
 */
const outboxItem = z.discriminatedUnion('type', [
  envelope.extend({
    type: z.literal('rows'),
    subject: storedBoardRef,
    rows: z.array(rowPointer),
    awaitedTournament: z.string().optional(),
  }),
  envelope.extend({ type: z.literal('player'), subject: z.object({ gameId: z.string(), playerId: z.string() }) }),
  envelope.extend({ type: z.literal('moves'), subject: gameSubject, moves: z.array(movePointer) }),
  envelope.extend({
    type: z.literal('all-moves'),
    subject: gameSubject,
    notBefore: z.number(),
    after: z.string().optional(),
  }),
  envelope.extend({ type: z.literal('marker'), subject: storedTallyRef, isReply: z.boolean() }),
  envelope.extend({
    type: z.literal('catch-up'),
    subject: storedBoardRef,
    notBefore: z.number(),
    progress: catchUpProgress,
  }),
]);
export const outboxItemRecord = defineRecord({ name: 'outbox item', version: 1, schema: outboxItem });

/** The item's existence is all that it says: the game has had a replicated board. */
export const enrolmentRecord = defineRecord({ name: 'replication enrolment', version: 1, schema: z.object({}) });

type WithoutEnvelope<Item> = Item extends unknown ? Omit<Item, keyof typeof envelope.shape> : never;
export type OutboxItem = z.infer<typeof outboxItem>;
/** What an item is about, before it is addressed to a peer. */
export type Outgoing = WithoutEnvelope<OutboxItem>;
export type OutboxItemOf<Type extends OutboxItem['type']> = Extract<OutboxItem, { type: Type }>;

/**
 * Returns the name of an item's queue. Items that a peer would refuse for the same reason share a queue, so they delay
 * no others. When an item is replaced, its replacement goes in the same stripe and in a queue that sorts later, so that
 * a scan of the queues always finds one of the two.
 */
export function queueOf(item: Outgoing): string {
  if (!('board' in item.subject)) return `${item.subject.gameId}##${item.type}`;
  const tally =
    item.type === 'marker' ? periodIdOf(item.subject.tally) : item.type === 'rows' && item.awaitedTournament;
  return `${item.subject.gameId}#${item.subject.board}#${item.type}${tally ? `:${tally}` : ''}`;
}

const partitionOf = (peer: string, stripe: number) => `${OUTBOX_PREFIX}${peer}#${stripe}`;
export const peerOfItem = ({ pk }: Key) => pk.slice(OUTBOX_PREFIX.length, pk.indexOf('#'));
const keyOf = (item: OutboxItem): Key => ({
  pk: partitionOf(item.peer, item.bucket),
  sk: `${queueOf(item)}#${sortableTime(item.at)}#${item.tag}`,
});
const newTag = () => randomBytes(6).toString('hex');
const inEveryStripe = <Result>(look: (stripe: number) => Promise<Result>) =>
  Promise.all(Array.from({ length: STRIPES }, (_, stripe) => look(stripe)));

/**
 * Stores what this region has yet to deliver to each peer. An item is removed only after the peer has stored what it
 * points at.
 */
export function createOutbox(table: Table, catalog: Table, regions: Regions | undefined) {
  const outbox = table.of(outboxItemRecord);
  const enrolments = catalog.of(enrolmentRecord);
  const peers = peersOf(regions);
  const enrolmentOf = (gameId: string) => ({ pk: 'replicating', sk: gameId });
  const save = async (item: OutboxItem) =>
    void (await outbox.put({ ...keyOf(item), data: item, version: 1 }, 'absent'));

  async function add(outgoing: Outgoing, to = peers): Promise<number> {
    const at = Date.now();
    await Promise.all(to.map((peer) => save({ ...outgoing, peer, at, bucket: randomInt(STRIPES), tag: newTag() })));
    return at;
  }

  /** Yields the oldest item of each queue in a stripe. It costs one query for each queue, however long the queue is. */
  async function* oldestIn(peer: string, stripe: number, prefix?: string): AsyncGenerator<OutboxItem> {
    for (let after: string | undefined; ; ) {
      const [head] = (await outbox.query({ pk: partitionOf(peer, stripe), prefix, after, limit: 1 })).items;
      if (!head) return;
      yield head.data;
      // '$' sorts just after the '#' that ends a queue's name, so this skips the rest of the queue.
      after = `${queueOf(head.data)}$`;
    }
  }

  async function hasUnsentUpTo(peer: string, { gameId, board }: BoardId, time: number): Promise<boolean> {
    const found = await inEveryStripe(async (stripe) => {
      for await (const head of oldestIn(peer, stripe, `${gameId}#${board}#`)) {
        if (head.type !== 'marker' && head.at <= time) return true;
      }
      return false;
    });
    return found.includes(true);
  }
  const hasUnsentPlayersUpTo = (peer: string, gameId: string, time: number) =>
    hasUnsentUpTo(peer, { gameId, board: '' }, time);

  return {
    leaseOf: (peer: string) => createLease(catalog, `resend#${peer}`),

    /** Records that a game has a replicated board. From then on, its bans, erasures and moves are sent to the peers. */
    enrol: async (gameId: string) => void (await enrolments.put({ ...enrolmentOf(gameId), data: {} })),
    isEnrolled: async (gameId: string) => (await enrolments.get(enrolmentOf(gameId))) !== undefined,

    async addRows(board: BoardRef, rows: RowPointer[]): Promise<void> {
      await Promise.all(inBatches(rows).map((some) => add({ type: 'rows', subject: boardRef(board), rows: some })));
    },

    /** Queues a player's status for every peer, and returns the time of the items. */
    addPlayer: ({ gameId, playerId }: PlayerRef) => add({ type: 'player', subject: { gameId, playerId } }),

    addMoves: (gameId: string, moves: MovePointer[]) => add({ type: 'moves', subject: { gameId }, moves }),

    /** Queues all of a game's moves. Nothing is added behind two such items, since the second has not begun yet. */
    async addAllMoves(gameId: string, { to = peers, notBefore = 0 }: { to?: string[]; notBefore?: number }) {
      const outgoing = { type: 'all-moves', subject: { gameId }, notBefore } as const;
      for (const peer of to) {
        const { items } = await outbox.query({ pk: partitionOf(peer, 0), prefix: `${queueOf(outgoing)}#`, limit: 2 });
        if (items.length < 2) await save({ ...outgoing, peer, at: Date.now(), bucket: 0, tag: newTag() });
      }
    },

    /**
     * Queues an end marker, which is sent only after every item up to `at`. Adding it again while it waits does
     * nothing.
     */
    async addEndMarker(ref: TallyRef, { to, at, isReply }: { to: string[]; at: number; isReply: boolean }) {
      const subject = tallyRef(ref, ref.tally);
      await Promise.all(to.map((peer) => save({ type: 'marker', subject, isReply, peer, at, bucket: 0, tag: '' })));
    },

    async addCatchUp(board: BoardRef, { to, notBefore = 0 }: { to?: string[]; notBefore?: number }): Promise<void> {
      await add({ type: 'catch-up', subject: boardRef(board), notBefore, progress: { section: 0 } }, to);
    },

    /** Queues rows that take the place of an item. They keep its time, so an end marker still waits for them. */
    async requeueRows(
      from: OutboxItemOf<'rows' | 'catch-up'>,
      rows: RowPointer[],
      awaitedTournament?: string,
    ): Promise<void> {
      const { peer, bucket, at, subject } = from;
      const common = { type: 'rows', peer, bucket, at, subject, awaitedTournament } as const;
      await Promise.all(inBatches(rows).map((some) => save({ ...common, rows: some, tag: newTag() })));
    },

    get: (key: Key) => outbox.read(key),
    remove: async (item: OutboxItem) => void (await table.delete(keyOf(item))),

    /** Deletes some of what is queued for a game, and its enrolment. Returns true if nothing is left. */
    async deleteSomeOfGame(gameId: string): Promise<boolean> {
      await enrolments.delete(enrolmentOf(gameId));
      const deleteSomeFor = (peer: string) =>
        inEveryStripe((stripe) => table.deleteSome({ pk: partitionOf(peer, stripe), prefix: `${gameId}#` }));
      return !(await Promise.all(peers.map(deleteSomeFor))).flat().includes(false);
    },

    /** Changes an item. Does nothing if the item has been removed. */
    async update<Kind extends OutboxItem>(item: Kind, change: Partial<Kind>): Promise<void> {
      await outbox.update(keyOf(item), (stored) => stored && { data: { ...stored, ...change } });
    },

    /** Returns the oldest item of each queue in each stripe. */
    async oldestItems(peer: string, gameId?: string): Promise<OutboxItem[]> {
      return (await inEveryStripe((stripe) => Array.fromAsync(oldestIn(peer, stripe, gameId && `${gameId}#`)))).flat();
    },

    /** Returns the oldest items in the same queue and stripe as `head`. */
    async oldestInQueue(head: OutboxItem, limit: number): Promise<OutboxItem[]> {
      const { items } = await outbox.query({ pk: keyOf(head).pk, prefix: `${queueOf(head)}#`, limit });
      return items.map(({ data }) => data);
    },

    async hasUnsent(peer: string): Promise<boolean> {
      return (await inEveryStripe((stripe) => oldestIn(peer, stripe).next())).some(({ done }) => !done);
    },

    /** Returns whether a peer may lack anything, queued up to this time, that affects the board's standings. */
    async hasUnsentForBoard(peer: string, board: BoardId, time: number): Promise<boolean> {
      return (await hasUnsentUpTo(peer, board, time)) || hasUnsentPlayersUpTo(peer, board.gameId, time);
    },

    async hasUnsentForPlayers(gameId: string, time: number): Promise<boolean> {
      return (await Promise.all(peers.map((peer) => hasUnsentPlayersUpTo(peer, gameId, time)))).includes(true);
    },
  };
}

function inBatches(rows: RowPointer[]): RowPointer[][] {
  return Array.from({ length: Math.ceil(rows.length / MAX_BATCH_ROWS) }, (_, i) =>
    rows.slice(i * MAX_BATCH_ROWS, (i + 1) * MAX_BATCH_ROWS),
  );
}

export type Outbox = ReturnType<typeof createOutbox>;
