import { z } from 'zod';
import type { Table } from '../../../platform/dynamodb/table.ts';
import type { PageRequest } from '../../../platform/paging.ts';
import { defineRecord } from '../../../platform/records/record.ts';
import { type BoardRef, boardName, type TallyRef } from '../../../rules/boards/board.ts';
import { storedLeague } from '../../../rules/leagues/league.ts';
import { type LeagueProgress, leagueProgress, NO_PROGRESS, roundRef } from '../../../rules/leagues/rounds.ts';
import { storedTallyRef } from '../../../rules/periods/tally.ts';
import { createItemCache, type Lookup } from '../../../stores/catalog/item-cache.ts';

const MAX_CACHED = 10_000;

export const roundCounts = z.object({ groups: z.int(), players: z.int() });
export type RoundCounts = z.infer<typeof roundCounts>;

/** A round keeps the league that it began with, so that no later change of the setting can alter it. */
const storedRound = storedTallyRef.extend({ ...roundRef.shape, league: storedLeague, settled: roundCounts.optional() });
export type Round = z.infer<typeof storedRound>;

export const roundRecord = defineRecord({ name: 'league round', version: 1, schema: storedRound });
export const progressRecord = defineRecord({ name: "league's progress", version: 1, schema: leagueProgress });

const ROUND_PREFIX = 'round#';
const partitionOf = (board: BoardRef) => `league#${boardName(board)}`;
const progressKey = (board: BoardRef) => ({ pk: partitionOf(board), sk: 'progress' });
const roundKey = (ref: TallyRef) => ({ pk: partitionOf(ref), sk: ROUND_PREFIX + ref.tally });

/** Stores each league's rounds, and which of them are settled, in the catalog. The `find` methods use a cache. */
export function createRounds(table: Table) {
  const rounds = table.of(roundRecord);
  const progress = table.of(progressRecord);
  const cachedRounds = createItemCache(table, roundRecord, { max: MAX_CACHED, convert: (round) => round });
  const cachedProgress = createItemCache(table, progressRecord, {
    max: MAX_CACHED,
    convert: (stored) => stored ?? NO_PROGRESS,
  });

  return {
    read: (ref: TallyRef) => rounds.read(roundKey(ref)),
    find: (ref: TallyRef, lookup?: Lookup) => cachedRounds.find(roundKey(ref), lookup),
    readProgress: async (board: BoardRef) => (await progress.read(progressKey(board))) ?? NO_PROGRESS,
    findProgress: (board: BoardRef) => cachedProgress.find(progressKey(board)),

    list: (board: BoardRef, pageRequest: PageRequest) =>
      rounds.listPartition({ pk: partitionOf(board), prefix: ROUND_PREFIX, ...pageRequest }),

    /** Stores a round unless it is stored already. */
    async add(round: Round): Promise<void> {
      await rounds.update(roundKey(round), (stored) => (stored ? undefined : { data: round }));
    },

    /** Lists a stored round as unsettled, unless it or a later one has been settled. */
    async open({ tally, endsAt, ...board }: Round): Promise<LeagueProgress> {
      const { before = NO_PROGRESS, after } = await progress.update(progressKey(board), (stored = NO_PROGRESS) => {
        const isKnown = endsAt <= stored.settledUpTo || stored.unsettled.some((each) => each.tally === tally);
        return isKnown ? undefined : { data: { ...stored, unsettled: [...stored.unsettled, { tally, endsAt }] } };
      });
      return after ?? before;
    },

    /** Makes a round's results readable, and then lets the next round seat its players. The first counts are kept. */
    async markSettled(round: Round, settled: RoundCounts): Promise<void> {
      await rounds.update(
        roundKey(round),
        (stored) => stored && { data: { settled, ...stored, endsAt: round.endsAt } },
      );
      await progress.update(progressKey(round), (stored = NO_PROGRESS) => {
        const unsettled = stored.unsettled.filter(({ tally }) => tally !== round.tally);
        return { data: { unsettled, settledUpTo: Math.max(stored.settledUpTo, round.endsAt) } };
      });
    },

    /** Deletes a page of a board's rounds, and its progress. Returns true if nothing is left. */
    deleteSome: (board: BoardRef) => table.deleteSome({ pk: partitionOf(board) }),
  };
}
export type Rounds = ReturnType<typeof createRounds>;
