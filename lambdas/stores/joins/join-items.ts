import { randomInt } from 'node:crypto';
import { z } from 'zod';
import type { Item } from '../../platform/dynamodb/item.ts';
import { stripedList } from '../../platform/dynamodb/striped-list.ts';
import type { Table } from '../../platform/dynamodb/table.ts';
import type { PageRequest } from '../../platform/paging.ts';
import { defineRecord } from '../../platform/records/record.ts';
import { type TallyRef, tallyName } from '../../rules/boards/board.ts';
import { storedTallyRef } from '../../rules/periods/tally.ts';
import type { PlayerKey } from '../catalog/secrets.ts';
import { bucketOf } from '../scores/buckets.ts';

/** A tournament's joins and counters are spread over this many partitions, and a game's index list over as many keys. */
export const JOIN_PARTITIONS = 16;
const JOIN_PREFIX = 'player#';

/** A change takes effect if it is the counter's next write after `counterVersion`. */
const change = z.object({ action: z.enum(['join', 'leave']), counterVersion: z.number() });
export type Change = z.infer<typeof change>;

const storedJoin = storedTallyRef.extend({
  playerId: z.string(),
  playerHash: z.string(),
  joinedAt: z.number(),
  /** When the player last asked to join. An erasure from before then leaves the join alone. */
  askedAt: z.number(),
  /** The counter that has the player's place. */
  counter: z.int(),
  pending: change.optional(),
});
export type Join = z.infer<typeof storedJoin>;
export const joinRecord = defineRecord({ name: 'join', version: 1, schema: storedJoin });

const storedCounter = z.object({
  count: z.int(),
  /** The pending change that was last counted. */
  last: change.extend({ playerHash: z.string() }).optional(),
});
export const counterRecord = defineRecord({ name: 'counter of places', version: 1, schema: storedCounter });

/** A counter that has never been written has version 0. */
export type Counter = z.infer<typeof storedCounter> & { number: number; version: number };
export type JoinKey = TallyRef & PlayerKey;
export type JoinItem = Item<Join>;

const partitionOf = (tournament: TallyRef, number: number) =>
  `joins:${tallyName(tournament)}#${number % JOIN_PARTITIONS}`;
const joinKey = (key: JoinKey) => ({
  pk: partitionOf(key, bucketOf(key.playerHash)),
  sk: JOIN_PREFIX + key.playerHash,
});
const counterKey = (tournament: TallyRef, number: number) => ({
  pk: partitionOf(tournament, number),
  sk: `counter#${number}`,
});
const listOf = (gameId: string) => stripedList(`joins:${gameId}`, JOIN_PARTITIONS);

/** A join can be deleted and written again within a millisecond, so a version made from the time could repeat. */
const newVersion = () => randomInt(1, 2 ** 47);

/** Reads and writes single joins and counters, in the profiles table. A write does nothing if its item has changed. */
export function openJoinItems(table: Table) {
  const [joins, counters] = [table.of(joinRecord), table.of(counterRecord)];

  return {
    getJoin: (key: JoinKey) => joins.get(joinKey(key)),

    /** Returns the written item, or undefined if the stored one is no longer `previous`. */
    async putJoin(data: Join, previous: JoinItem | undefined): Promise<JoinItem | undefined> {
      const list = listOf(data.gameId).stripeFor(bucketOf(data.playerHash));
      const listedIn = { byGame: { list, position: `${data.playerHash}#${data.tally}` } };
      const item = { ...joinKey(data), data, version: newVersion(), listedIn };
      return (await joins.put(item, previous?.version ?? 'absent')) ? item : undefined;
    },

    deleteJoin: ({ data, version }: JoinItem) => joins.delete(joinKey(data), version),

    async getCounter(tournament: TallyRef, number: number): Promise<Counter> {
      const item = await counters.get(counterKey(tournament, number));
      return { count: 0, ...item?.data, number, version: item?.version ?? 0 };
    },

    putCounter: (tournament: TallyRef, { number, version, ...data }: Counter) =>
      counters.put({ ...counterKey(tournament, number), data, version: newVersion() }, version || 'absent'),

    inPartition: (tournament: TallyRef, number: number, pageRequest: PageRequest) =>
      joins.listPartition({ pk: partitionOf(tournament, number), prefix: JOIN_PREFIX, ...pageRequest }),

    ofGame: (gameId: string, pageRequest: PageRequest) =>
      joins.list({ index: 'byGame', lists: listOf(gameId).all(), ...pageRequest }),

    ofPlayer({ gameId, playerHash }: PlayerKey, pageRequest: PageRequest) {
      const lists = [listOf(gameId).stripeFor(bucketOf(playerHash))];
      return joins.list({ index: 'byGame', lists, from: `${playerHash}#`, to: `${playerHash}$`, ...pageRequest });
    },

    /** Deletes a page of each of a tournament's partitions. Returns true if nothing is left. */
    async deleteSome(tournament: TallyRef): Promise<boolean> {
      const deleteFrom = (_: unknown, number: number) => table.deleteSome({ pk: partitionOf(tournament, number) });
      return (await Promise.all(Array.from({ length: JOIN_PARTITIONS }, deleteFrom))).every(Boolean);
    },
  };
}
export type JoinItems = ReturnType<typeof openJoinItems>;
