import type { ReadCalls } from '../../contract/read-calls.ts';
import type { cloneRoutes } from '../../contract/routes/clone.ts';
import { settingsIn } from '../../contract/schemas/boards.ts';
import { requireBoardAllowed } from '../../http/board-limits.ts';
import { json } from '../../http/reply.ts';
import type { Endpoints } from '../../http/serve.ts';
import type { Jobs } from '../../platform/jobs/jobs.ts';
import { newJobId } from '../../platform/jobs/reports.ts';
import type { CacheDescription } from '../../ranking/caches/cache-list.ts';
import type { Board } from '../../rules/boards/board.ts';
import { withArchivesOf } from '../../rules/clone/archives.ts';
import { requireSameSettings, settingsOfClone, withoutPastRounds } from '../../rules/clone/settings.ts';
import type { Game } from '../../rules/game.ts';
import { Problem } from '../../rules/problem.ts';
import { afterThisRequest } from '../../rules/timing.ts';
import type { BoardCounts } from '../../stores/catalog/board-counts.ts';
import { boardNotFound, type Catalog } from '../../stores/catalog/catalog.ts';
import { withinBoardLimit } from '../boards/board-limit.ts';
import { placementFor } from '../recovery/endpoints.ts';
import { cloneJob } from './job.ts';

interface Stores {
  catalog: Catalog;
  boardCounts: BoardCounts;
  jobs: Jobs;
  caches: CacheDescription[];
  reader: ReadCalls;
}

/** The copies do not pass through ingest, which is where the limit is otherwise enforced. */
async function requireRoomForEntries({ reader }: Stores, { id, limits }: Game): Promise<void> {
  if (limits.entries && (await reader.countEntries({ gameId: id })) >= limits.entries) {
    throw new Problem('quota_exceeded', `The game "${id}" has its limit of ${limits.entries} entries.`);
  }
}

export function cloneEndpoint(stores: Stores): Endpoints<typeof cloneRoutes>['cloneBoard'] {
  const { catalog, boardCounts, jobs } = stores;

  return async ({ params, query: { gameId }, body, caller, game }) => {
    requireBoardAllowed(caller, body.to, 'to');
    const id = { gameId, board: body.to };
    const [source, existing] = await Promise.all([catalog.read({ gameId, ...params }), catalog.read(id)]);
    if (!source) throw boardNotFound(params.board);
    const of = { board: source.board, incarnation: source.incarnation };
    const given = settingsIn(body.settings ?? {});
    const ownJobId = newJobId();

    /** Notes the request on the clone. A job that is running serves it too, once it has served the earlier one. */
    const withRequest = async (board: Board): Promise<Board> => {
      const runningId = board.clone?.jobId;
      const isRunning = runningId && (await jobs.wakeIfExists(cloneJob, { gameId, jobId: runningId, board }));
      const jobId = isRunning ? runningId : ownJobId;
      const askedAt = Math.max(Date.now(), (board.clone?.askedAt ?? 0) + 1);
      const clone = { ...board.clone, of, askedAt, jobId, endedAt: undefined };
      const changed = { ...withArchivesOf(source, board, askedAt), clone };
      // The job is scheduled first, so that a crash cannot leave a clone that is never filled.
      if (!isRunning) await jobs.schedule(cloneJob, { gameId, jobId, board }, { at: afterThisRequest() });
      return changed;
    };

    const repeat = (board: Board): Promise<Board> => {
      if (board.clone?.of.board !== of.board || board.clone.of.incarnation !== of.incarnation) {
        throw Problem.inField('conflict', 'to', `"${body.to}" exists, and is not a clone of "${source.board}"`);
      }
      requireSameSettings(board, given);
      return withRequest(board);
    };

    const create = async (): Promise<Board> => {
      const settings = settingsOfClone(source, body.to, given);
      const saved = await withinBoardLimit(boardCounts, game, (requireRoom) =>
        catalog.save(id, settings, async (wanted, createdMeanwhile) => {
          if (createdMeanwhile) return repeat(createdMeanwhile);
          const placement = placementFor(stores, wanted, wanted.placement.generation);
          await requireRoom();
          return withRequest(withoutPastRounds({ ...wanted, placement }, Date.now()));
        }),
      );
      return saved.board;
    };

    await requireRoomForEntries(stores, game);
    const board = (existing && (await catalog.update(existing, repeat))) ?? (await create());
    const jobId = board.clone?.jobId;
    if (jobId === ownJobId) await jobs.schedule(cloneJob, { gameId, jobId, board });
    return json(202, { jobId });
  };
}
