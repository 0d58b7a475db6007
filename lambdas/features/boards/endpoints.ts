import { isDeepStrictEqual } from 'node:util';
import type { boardRoutes } from '../../contract/routes/boards.ts';
import { settingsIn, showBoard } from '../../contract/schemas/boards.ts';
import { canRead, requireReadable } from '../../http/access.ts';
import { listReply } from '../../http/paging.ts';
import { requireSameAsPath } from '../../http/parse.ts';
import { json } from '../../http/reply.ts';
import type { Endpoints, Request } from '../../http/serve.ts';
import type { Jobs } from '../../platform/jobs/jobs.ts';
import type { CacheDescription } from '../../ranking/caches/cache-list.ts';
import {
  type Board,
  type BoardSettings,
  changedSettings,
  newBoard,
  type Season,
  tallyRef,
  updateBoard,
} from '../../rules/boards/board.ts';
import { allowsDenseRanks } from '../../rules/boards/dense-ties.ts';
import { SETTING_LIST } from '../../rules/boards/settings.ts';
import { type Caller, hasRole } from '../../rules/game.ts';
import { seasonTally } from '../../rules/periods/periods.ts';
import { isOpen, spanOf } from '../../rules/periods/tally.ts';
import { Problem } from '../../rules/problem.ts';
import type { Regions } from '../../rules/regions/regions.ts';
import { afterThisRequest } from '../../rules/timing.ts';
import type { BoardCounts } from '../../stores/catalog/board-counts.ts';
import type { Catalog } from '../../stores/catalog/catalog.ts';
import { boardNotFound, newIncarnation, waitForCachesToExpire } from '../../stores/catalog/catalog.ts';
import type { Tallies } from '../../stores/catalog/tallies.ts';
import type { Outbox } from '../../stores/outbox.ts';
import type { Moves } from '../../stores/scores/moves.ts';
import { createApplySettingsRequest } from '../eligibility/apply-settings-job.ts';
import { withLeagueChange } from '../leagues/change.ts';
import type { Rounds } from '../leagues/stores/rounds.ts';
import { createRebuildRequest, placementFor } from '../recovery/endpoints.ts';
import { allowReplication, prepareReplication, requireRegions } from '../regions/endpoints.ts';
import { rescheduleSealsJob } from '../sealing/reschedule-seals.ts';
import { requireRoomForBoards, withinBoardLimit } from './board-limit.ts';
import { schedulePurge } from './purge.ts';
import { requireReplicableTournaments } from './replicable-tournaments.ts';

interface Stores {
  regions?: Regions;
  catalog: Catalog;
  boardCounts: BoardCounts;
  tallies: Tallies;
  leagueRounds: Rounds;
  jobs: Jobs;
  outbox: Outbox;
  moves: Moves;
  caches: CacheDescription[];
}

/** The guard is shown only to a key, because a player who knew its limits could cheat right up to them. */
const showTo = (caller: Caller | undefined, board: Board) => ({
  ...showBoard(board),
  guard: hasRole(caller, 'read') ? board.guard : undefined,
});

const hasTag = ({ tags }: Board, tag?: string) => tag === undefined || tags.includes(tag);

/**
 * The request is compared with what the rankings are built with, or are being rebuilt with, and not with the stored
 * settings. After a rebuild has failed, asking for the same values again therefore starts another.
 */
function needsRebuild(board: Board, requested: Partial<BoardSettings>): boolean {
  const built = { ...board, teams: null, ...(board.rebuild?.to ?? board.placement) };
  if (requested.ties === 'dense' && !allowsDenseRanks(built)) return true;
  return changedSettings(built, { ...built, ...requested }, 'rebuild').length > 0;
}

/** Whether an update changed more than labels such as the title. */
function changesBehaviour(previous: Board, board: Board): boolean {
  const labels = SETTING_LIST.filter((row) => row.isLabel).map(({ name }) => [name, board[name]]);
  return !isDeepStrictEqual({ ...previous, ...Object.fromEntries(labels) }, board);
}

