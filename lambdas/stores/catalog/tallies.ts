import { z } from 'zod';
import type { Item, Key } from '../../platform/dynamodb/item.ts';
import { sortableTime } from '../../platform/dynamodb/schema.ts';
import type { Table } from '../../platform/dynamodb/table.ts';
import type { PageRequest, PageResult } from '../../platform/paging.ts';
import { createReadCache } from '../../platform/read-cache.ts';
import { defineRecord } from '../../platform/records/record.ts';
import { type Board, type BoardRef, boardName, type TallyRef, tallyName, tallyRef } from '../../rules/boards/board.ts';
import type { Cause } from '../../rules/periods/causes.ts';
import { type PeriodKind, periodNamed } from '../../rules/periods/periods.ts';
import { isTournament, storedTally, storedTournament, type Tally, type Tournament } from '../../rules/periods/tally.ts';
import { parseTally, traitsOf } from '../../rules/periods/tally-kind.ts';
import type { TournamentState } from '../../rules/periods/tournament.ts';
import { afterThisRequest, CLOCK_SKEW_MS } from '../../rules/timing.ts';
import type { BucketNotes } from './bucket-notes.ts';
import { createItemCache, type Lookup } from './item-cache.ts';
import { createPartTallies, withParts } from './part-tallies.ts';

const MAX_CACHED = 10_000;

const storedPeriod = storedTally.refine((tally) => !isTournament(tally), "lacks some of a tournament's fields");

export const tallyRecord = defineRecord<Tally>({
  name: 'tally',
  version: 1,
  schema: z.union([storedPeriod, storedTournament]),
  isSameSubject: (stored, next) => tallyName(stored) === tallyName(next),
});

const asTournament = (tally: Tally | undefined) => (tally && isTournament(tally) ? tally : undefined);

export interface TournamentId {
  gameId: string;
  id: string;
}

/**
 * The index has a separate list of tournaments for each stage, so that past tournaments never slow a listing of current
 * ones. The worker moves a tournament to the next stage, a moment after its state has changed.
 */
type Stage = 'open' | 'over' | 'sealed';
const STAGES: Record<TournamentState | 'any', Stage[]> = {
  scheduled: ['open'],
  running: ['open'],
  ended: ['open', 'over'],
  sealed: ['sealed'],
  any: ['open', 'over', 'sealed'],
};

const tournamentKey = ({ gameId, id }: TournamentId) => ({ pk: `tournament#${gameId}#${id}`, sk: 'tally' });

function keyOf(ref: TallyRef): Key {
  const id = parseTally(ref.tally).tournamentId;
  return id ? tournamentKey({ gameId: ref.gameId, id }) : { pk: `period#${tallyName(ref)}`, sk: 'tally' };
}

function stageOf({ seal, isOver }: Tournament): Stage {
  if (seal) return 'sealed';
  return isOver ? 'over' : 'open';
}

function itemOf(data: Tally): Item<Tally> {
  const start = sortableTime(data.span?.startsAt ?? 0);
  if (!isTournament(data)) {
    const byBoard = {
      list: `periods#${boardName(data)}#${parseTally(data.tally).kind}`,
      position: `${start}#${data.tally}`,
    };
    return { ...keyOf(data), data, listedIn: { byBoard } };
  }
  const stage = stageOf(data);
  const listedUnder = (scope: string) => ({ list: `tournaments#${scope}#${stage}`, position: `${start}#${data.id}` });
  return {
    ...keyOf(data),
    data,
    listedIn: { byGame: listedUnder(data.gameId), byBoard: listedUnder(boardName(data)) },
  };
}

/** Has a tally's seal job run at a time. The job belongs to the sealing feature, which this layer cannot import. */
type RequestSeal = (ref: TallyRef, at: number) => Promise<void>;

