import { crc32 } from 'node:zlib';
import { stripedList } from '../../../platform/dynamodb/striped-list.ts';
import type { Table } from '../../../platform/dynamodb/table.ts';
import type { PageRequest } from '../../../platform/paging.ts';
import { defineRecord } from '../../../platform/records/record.ts';
import { type BoardRef, boardName } from '../../../rules/boards/board.ts';
import { type Member, type Seat, storedMember, storedSeat } from '../../../rules/leagues/member.ts';
import type { PlayerKey, PlayerRef, Secrets } from '../../../stores/catalog/secrets.ts';
import { partitionOf } from '../../../stores/scores/ledger.ts';

export const memberRecord = defineRecord({ name: 'league member', version: 1, schema: storedMember });
export const pastSeatRecord = defineRecord({ name: 'past seat', version: 1, schema: storedSeat });

const MEMBER_PREFIX = 'league#';
/** An import can set thousands of divisions a second, which is more than one key of an index takes. */
const ASSIGNED_STRIPES = 8;

type Player = PlayerRef | PlayerKey;
export type MemberRef = Player & BoardRef;
type Change = Member | 'delete' | undefined;

const seatPrefixOf = ({ board, incarnation }: BoardRef) => `seat#${board}#${incarnation}#`;
const assignedList = (board: BoardRef) => stripedList(`assigned#${boardName(board)}`, ASSIGNED_STRIPES);

/** Stores each player's division and seats beside their rows in the ledger table, where an erasure finds them. */
export function createMembers(table: Table, secrets: Secrets) {
  const members = table.of(memberRecord);
  const pastSeats = table.of(pastSeatRecord);
  const partitionOfPlayer = async (player: Player) => partitionOf(await secrets.keyOf(player));
  const keyOf = async (ref: MemberRef) => ({
    pk: await partitionOfPlayer(ref),
    sk: `${MEMBER_PREFIX}${ref.board}#${ref.incarnation}`,
  });
  const seatKeyOf = async (ref: MemberRef, tally: string) => ({
    pk: await partitionOfPlayer(ref),
    sk: seatPrefixOf(ref) + tally,
  });

  return {
    read: async (ref: MemberRef) => members.read(await keyOf(ref)),

    /** Returns the member as they are afterwards. `change` runs again if another write comes first. */
    async update(ref: MemberRef, change: (member?: Member) => Change | Promise<Change>): Promise<Member | undefined> {
      const key = await keyOf(ref);
      let isDeleted = false;
      const { before, after } = await members.update(key, async (stored) => {
        const data = await change(stored);
        isDeleted = data === 'delete';
        if (typeof data !== 'object') return data;
        // A player who has had a seat can be found through their entry. One with an assigned division may have none.
        const byState = { list: assignedList(ref).stripeFor(crc32(key.pk)), position: key.pk };
        return { data, listedIn: data.assigned && { byState } };
      });
      return isDeleted ? undefined : (after ?? before);
    },

    /** Lists the boards in whose leagues a player is. */
    async boardsOf(player: Player, pageRequest: PageRequest) {
      const pk = await partitionOfPlayer(player);
      const { items, next } = await members.listPartition({ pk, prefix: MEMBER_PREFIX, ...pageRequest });
      const boards = items.map(({ position }): BoardRef => {
        const [board = '', incarnation = ''] = position.split('#');
        return { gameId: player.gameId, board, incarnation };
      });
      return { boards, next };
    },

    /** Lists the members who have a division assigned for their next placement. */
    listAssigned: (board: BoardRef, pageRequest: PageRequest) =>
      members.list({ index: 'byState', lists: assignedList(board).all(), ...pageRequest }),

    pastSeat: async (ref: MemberRef, tally: string) => pastSeats.read(await seatKeyOf(ref, tally)),

    async addPastSeat(ref: MemberRef, { tally, endsAt, group, number }: Seat): Promise<void> {
      await pastSeats.put({ ...(await seatKeyOf(ref, tally)), data: { tally, endsAt, group, number } });
    },

    async somePastSeats(ref: MemberRef, limit: number): Promise<Seat[]> {
      const { items } = await pastSeats.query({ pk: await partitionOfPlayer(ref), prefix: seatPrefixOf(ref), limit });
      return items.map(({ data }) => data);
    },

    listPastSeats: async (ref: MemberRef, pageRequest: PageRequest) =>
      pastSeats.listPartition({ pk: await partitionOfPlayer(ref), prefix: seatPrefixOf(ref), ...pageRequest }),

    async deletePastSeat(ref: MemberRef, tally: string): Promise<void> {
      await pastSeats.delete(await seatKeyOf(ref, tally));
    },

    /** Deletes a page of a player's past seats on a board, and the member with the last. Returns true if it has. */
    async deleteSome(ref: MemberRef): Promise<boolean> {
      const key = await keyOf(ref);
      return (await table.deleteSome({ pk: key.pk, prefix: seatPrefixOf(ref) })) && members.delete(key);
    },
  };
}
export type Members = ReturnType<typeof createMembers>;
