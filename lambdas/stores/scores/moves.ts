import { hash } from 'node:crypto';
import { crc32 } from 'node:zlib';
import { z } from 'zod';
import { sortableTime } from '../../platform/dynamodb/schema.ts';
import { stripedList } from '../../platform/dynamodb/striped-list.ts';
import type { Table } from '../../platform/dynamodb/table.ts';
import type { PageRequest } from '../../platform/paging.ts';
import { defineRecord } from '../../platform/records/record.ts';
import type { Span } from '../../rules/fields/time.ts';
import { player } from '../../rules/scores/event.ts';
import { type Move, move, survivesErasure } from '../../rules/scores/move.ts';
import type { ListNotes } from '../catalog/list-notes.ts';
import type { PlayerKey, PlayerRef, Secrets } from '../catalog/secrets.ts';
import { partitionOf } from './ledger.ts';
import type { PlayerStatuses } from './player-statuses.ts';

const PREFIX = 'move#';
/** An import can write thousands of moves a second, and each stripe takes 1,000. */
const LIST_STRIPES = 8;
const SKIPPED_PER_PAGE = 100;
/** The highest time that `sortableTime` can write. */
const END_OF_TIME = 10 ** 15 - 1;

export const playerMove = move.extend(player.shape);
export type PlayerMove = z.infer<typeof playerMove>;
export const moveRecord = defineRecord({ name: 'move', version: 1, schema: playerMove });

export const movePointer = z.tuple([z.string(), z.string()]);
/** `[playerHash, position]` */
export type MovePointer = z.infer<typeof movePointer>;

/** Time counts down in a position, so that a segment's moves are read in the order in which they win. */
const countdownTo = (time: number) => sortableTime(END_OF_TIME - time);
const positionOf = ({ segment, at, value }: Move) => `${segment}#${countdownTo(at)}#${value ?? ''}`;
const keyOf = (player: PlayerKey, position: string) => ({ pk: partitionOf(player), sk: PREFIX + position });
const listOf = (gameId: string) => stripedList(`moves#${gameId}`, LIST_STRIPES);

/** Stores each player's moves beside their rows in the ledger table. A move's key says all of it, so none is stored twice. */
export function createMoves(table: Table, secrets: Secrets, playerStatuses: PlayerStatuses, listNotes: ListNotes) {
  const moves = table.of(moveRecord);

  const listOfGame = (gameId: string, pageRequest: PageRequest) =>
    moves.list({ index: 'byState', lists: listOf(gameId).all(), ...pageRequest });

  /** An erasure takes effect before its job has deleted the moves. Each move costs one read of a status. */
  async function keepSurviving(stored: PlayerMove[]): Promise<PlayerMove[]> {
    const keep = async (each: PlayerMove) =>
      survivesErasure(each.at, await playerStatuses.statusOf(each)) ? [each] : [];
    return (await Promise.all(stored.map(keep))).flat();
  }

  return {
    /** Does nothing if the move is already stored. */
    async add({ gameId, playerId }: PlayerRef, added: Move): Promise<MovePointer> {
      const player = await secrets.keyOf({ gameId, playerId });
      const key = keyOf(player, positionOf(added));
      const tag = hash('sha256', key.pk + key.sk, 'base64url').slice(0, 11);
      // The list is ordered by player, so that a restore or a catch-up can apply a player's moves in one step.
      const byState = { list: listOf(gameId).stripeFor(crc32(tag)), position: `${player.playerHash}#${tag}` };
      await listNotes.add(gameId, 'moves');
      await moves.put({ ...key, data: { ...added, gameId, playerId }, listedIn: { byState }, version: 1 }, 'absent');
      return [player.playerHash, positionOf(added)];
    },

    /** Returns the move of one segment that wins within a span. It costs one query, unless imports came after `closedAt`. */
    async latestIn(player: PlayerRef, segment: string, { span, closedAt }: { span?: Span; closedAt?: number }) {
      const range = { pk: partitionOf(await secrets.keyOf(player)), prefix: `${PREFIX}${segment}#` };
      // '$' sorts just after the '#' that follows a time, so this skips the moves at the span's end too.
      let after = span && `${countdownTo(span.endsAt)}$`;
      for (let limit = 1; ; limit = SKIPPED_PER_PAGE) {
        const { items, next } = await moves.listPartition({ ...range, after, limit });
        const inSpan = items.map(({ value }) => value).filter(({ at }) => at >= (span?.startsAt ?? 0));
        const found = inSpan.find(({ importedAt = 0 }) => importedAt < (closedAt ?? Infinity));
        if (found || !next || inSpan.length < items.length) return found;
        after = next;
      }
    },

    /** Returns those of the moves that have not been erased. */
    async read(gameId: string, pointers: MovePointer[]): Promise<PlayerMove[]> {
      const read = ([playerHash, position]: MovePointer) => moves.read(keyOf({ gameId, playerHash }, position));
      return keepSurviving((await Promise.all(pointers.map(read))).filter((each) => each !== undefined));
    },

    /** Lists a game's moves by player, without the erased ones. */
    async list(gameId: string, pageRequest: PageRequest): Promise<{ moves: PlayerMove[]; next?: string }> {
      const { items, next } = await listOfGame(gameId, pageRequest);
      return { moves: await keepSurviving(items.map(({ value }) => value)), next };
    },

    /** Lists a player's moves by segment, without the erased ones. */
    async ofPlayer(player: PlayerRef, pageRequest: PageRequest): Promise<{ moves: PlayerMove[]; next?: string }> {
      const pk = partitionOf(await secrets.keyOf(player));
      const { items, next } = await moves.listPartition({ pk, prefix: PREFIX, ...pageRequest });
      return { moves: await keepSurviving(items.map(({ value }) => value)), next };
    },

    existIn: async (gameId: string) => (await listOfGame(gameId, { limit: 1 })).items.length > 0,

    /** Deletes the moves that an erasure covers from a page of a player's. Returns the `after` of the next page, if any. */
    async deleteErased(player: PlayerRef | PlayerKey, erasure: { erasedAt?: number }, pageRequest: PageRequest) {
      const pk = partitionOf(await secrets.keyOf(player));
      const { items, next } = await moves.query({ pk, prefix: PREFIX, ...pageRequest });
      await moves.deleteMany(items.filter(({ data }) => !survivesErasure(data.at, erasure)));
      return next;
    },

    /** Deletes a page of a game's moves, after their players' statuses, which may be in no list of their own. */
    async deletePage(gameId: string, pageRequest: PageRequest): Promise<string | undefined> {
      const { items, next } = await listOfGame(gameId, pageRequest);
      const keys = await Promise.all(
        items.map(async ({ value }) => keyOf(await secrets.keyOf(value), positionOf(value))),
      );
      await table.deleteMany([...new Set(keys.map(({ pk }) => pk))].map((pk) => ({ pk, sk: 'status' })));
      await table.deleteMany(keys);
      return next;
    },
  };
}
export type Moves = ReturnType<typeof createMoves>;