/** Stores tournaments, and the periods that have scores. The `find` methods use a cache. */
function createParentTallies(table: Table, bucketNotes: BucketNotes, requestSeal: RequestSeal) {
  const tallies = table.of(tallyRecord);
  const cache = createItemCache(table, tallyRecord, { max: MAX_CACHED, convert: (tally) => tally });
  const closedCache = createItemCache(table, tallyRecord, { max: MAX_CACHED, convert: (tally) => ({ tally }) });
  const cachedRegistration = createReadCache<true>({ ttlMs: 60 * 60_000, max: MAX_CACHED });

  const load = (key: Key) => tallies.read(key);
  const matching = (ref: TallyRef, tally?: Tally) => (tally && tallyName(tally) === tallyName(ref) ? tally : undefined);
  const read = async (ref: TallyRef) => matching(ref, await load(keyOf(ref)));

  /** Call this before the change that sets a tally's end. */
  const scheduleSeal = (ref: TallyRef, notBefore = 0) => requestSeal(ref, Math.max(notBefore, afterThisRequest()));
  /** Calls within one second schedule the job for the same time, so together they cost one write. */
  const sealSoon = (ref: TallyRef) => requestSeal(ref, Math.ceil((Date.now() + 2 * CLOCK_SKEW_MS) / 1000) * 1000);

  return {
    read,
    scheduleSeal,
    sealSoon,

    /** If the cache holds another incarnation, the table is read, since the cache may be out of date. */
    async find(ref: TallyRef, lookup?: Lookup): Promise<Tally | undefined> {
      const fromCache = await cache.find(keyOf(ref), lookup);
      return fromCache && (matching(ref, fromCache) ?? read(ref));
    },

    /** Finds a tally that is known to have had an entry, or returns undefined if it has been deleted. */
    findIncarnation: (ref: TallyRef) =>
      cache.findIncarnation(keyOf(ref), tallyName(ref), (tally) => matching(ref, tally) !== undefined),

    /** A period that is not stored is open, so here its absence is cached for as long as any other answer. */
    isClosed: async (ref: TallyRef) =>
      matching(ref, (await closedCache.find(keyOf(ref))).tally)?.closedAt !== undefined,

    /**
     * Stores a period. Call it before the period's first entry is written, so that every period with scores is listed,
     * sealed and purged.
     */
    async register(board: Board, tally: string): Promise<void> {
      const period = {
        ...tallyRef(board, tally),
        span: periodNamed(board, tally)?.span,
        ...(board.parts && { hasParts: true as const }),
      };
      if (!traitsOf(tally).isCreatedByFirstScore) return;
      await cachedRegistration(tallyName(period), async () => {
        if (!(await read(period))) {
          // Schedule the seal first, or a crash could leave a period that is never sealed. The job waits until the
          // period has been stored.
          if (traitsOf(tally).ends) await scheduleSeal(period, period.span?.endsAt);
          await bucketNotes.start(period);
          await tallies.put({ ...itemOf(period), version: 1 }, 'absent');
        }
        return true;
      });
    },

    /** Returns the changed tally, or undefined if the tally has been deleted. */
    async update(ref: TallyRef, change: (tally: Tally) => Tally): Promise<Tally | undefined> {
      const { after } = await tallies.update(keyOf(ref), (stored) => {
        const tally = matching(ref, stored);
        return tally && itemOf(change(tally));
      });
      return after;
    },

    /**
     * Call this after moderation has written a tally's entries, so that a closed tally is exported again. An open tally
     * needs nothing, because its seal will read the entries later.
     */
    async amend(ref: TallyRef, cause?: Cause): Promise<void> {
      let amendmentsAtStart: number | undefined;
      await tallies.update(keyOf(ref), (stored) => {
        const tally = matching(ref, stored);
        if (!tally?.closedAt) return undefined;
        const { amendments = 0, amendedBy } = tally;
        amendmentsAtStart ??= amendments;
        // An amendment that was counted after this call began, for the same cause, covers this change too. Skipping the
        // write keeps a mass ban from contending for this item.
        if ((cause ? (amendedBy?.[cause] ?? 0) : amendments) > amendmentsAtStart) return undefined;
        const next = amendments + 1;
        return itemOf({ ...tally, amendments: next, amendedBy: cause ? { ...amendedBy, [cause]: next } : amendedBy });
      });
      if (amendmentsAtStart !== undefined) await sealSoon(ref);
    },

    async remove(ref: TallyRef): Promise<void> {
      await tallies.update(keyOf(ref), (stored) => matching(ref, stored) && 'delete');
    },

    /** `beforeDelete` schedules the purge. It runs again if the tournament changes meanwhile, as by a first join. */
    async deleteTournament(ref: TallyRef, beforeDelete: (tournament: Tournament) => Promise<void>): Promise<void> {
      await tallies.update(keyOf(ref), async (stored) => {
        const tournament = asTournament(matching(ref, stored));
        if (!tournament) return undefined;
        await beforeDelete(tournament);
        return 'delete';
      });
    },

    /** Lists a board's periods, newest first. */
    listPeriods(board: BoardRef, kinds: readonly PeriodKind[], pageRequest: PageRequest) {
      const lists = kinds.map((kind) => `periods#${boardName(board)}#${kind}`);
      return tallies.list({ index: 'byBoard', lists, descending: true, ...pageRequest });
    },

    readTournament: async (id: TournamentId) => asTournament(await load(tournamentKey(id))),
    findTournament: async (id: TournamentId, lookup?: Lookup) =>
      asTournament(await cache.find(tournamentKey(id), lookup)),

    async saveTournament(id: TournamentId, change: (stored?: Tournament) => Promise<Tournament>): Promise<Tournament> {
      const saved = await tallies.update(tournamentKey(id), async (stored) => {
        const next = await change(asTournament(stored));
        if (!matching(next, stored)) await bucketNotes.start(next);
        return itemOf(next);
      });
      return saved.after as Tournament;
    },

    /**
     * Lists the tournaments that may be in a state, so the caller must check each one. Scheduled tournaments come
     * soonest first, and all others newest first.
     */
    async listTournaments(
      scope: BoardRef | { gameId: string },
      state: TournamentState | undefined,
      pageRequest: PageRequest,
    ): Promise<PageResult<Tournament>> {
      const [index, name] =
        'board' in scope ? (['byBoard', boardName(scope)] as const) : (['byGame', scope.gameId] as const);
      const lists = STAGES[state ?? 'any'].map((stage) => `tournaments#${name}#${stage}`);
      const now = sortableTime(Date.now() + 1);
      const range = state === 'scheduled' ? { from: now } : { to: state && now, descending: true };
      const { items, next } = await tallies.list({ index, lists, ...range, ...pageRequest });
      return { items: items.flatMap(({ position, value }) => (isTournament(value) ? { position, value } : [])), next };
    },
  };
}

/** Stores every kind of tally. What a part shares with its period or tournament is read from that one, and done to it. */
export function createTallies(table: Table, bucketNotes: BucketNotes, requestSeal: RequestSeal) {
  const parents = createParentTallies(table, bucketNotes, requestSeal);
  const parts = createPartTallies(table, bucketNotes);
  return { ...parents, ...withParts(parents, parts), parts };
}
export type Tallies = ReturnType<typeof createTallies>;
