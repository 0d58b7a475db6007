import { z } from 'zod';
import type { Table } from '../../platform/dynamodb/table.ts';
import type { PageRequest } from '../../platform/paging.ts';
import { defineRecord } from '../../platform/records/record.ts';
import type { BoardRef } from '../../rules/boards/board.ts';
import type { RateWindow } from '../../rules/boards/guard.ts';
import { banInForce } from '../../rules/scores/ban.ts';
import { type Move, moveCounts, withCountedMoves } from '../../rules/scores/move.ts';
import type { PlayerStatus } from '../../rules/scores/player-status.ts';
import {
  hasLaterBan,
  hasLaterErasure,
  isNewerStatus,
  mergeStatus,
  playerStatus,
} from '../../rules/scores/player-status.ts';
import { nextVersion } from '../../rules/version.ts';
import type { PlayerKey, PlayerRef, Secrets } from '../catalog/secrets.ts';
import { partitionOf } from './ledger.ts';

/** A rate window covers only a minute of events, but those events may wait in the stream for days. */
const RATE_WINDOW_KEPT_MS = 8 * 86_400_000;

const storedStatus = playerStatus.extend({
  /**
   * A peer's ban or erasure that is recorded but not yet applied to this region's entries. A retry after a crash finds
   * it here, and the many replicated rows that repeat a known status can skip the work.
   */
  undone: z.enum(['ban', 'erase']).optional(),
  /** Stored only while the player is banned, because the list of the game's bans needs it. */
  playerId: z.string().optional(),
  /** Each region counts for itself, so this is never sent to a peer. */
  moveCounts: moveCounts.optional(),
});
type Status = z.infer<typeof storedStatus>;
export const playerStatusRecord = defineRecord({ name: 'player status', version: 1, schema: storedStatus });

export const rateWindowRecord = defineRecord<RateWindow>({
  name: 'rate window',
  version: 1,
  schema: z.array(z.tuple([z.string(), z.number()])),
});

export interface StoredRateWindow {
  rateWindow: RateWindow;
  version: number | 'absent';
}

/** Lists the statuses that the list of bans leaves out. Their players may have no entry that would lead to them. */
const otherStatusesList = (gameId: string) => `statuses#${gameId}`;

/** Stores each player's status (ban, erasure and counts of moves) and rate windows, beside their rows in the ledger table. */
export function createPlayerStatuses(table: Table, secrets: Secrets) {
  const statuses = table.of(playerStatusRecord);
  const rateWindows = table.of(rateWindowRecord);
  const keyOf = async (player: PlayerRef | PlayerKey, sk: string) => ({
    pk: partitionOf(await secrets.keyOf(player)),
    sk,
  });
  const rateWindowKey = (ref: PlayerRef & BoardRef) => keyOf(ref, `pace#${ref.board}#${ref.incarnation}`);

  const statusOf = async (player: PlayerRef | PlayerKey): Promise<Status> =>
    (await statuses.read(await keyOf(player, 'status'))) ?? {};

  async function update(player: PlayerRef, change: (stored: Status) => Status): Promise<Status> {
    const key = await keyOf(player, 'status');
    const { after = {} } = await statuses.update(key, (stored = {}) => {
      const { playerId: _, ...data } = change(stored);
      const { ban, erasedAt } = data;
      // A player who has only moved is found through the list of moves, which can take far more writes than these two.
      if (!ban && erasedAt === undefined) return { data };
      if (!ban || !banInForce(data) || ban.at <= (erasedAt ?? 0)) {
        return { data, listedIn: { byState: { list: otherStatusesList(player.gameId), position: key.pk } } };
      }
      const byState = { list: `banned#${player.gameId}`, position: key.pk };
      return { data: { ...data, playerId: player.playerId }, listedIn: { byState } };
    });
    return after;
  }

  return {
    statusOf,

    /** Records a ban, unban or erasure. The latest of each kind wins, so changes may repeat or come in any order. */
    record: (player: PlayerRef, change: PlayerStatus) =>
      update(player, (stored) => ({ ...stored, ...mergeStatus(stored, change) })),

    /** Call this once the moves are stored. Counting a move twice does no harm. */
    countMoves: (player: PlayerRef, moves: Move[]) =>
      update(player, (stored) => ({ ...stored, moveCounts: withCountedMoves(stored.moveCounts, moves) })),

    /** Merges in a peer's status of the player, and sets `undone` to what must still be applied to the entries. */
    mergeFromPeer: (player: PlayerRef, theirs: PlayerStatus) =>
      update(player, (stored) => {
        const forBan = hasLaterBan(theirs, stored) ? 'ban' : undefined;
        const undone = hasLaterErasure(theirs, stored) ? 'erase' : (stored.undone ?? forBan);
        return { ...mergeStatus(stored, theirs), undone };
      }),

    /**
     * Records that the ban or erasure in the status `done` has been applied to the player's entries. If a newer status
     * has been stored meanwhile, nothing changes, because that one has yet to be applied.
     */
    markApplied: (player: PlayerRef, done: PlayerStatus) =>
      update(player, (stored) => (isNewerStatus(stored, done) ? stored : { ...stored, undone: undefined })),

    banned: (gameId: string, pageRequest: PageRequest) =>
      statuses.list({ index: 'byState', lists: [`banned#${gameId}`], ...pageRequest }),

    /** Deletes a page of a game's statuses. Returns the `after` of the next page, if there is one. */
    async deletePage(gameId: string, pageRequest: PageRequest): Promise<string | undefined> {
      const lists = [`banned#${gameId}`, otherStatusesList(gameId)];
      const { items, next } = await statuses.list({ index: 'byState', lists, ...pageRequest });
      await table.deleteMany(items.map(({ position }) => ({ pk: position, sk: 'status' })));
      return next;
    },

    async rateWindowOf(ref: PlayerRef & BoardRef): Promise<StoredRateWindow> {
      const item = await rateWindows.get(await rateWindowKey(ref));
      return { rateWindow: item?.data ?? [], version: item?.version ?? 'absent' };
    },

    /** Returns false, and writes nothing, if the stored window has changed since it was read. */
    async putRateWindow(
      ref: PlayerRef & BoardRef,
      rateWindow: RateWindow,
      { version }: StoredRateWindow,
    ): Promise<boolean> {
      const next = {
        version: nextVersion(version === 'absent' ? undefined : version),
        expiresAt: Date.now() + RATE_WINDOW_KEPT_MS,
      };
      return rateWindows.put({ ...(await rateWindowKey(ref)), data: rateWindow, ...next }, version);
    },
  };
}

export type PlayerStatuses = ReturnType<typeof createPlayerStatuses>;
