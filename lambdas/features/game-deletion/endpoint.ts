import type { accessRoutes } from '../../contract/routes/access.ts';
import { json } from '../../http/reply.ts';
import type { Endpoints } from '../../http/serve.ts';
import type { Jobs } from '../../platform/jobs/jobs.ts';
import { newJobId } from '../../platform/jobs/reports.ts';
import { DEFAULT_GAME } from '../../rules/boards/board.ts';
import { Problem } from '../../rules/problem.ts';
import { afterThisRequest } from '../../rules/timing.ts';
import { waitForCachesToExpire } from '../../stores/catalog/catalog.ts';
import type { Games } from '../../stores/catalog/games.ts';
import type { Keys } from '../../stores/catalog/keys.ts';
import { deleteGameJob } from './job.ts';
import { revokeKeys } from './stages.ts';

interface Stores {
  games: Games;
  keys: Keys;
  jobs: Jobs;
}

/** Shuts a game off, and leaves its data to a job. A repeat returns the same job, unless that one has failed. */
export function deleteGameEndpoint(stores: Stores): Endpoints<typeof accessRoutes>['deleteGame'] {
  const { games, jobs } = stores;
  return async ({ params: { id } }) => {
    if (id === DEFAULT_GAME) {
      throw Problem.inField('conflict', 'id', `must not be "${id}", which serves the requests that name no game`);
    }
    const { jobId } = await games.markDeleted(id, async (earlier) => {
      if (earlier && (await jobs.reports.get(DEFAULT_GAME, earlier.jobId))?.status === 'running') return earlier;
      const subject = { gameId: DEFAULT_GAME, deletedGameId: id, jobId: newJobId(), requestEndsAt: afterThisRequest() };
      await jobs.schedule(deleteGameJob, subject, { at: subject.requestEndsAt });
      return { jobId: subject.jobId, at: Date.now() };
    });
    await revokeKeys(stores, id);
    await waitForCachesToExpire();
    return json(202, { jobId });
  };
}
