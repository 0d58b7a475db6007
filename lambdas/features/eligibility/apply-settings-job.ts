// After a change of a setting that is applied to each entry, such as `minEvents`, these jobs go through the entries of
// the board's open tallies.

import { z } from 'zod';
import { abandoned, defineJob, done, goOn, type Job, type StepResult } from '../../platform/jobs/definition.ts';
import type { Jobs } from '../../platform/jobs/jobs.ts';
import { newJobId } from '../../platform/jobs/reports.ts';
import type { LagMeter } from '../../ranking/meters/lag.ts';
import { type Board, boardName } from '../../rules/boards/board.ts';
import { millis } from '../../rules/fields/time.ts';
import { storedBoardRef } from '../../rules/periods/tally.ts';
import { isPart } from '../../rules/periods/tally-kind.ts';
import { afterThisRequest, CACHES_EXPIRE_MS, COMMIT_WRITES_END_MS } from '../../rules/timing.ts';
import { nextCheck, nextCheckUnlessDrained } from '../jobs/drained.ts';
import { BOARD_DELETED, boardJobSubject, nextStepAt } from '../recovery/board-job.ts';
import { walkPosition, walkTallies } from '../recovery/walk.ts';
import { type UpdateStores, updateProgress, updateTally } from './update-tally.ts';

type Stores = UpdateStores & { lagMeter: LagMeter };

const passState = z.object({
  walk: walkPosition.optional(),
  /** The tally that is being updated. */
  current: z.object({ tally: z.string(), progress: updateProgress }).optional(),
  /** How many entries the finished tallies have. */
  checked: z.int().default(0),
});
type Pass = z.infer<typeof passState>;

/** Goes through the board's open tallies until the deadline. `walk` is undefined in the result once all are done. */
async function continuePass(stores: Stores, board: Board, pass: Pass, deadline: number): Promise<Pass> {
  let { current, checked } = pass;
  const walk = await walkTallies(stores, { board, walk: pass.walk, deadline }, async ({ tally, closedAt }) => {
    // A closed tally keeps the settings that it closed with, and its seal applies those.
    if (closedAt) return true;
    // `best` and `required` are about the total, so only the settings that count events can change a part.
    if (isPart(tally) && !board.countsEvents) return true;
    const checkpoint = current?.tally === tally ? current.progress : undefined;
    const { progress, isFinished } = await updateTally(stores, { board, tally, deadline }, checkpoint);
    current = isFinished ? undefined : { tally, progress };
    if (isFinished) checked += progress.checked;
    return isFinished;
  });
  return { walk, current, checked };
}

const applyState = passState.extend({
  stage: z.enum(['wait-for-writers', 'update', 'wait-for-readers']).default('wait-for-writers'),
  /** The time that the stream must be drained up to, in a stage that waits. */
  since: millis.optional(),
});
type ApplyJob = Job<z.infer<typeof boardJobSubject>, z.infer<typeof applyState>>;

/** The job whose id a change of such a setting returns. */
export const applySettingsJob = defineJob({
  type: 'apply-settings',
  side: 'vpc',
  subject: boardJobSubject,
  state: applyState,
  keyOf: ({ jobId }) => jobId,
  idOf: ({ jobId }) => jobId,
  step: applySettings,

  report({ subject, state }) {
    const checked = state.checked + (state.current?.progress.checked ?? 0);
    return { board: subject.board.board, done: checked, total: checked, result: { checked } };
  },
});

async function applySettings(stores: Stores, job: ApplyJob, deadline: number): Promise<StepResult<ApplyJob['state']>> {
  const { subject } = job;
  let { state } = job;
  const board = await stores.catalog.readIncarnation(subject.board);
  if (!board) return abandoned(BOARD_DELETED, state);
  // Either the request failed before it stored the change, or the job of a later change has done this one's work.
  if (!board.settingsJobId) return done(state);
  // After this time every function has the new settings, and the rows that reads have cached are gone.
  const { since = Date.now() + CACHES_EXPIRE_MS } = state;
  if (board.settingsJobId !== subject.jobId) {
    const isReplaced = await stores.jobs.wakeIfExists(applySettingsJob, { ...subject, jobId: board.settingsJobId });
    if (!isReplaced) return abandoned('The job of a later change was to do this work, and was dismissed.', state);
    return goOn({ ...state, since }, nextCheck(since));
  }

  if (state.stage !== 'update') {
    // A board's reply has room for one job's id, so this job also stands for a rebuild that is under way.
    const isRebuilding = state.stage === 'wait-for-readers' && board.rebuild !== undefined;
    const checkAgainAt = isRebuilding ? nextCheck(since) : await nextCheckUnlessDrained(stores, since);
    if (checkAgainAt) return goOn({ ...state, since }, checkAgainAt);
    if (state.stage === 'wait-for-readers') return finish(stores, board, job);
    await stores.jobs.schedule(recheckSettingsJob, board, { at: since + COMMIT_WRITES_END_MS });
    state = { ...state, stage: 'update' };
  }

  const pass = await continuePass(stores, board, state, deadline);
  return pass.walk
    ? goOn({ ...pass, stage: 'update' }, nextStepAt(deadline))
    : goOn({ ...pass, stage: 'wait-for-readers' });
}

async function finish({ catalog }: Stores, board: Board, { subject, state }: ApplyJob) {
  await catalog.update(board, (stored) =>
    stored.settingsJobId === subject.jobId ? { ...stored, settingsJobId: undefined } : stored,
  );
  return done(state);
}

/**
 * A function that had stalled can write an entry under the old settings after the first job has passed it. So this job
 * goes through the entries once more, when no such write can arrive any longer. It normally changes nothing.
 */
export const recheckSettingsJob = defineJob({
  type: 'recheck-settings',
  side: 'vpc',
  subject: storedBoardRef,
  state: passState,
  keyOf: boardName,
  leaves: 'nothing',
  report: ({ subject }) => ({ board: subject.board }),

  async step(stores: Stores, { subject, state }, deadline) {
    const board = await stores.catalog.readIncarnation(subject);
    // The job of a later change is followed by a recheck of its own.
    if (!board || board.settingsJobId) return done();
    const pass = await continuePass(stores, board, state, deadline);
    return pass.walk ? goOn(pass, nextStepAt(deadline)) : done();
  },
});

/**
 * Starts the job in two steps, if an update needs it. `add` puts the job on a board that is about to be stored, and
 * schedules it for later, in case the request crashes. Call `start` once the board is stored, to have it run at once.
 */
export function createApplySettingsRequest({ jobs }: { jobs: Jobs }) {
  const jobId = newJobId();

  return {
    async add(from: Board, board: Board): Promise<Board> {
      if (board.entrySettingsChangedAt === from.entrySettingsChangedAt) return board;
      await jobs.schedule(applySettingsJob, { gameId: board.gameId, jobId, board }, { at: afterThisRequest() });
      return { ...board, settingsJobId: jobId };
    },

    async start(board: Board): Promise<void> {
      if (board.settingsJobId === jobId) await jobs.schedule(applySettingsJob, { gameId: board.gameId, jobId, board });
    },
  };
}