export function boardEndpoints(stores: Stores): Endpoints<typeof boardRoutes> {
  const { catalog, boardCounts, tallies, jobs } = stores;

  /** Refuses new dates for a sealed season. Its tally has the old dates even if the season was removed meanwhile. */
  async function requireSealedSeasonUnmoved(from: Board, { id, ...wanted }: Season, index: number) {
    const ref = tallyRef(from, seasonTally({ id, ...wanted }));
    if (isDeepStrictEqual(spanOf(from, ref), wanted)) return;
    const tally = (await tallies.read(ref)) ?? ref;
    if (!isOpen(from, tally, Date.now()) && !isDeepStrictEqual(spanOf(from, tally), wanted)) {
      throw Problem.inField('conflict', `seasons[${index}]`, `"${id}" is sealed and cannot be moved`);
    }
  }

  /** Makes the checks that need stored data, and writes nothing. Returns the board as it is to be stored. */
  async function checkChange(wanted: Board, from: Board | undefined, given: Partial<BoardSettings>): Promise<Board> {
    const to = from ? await withLeagueChange(stores, from, wanted) : wanted;
    if (to.replicate && from && !from.replicate) await requireReplicableTournaments(tallies, to);
    if (given.replicate) requireRegions(stores);
    if (!from) return { ...to, placement: placementFor(stores, to, to.placement.generation) };
    await Promise.all(to.seasons.map((season, i) => requireSealedSeasonUnmoved(from, season, i)));
    return to;
  }

  async function dryRun({ params, query, body, game }: Request<typeof boardRoutes.putBoard>) {
    const [id, settings] = [{ gameId: query.gameId, ...params }, settingsIn(body)];
    const from = await catalog.read(id);
    const wanted = from
      ? updateBoard(from, settings, Date.now())
      : newBoard({ ...id, incarnation: newIncarnation() }, settings, Date.now());
    const to = await checkChange(wanted, from, settings);
    if (!from) await requireRoomForBoards(boardCounts, game, query.roomFor);
    // A rebuild has refusals of its own, so it is asked for, but its jobs are not scheduled.
    const rebuild = createRebuildRequest({ ...stores, jobs: { ...jobs, schedule: async () => {} } });
    if (from && needsRebuild(from, settings)) await rebuild.add(to);
    return json(from ? 200 : 201, showBoard(to));
  }

  /** Runs before the change is stored, so that a crash cannot leave a changed board without the jobs that it needs. */
  async function prepareUpdate(from: Board, to: Board) {
    if (changedSettings(from, to, 'reschedule-seals').length > 0)
      await jobs.schedule(rescheduleSealsJob, to, { at: afterThisRequest() });
    if (changedSettings(from, to, 'catch-up').length > 0) await prepareReplication(stores, from, to);
  }

  return {
    async putBoard(request) {
      const { params, query, body, game } = request;
      requireSameAsPath(params.board, { id: body.id, board: body.board });
      if (query.dryRun) return dryRun(request);
      const id = { gameId: query.gameId, ...params };
      const settings = settingsIn(body);
      const rebuild = createRebuildRequest(stores);
      const applySettings = createApplySettingsRequest(stores);
      const { board, previous } = await withinBoardLimit(boardCounts, game, (requireRoom) =>
        catalog.save(id, settings, async (wanted, from) => {
          const to = await checkChange(wanted, from, settings);
          if (body.replicate) await allowReplication(stores, id.gameId);
          if (from) {
            await prepareUpdate(from, to);
            return applySettings.add(from, needsRebuild(from, settings) ? await rebuild.add(to) : to);
          }
          await requireRoom();
          return to;
        }),
      );
      await Promise.all([rebuild.start(board), applySettings.start(board)]);
      // A season or segment that has just been added must count the very next score, in every function.
      if (previous && changesBehaviour(previous, board)) await waitForCachesToExpire();
      return json(previous ? 200 : 201, showBoard(board));
    },

    async getBoard({ params, query, caller }) {
      const board = await catalog.read({ gameId: query.gameId, ...params });
      if (!board) throw boardNotFound(params.board);
      requireReadable(caller, board);
      return json(200, showTo(caller, board));
    },

    async deleteBoard({ params, query }) {
      const id = { gameId: query.gameId, ...params };
      await catalog.delete(id, (board) => schedulePurge(jobs, board, board));
      await boardCounts.subtract(id.gameId);
      return json(202, params);
    },

    listBoards: ({ query, caller }) =>
      listReply({
        field: 'boards',
        query,
        fetch: (pageRequest) => catalog.list(query.gameId, pageRequest),
        show: (board) =>
          board && canRead(caller, board) && hasTag(board, query.tag) ? showTo(caller, board) : undefined,
      }),
  };
}
