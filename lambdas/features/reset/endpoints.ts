import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import type { resetRoutes } from '../../contract/routes/reset.ts';
import { json } from '../../http/reply.ts';
import type { Endpoints } from '../../http/serve.ts';
import type { Jobs } from '../../platform/jobs/jobs.ts';
import { newJobId } from '../../platform/jobs/reports.ts';
import { ALL_TIME, type Board, type BoardId, tallyRef } from '../../rules/boards/board.ts';
import type { Span } from '../../rules/fields/time.ts';
import { archiveCountOf, MAX_ARCHIVES } from '../../rules/periods/archives.ts';
import { Problem } from '../../rules/problem.ts';
import { afterThisRequest, CACHES_EXPIRE_MS, CLOCK_SKEW_MS } from '../../rules/timing.ts';
import { boardNotFound, type Catalog, waitForCachesToExpire } from '../../stores/catalog/catalog.ts';
import type { Tallies } from '../../stores/catalog/tallies.ts';
import { resetJob } from './job.ts';

interface Stores {
  catalog: Catalog;
  tallies: Tallies;
  jobs: Jobs;
}

/** A reset is dated this far ahead, so that it is stored and every function knows of it by the time that it applies. */
const NOTICE_MS = CACHES_EXPIRE_MS + 300;

const refusal = (board: Board, message: string) => Problem.inField('conflict', 'board', `"${board.board}" ${message}`);

function requireUnreplicated(board: Board): void {
  if (board.replicate) throw refusal(board, 'has replicate, and regions cannot agree on the moment of a reset');
}

function withReset(board: Board): Board {
  requireUnreplicated(board);
  if (!board.periods.includes(ALL_TIME)) throw refusal(board, 'keeps no all-time period, so it has nothing to reset');
  if (board.clone?.jobId) throw refusal(board, `is being cloned into; wait for the job ${board.clone.jobId}`);
  if (archiveCountOf(board) >= MAX_ARCHIVES) {
    throw refusal(board, `has its limit of ${MAX_ARCHIVES} archives; use periods or seasons for regular resets`);
  }
  const bounds = board.archiveBounds ?? [board.createdAt];
  return { ...board, archiveBounds: [...bounds, Math.max(Date.now() + NOTICE_MS, (bounds.at(-1) as number) + 1)] };
}

function boundsOf(archives: Span[]): number[] {
  for (const [i, { startsAt, endsAt }] of archives.entries()) {
    const refuse = (field: string, message: string) =>
      Problem.inField('invalid_request', `archives[${i}].${field}`, message);
    if (startsAt !== (archives[i - 1]?.endsAt ?? startsAt))
      throw refuse('startsAt', 'must be the end of the one before');
    if (endsAt <= startsAt) throw refuse('endsAt', 'must be later than startsAt');
    if (endsAt > Date.now()) throw refuse('endsAt', 'must have passed');
  }
  return [(archives[0] as Span).startsAt, ...archives.map(({ endsAt }) => endsAt)];
}

export function resetEndpoints({ catalog, tallies, jobs }: Stores): Endpoints<typeof resetRoutes> {
  async function update(id: BoardId, change: (board: Board) => Promise<Board>): Promise<Board> {
    const found = await catalog.read(id);
    const board = found && (await catalog.update(found, change));
    if (!board) throw boardNotFound(id.board);
    return board;
  }

  /** Changes a board and starts the job that seals its new archives. If such a job is running, it changes nothing. */
  async function startSealing(id: BoardId, change: (board: Board) => Promise<Board>): Promise<Board> {
    const jobId = newJobId();
    const subject = { gameId: id.gameId, jobId, first: 1 };
    const board = await update(id, async (stored) => {
      const { resetJobId } = stored;
      const running = resetJobId && { ...subject, jobId: resetJobId, board: stored };
      if (running && (await jobs.wakeIfExists(resetJob, running))) return stored;
      const changed = await change(stored);
      // A job that an operator has dismissed, or a restore, may have left earlier archives open.
      const isOnlyNewestOpen = !resetJobId && archiveCountOf(changed) === archiveCountOf(stored) + 1;
      subject.first = isOnlyNewestOpen ? archiveCountOf(changed) : 1;
      // The job is scheduled first, so that a crash cannot leave an archive that is never sealed.
      await jobs.schedule(resetJob, { ...subject, board: stored }, { at: afterThisRequest() });
      // The change is made again, because a reset is dated from now and scheduling may have been slow.
      return { ...(await change(stored)), resetJobId: jobId };
    });
    if (board.resetJobId === jobId) await jobs.schedule(resetJob, { ...subject, board });
    return board;
  }

  return {
    async resetBoard({ params, query: { gameId } }) {
      const board = await startSealing({ gameId, ...params }, async (stored) => withReset(stored));
      // A score that is sent after this reply must count in the new all-time.
      const resetAt = board.archiveBounds?.at(-1) ?? 0;
      await sleep(Math.min(NOTICE_MS, Math.max(0, resetAt - Date.now())) + CLOCK_SKEW_MS);
      return json(202, { jobId: board.resetJobId });
    },

    async importArchives({ body, query: { gameId } }) {
      const archiveBounds = boundsOf(body.archives);
      async function withArchives(board: Board): Promise<Board> {
        if (isDeepStrictEqual(board.archiveBounds, archiveBounds)) return board;
        requireUnreplicated(board);
        if (board.archiveBounds) throw refusal(board, 'already has other archives');
        if (await tallies.read(tallyRef(board, ALL_TIME))) {
          throw refusal(board, 'has all-time scores, which would become part of the first archive');
        }
        return { ...board, archiveBounds };
      }
      const id = { gameId, board: body.board };
      const board = await update(id, withArchives);
      if (body.seal) return json(202, { jobId: (await startSealing(id, withArchives)).resetJobId });
      // The very next import may name an archive, in any function.
      await waitForCachesToExpire();
      return json(202, { jobId: board.resetJobId });
    },
  };
}
