import { z } from 'zod';
import { abandoned, defineJob, done, goOn, type StepResult } from '../../platform/jobs/definition.ts';
import { inGeneration } from '../../ranking/ranking.ts';
import { type View, viewOf } from '../../ranking/view.ts';
import type { Board } from '../../rules/boards/board.ts';
import { generationOf, type Placement, withoutRebuild, withRebuildFinished } from '../../rules/boards/placement.ts';
import type { Tally } from '../../rules/periods/tally.ts';
import { afterThisRequest, CACHES_EXPIRE_MS } from '../../rules/timing.ts';
import {
  BOARD_DELETED,
  BOARD_JOB_RETRIES,
  boardJobState,
  boardJobSubject,
  countRows,
  nextStepAt,
  reportBoardJob,
  rowsInValkey,
} from './board-job.ts';
import { advanceLoad } from './ensure-loaded.ts';
import { retireJob } from './retire.ts';
import { addUp, sample } from './sample.ts';
import type { RecoveryStores } from './stores.ts';
import { walkTallies } from './walk.ts';

const SAMPLED_BUCKETS = 64;
/** A comparison repairs what it finds. If this many in a row find differences, their cause is not a temporary one. */
const MAX_COMPARISONS = 3;

const rebuildState = boardJobState.extend({
  /** `order` waits for every function to see the request, `fill` loads, and `announce` waits for them to see the switch. */
  stage: z.enum(['order', 'count', 'fill', 'compare', 'announce']).default('order'),
  comparisons: z.int().default(0),
  /** The rows of the tallies that are loaded. `done` also includes those of the tally that is being loaded. */
  finishedRows: z.int().default(0),
});
type State = z.infer<typeof rebuildState>;
type Subject = z.infer<typeof boardJobSubject>;

/**
 * Loads a new generation of a board's rankings while the materializer writes to both, compares it with the table, and
 * then switches reads over with one write to the board.
 */
export const rebuildJob = defineJob({
  type: 'rebuild',
  side: 'vpc',
  subject: boardJobSubject,
  state: rebuildState,
  keyOf: ({ jobId }) => jobId,
  idOf: ({ jobId }) => jobId,
  retries: BOARD_JOB_RETRIES,
  report: reportBoardJob,
  giveUp: (stores: RecoveryStores, { subject }) => endRebuild(stores, subject, withoutRebuild),
  step: (stores: RecoveryStores, { subject, state }, deadline) => rebuild(stores, subject, state, deadline),
});

async function endRebuild(stores: RecoveryStores, subject: Subject, change: (board: Board, now: number) => Board) {
  await stores.jobs.schedule(retireJob, subject.board, { at: afterThisRequest() });
  await stores.catalog.update(subject.board, (board) =>
    board.rebuild?.jobId === subject.jobId ? change(board, Date.now()) : board,
  );
}

async function rebuild(
  stores: RecoveryStores,
  subject: Subject,
  job: State,
  deadline: number,
): Promise<StepResult<State>> {
  const board = await stores.catalog.readIncarnation(subject.board);
  if (!board) return abandoned(BOARD_DELETED);
  const afterCaches = () => Date.now() + CACHES_EXPIRE_MS;
  if (board.rebuild?.jobId !== subject.jobId) {
    const hasSwitched = board.placement.generation === generationOf(subject.jobId);
    if (!hasSwitched) return abandoned('A later change of the board took its place.');
    // The job is done once every function reads the new generation.
    return job.stage === 'announce' ? done() : goOn({ ...job, stage: 'announce' }, afterCaches());
  }
  // A materializer that has not seen the request writes only to the old generation. It can have only changes that were
  // made before this wait ends, and the load reads those from the table.
  if (job.stage === 'order') return goOn({ ...job, stage: 'count' }, afterCaches());
  if (job.stage === 'count') {
    const counted = await countRows(stores, board, job, deadline);
    return goOn({ ...job, ...counted, stage: counted.walk ? 'count' : 'fill' });
  }

  const next = await loadAndCompare(stores, { board, to: board.rebuild.to, job }, deadline);
  if (next.walk) return goOn(next, nextStepAt(deadline));
  if (job.stage === 'fill') return goOn({ ...next, stage: 'compare' });
  if (next.mismatches > 0) {
    const comparisons = job.comparisons + 1;
    if (comparisons < MAX_COMPARISONS)
      return goOn({ ...next, comparisons, checked: 0, mismatches: 0 }, nextStepAt(deadline));
    await endRebuild(stores, subject, withoutRebuild);
    return abandoned('The new generation kept differing from the table, so reads stay on the old one.', next);
  }
  await endRebuild(stores, subject, withRebuildFinished);
  return goOn({ ...next, stage: 'announce' }, afterCaches());
}

/**
 * Loads each tally into the new generation, and in the stage `compare` also samples it. That stage loads too, because a
 * period may have begun since the first pass, or Valkey may have lost a node.
 */
async function loadAndCompare(
  stores: RecoveryStores,
  work: { board: Board; to: Placement; job: State },
  deadline: number,
) {
  const { board, to } = work;
  const job = { ...work.job };
  job.walk = await walkTallies(stores, { board, walk: job.walk, deadline }, async (tally) => {
    if (!(await needsRebuilding(stores, viewOf(board, tally), tally))) return true;
    const view = inGeneration(viewOf(board, tally), to);
    const { complete, rows } = await advanceLoad(stores, view, deadline);
    if (job.stage === 'fill') {
      job.done = job.finishedRows + rows;
      if (complete) job.finishedRows = job.done;
    }
    if (!complete || job.stage === 'fill') return complete;
    const survey = await stores.views.survey(view, {});
    if (!survey) return false;
    const damage = { checked: 0, mismatches: Number(survey.isSuspect ?? 0) };
    Object.assign(job, addUp(job, damage, await sample(stores, view, survey.total, SAMPLED_BUCKETS)));
    return true;
  });
  return job;
}

/** A sealed result that is not in Valkey is left out. Its next read loads it into the new generation. */
async function needsRebuilding(stores: RecoveryStores, old: View, { seal }: Tally): Promise<boolean> {
  return !seal || (await rowsInValkey(stores, old)) !== undefined;
}
