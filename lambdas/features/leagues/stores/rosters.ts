import { z } from 'zod';
import type { Table } from '../../../platform/dynamodb/table.ts';
import { defineRecord } from '../../../platform/records/record.ts';
import { type BoardRef, type TallyRef, tallyName, tallyRef } from '../../../rules/boards/board.ts';
import { MAX_GROUP_SIZE } from '../../../rules/leagues/league.ts';
import { type Place, type Seat, storedPlace } from '../../../rules/leagues/member.ts';

const rosterRow = z.object({ number: z.int(), playerId: z.string() });
export type RosterRow = z.infer<typeof rosterRow>;

export const rosterRowRecord = defineRecord({ name: 'roster row', version: 1, schema: rosterRow });
/** The places are in rank order. They name seats, so a player's id is stored only in the roster. */
export const resultRecord = defineRecord({
  name: "group's result",
  version: 1,
  schema: z.object({ places: z.array(storedPlace) }),
});

const SEAT_PREFIX = 'seat#';
const partitionOf = (round: TallyRef, group: string) => `group:${tallyName(round)}#${group}`;
const resultKey = (round: TallyRef, group: string) => ({ pk: partitionOf(round, group), sk: 'result' });
const rowKey = (board: BoardRef, { tally, group, number }: Seat) => ({
  pk: partitionOf(tallyRef(board, tally), group),
  sk: `${SEAT_PREFIX}${number}`,
});

/**
 * Stores who is in each group, and its result. A roster has one item for each seat, so that joining costs one write
 * unit however large the group is, and players who join at once never contend.
 */
export function createRosters(table: Table) {
  const rows = table.of(rosterRowRecord);
  const results = table.of(resultRecord);
  const resultOf = async (round: TallyRef, group: string) => (await results.read(resultKey(round, group)))?.places;

  return {
    resultOf,

    async read(round: TallyRef, group: string): Promise<RosterRow[]> {
      const range = { pk: partitionOf(round, group), prefix: SEAT_PREFIX, limit: MAX_GROUP_SIZE };
      return (await rows.query(range)).items.map(({ data }) => data);
    },

    /** Returns the id of the player who is listed in a seat, if any is. */
    playerIn: async (board: BoardRef, seat: Seat) => (await rows.read(rowKey(board, seat)))?.playerId,

    /** Does nothing if a player is listed in the seat already. */
    async add(board: BoardRef, seat: Seat, playerId: string): Promise<void> {
      await rows.put({ ...rowKey(board, seat), data: { number: seat.number, playerId } }, 'absent');
    },

    /** Takes a seat's player out of the roster, and their score out of the result. */
    async remove(board: BoardRef, seat: Seat): Promise<void> {
      await rows.delete(rowKey(board, seat));
      await results.update(resultKey(tallyRef(board, seat.tally), seat.group), (stored) => {
        const places = stored?.places.filter(({ number }) => number !== seat.number);
        return places && places.length !== stored?.places.length ? { data: { places } } : undefined;
      });
    },

    /** Stores a group's result unless it has one, and returns the one that holds. */
    async decide(round: TallyRef, group: string, places: Place[]): Promise<Place[]> {
      const isFirst = await results.put({ ...resultKey(round, group), data: { places }, version: 1 }, 'absent');
      return isFirst ? places : ((await resultOf(round, group)) ?? []);
    },

    /** A page of a deletion holds more items than any group has. */
    async delete(round: TallyRef, group: string): Promise<void> {
      await table.deleteSome({ pk: partitionOf(round, group) });
    },
  };
}
export type Rosters = ReturnType<typeof createRosters>;
