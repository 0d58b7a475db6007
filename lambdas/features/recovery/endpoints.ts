import type { boardJobRoutes } from '../../contract/routes/recovery.ts';
import { json } from '../../http/reply.ts';
import type { Endpoints, Request } from '../../http/serve.ts';
import type { Jobs } from '../../platform/jobs/jobs.ts';
import { newJobId } from '../../platform/jobs/reports.ts';
import type { CacheDescription } from '../../ranking/caches/cache-list.ts';
import { cacheOf } from '../../ranking/caches/cache-list.ts';
import type { Board } from '../../rules/boards/board.ts';
import { generationOf, type Placement, withoutRebuild } from '../../rules/boards/placement.ts';
import { Problem } from '../../rules/problem.ts';
import { areSameTeamRules } from '../../rules/teams/team-rules.ts';
import { afterThisRequest } from '../../rules/timing.ts';
import type { Catalog } from '../../stores/catalog/catalog.ts';
import { boardNotFound } from '../../stores/catalog/catalog.ts';
import { rebuildJob } from './rebuild.ts';
import { retireJob } from './retire.ts';
import { verifyJob } from './verify.ts';

interface Stores {
  catalog: Catalog;
  jobs: Jobs;
  caches: CacheDescription[];
}

/** A retired generation takes as much memory as the board, for two minutes after its rebuild. */
const MAX_RETIRED = 8;
const MAX_RUNNING_VERIFIES = 10;
const RECENT_JOBS = 100;

/** Returns the cache, shards and layout in which a new generation of this board belongs. */
export function placementFor(
  { caches }: Stores,
  { gameId, shards, layout, teams }: Board,
  generation: string,
): Placement {
  const { gameId: cache, kind } = cacheOf(caches, gameId);
  if (layout === 'bucketed' && kind === 'serverless') {
    const message = 'can be "bucketed" only on a cache of the kind "nodes", since its scripts name their own keys';
    throw Problem.inField('invalid_request', 'layout', message);
  }
  return { generation, shards, layout, cache, teams: teams ?? undefined };
}

/**
 * Starts a rebuild in two steps. `add` puts the rebuild on a board that is about to be stored, and schedules its job for
 * later, in case the request crashes. Call `start` once the board is stored, to have that job run at once.
 */
export function createRebuildRequest(stores: Stores) {
  const jobId = newJobId();

  return {
    async add(board: Board): Promise<Board> {
      const to = placementFor(stores, board, generationOf(jobId));
      const running = board.rebuild?.to;
      const isInSamePlace = running?.shards === to.shards && running.layout === to.layout && running.cache === to.cache;
      if (isInSamePlace && areSameTeamRules(running.teams, to.teams)) return board;
      if ((board.retired?.length ?? 0) >= MAX_RETIRED) {
        throw new Problem(
          'conflict',
          `The old rankings of this board's last ${MAX_RETIRED} rebuilds are still being deleted. Try again in two minutes.`,
        );
      }
      const at = afterThisRequest();
      await stores.jobs.schedule(rebuildJob, { gameId: board.gameId, jobId, board }, { at });
      if (running) await stores.jobs.schedule(retireJob, board, { at });
      return { ...withoutRebuild(board, Date.now()), rebuild: { jobId, to } };
    },

    async start(board: Board): Promise<void> {
      if (board.rebuild?.jobId === jobId)
        await stores.jobs.schedule(rebuildJob, { gameId: board.gameId, jobId, board });
    },
  };
}

export function boardJobEndpoints(stores: Stores): Endpoints<typeof boardJobRoutes> {
  const { catalog, jobs } = stores;

  async function boardOf({ params, query: { gameId } }: Request<typeof boardJobRoutes.verifyBoard>) {
    const board = await catalog.read({ gameId, ...params });
    if (!board) throw boardNotFound(params.board);
    return board;
  }

  return {
    async rebuildBoard(request) {
      const rebuild = createRebuildRequest(stores);
      const board = await catalog.update(await boardOf(request), rebuild.add);
      if (!board) throw boardNotFound(request.params.board);
      await rebuild.start(board);
      return json(202, { jobId: board.rebuild?.jobId });
    },

    async verifyBoard(request) {
      const board = await boardOf(request);
      const { items } = await jobs.reports.list(board.gameId, { limit: RECENT_JOBS });
      if (
        items.filter(({ value }) => value.type === 'verify' && value.status === 'running').length >=
        MAX_RUNNING_VERIFIES
      ) {
        const detail = `${MAX_RUNNING_VERIFIES} boards of this game are being verified. Wait for one of them.`;
        throw new Problem('rate_limited', detail, { retryAfterSeconds: 10 });
      }
      const jobId = newJobId();
      await jobs.schedule(verifyJob, { gameId: board.gameId, jobId, board, askedAt: Date.now() });
      return json(202, { jobId });
    },
  };
}
