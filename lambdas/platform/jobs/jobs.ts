import { crc32 } from 'node:zlib';
import pMap from 'p-map';
import { CLOCK_SKEW_MS } from '../../rules/timing.ts';
import type { Table } from '../dynamodb/table.ts';
import { GAME_SHARE, type JobDefinition, type JobSubject, type Share, SIDES, type Side } from './definition.ts';
import { createJobRecords, type JobAddress } from './job-records.ts';
import { createLanes } from './lanes.ts';
import { createJobReports, newJobId, showJob } from './reports.ts';
import { afterRequest, type StoredJob } from './transitions.ts';

/** How long a slice's result, or the dead letter of a job that leaves no report, is kept. */
const KEPT_WITHOUT_REPORT_MS = 14 * 86_400_000;

const CONCURRENT_LANES = 16;

type Definition<Subject extends JobSubject, State> = Omit<JobDefinition<Subject, State, never>, 'step' | 'giveUp'>;

export interface SliceStatus<State> {
  status: 'running' | 'done' | 'failed';
  /** The slice's last checkpoint, or its result once it is done. */
  state: State;
  /** Why the slice failed. A running slice has it too, while its last step is being retried. */
  error?: string;
}

const runsOnce = (definition: { runsOnce?: true; idOf?: unknown }) => Boolean(definition.runsOnce ?? definition.idOf);

const laneName = (side: Side, gameId: string, share: Share, number: number) =>
  `${side}#${gameId}#${share.name}#${number}`;

function addressOf<Subject extends JobSubject>(definition: Definition<Subject, unknown>, subject: Subject): JobAddress {
  const { type, side } = definition;
  const { gameId, slice } = subject;
  const share = definition.shareOf?.(subject) ?? GAME_SHARE;
  const key = definition.keyOf(subject);
  // Slices take consecutive lanes, so that no two of them wait for one worker while there are lanes to spare.
  const number = (crc32(key) + (slice ?? 0)) % share.lanes;
  const lane = { name: laneName(side, gameId, share, number), side, gameId, jobsAtOnce: share.jobsAtOnce };
  return { lane, type, key: slice === undefined ? key : `${key}#${slice}` };
}

function newJob<Subject extends JobSubject, State>(
  definition: Definition<Subject, State>,
  subject: Subject,
  { at, state }: { at: number; state?: State },
): StoredJob {
  const id = definition.idOf?.(subject) ?? newJobId();
  return {
    ...addressOf(definition, subject),
    id,
    version: definition.version ?? 1,
    subject,
    state,
    dueAt: at,
    requests: state === undefined && !runsOnce(definition) ? [at] : [],
    requestCount: 0,
    stepCount: 0,
    progress: definition.report?.({ id, subject, state: definition.state.parse(state ?? {}) }) ?? {},
    createdAt: Date.now(),
    keptForMs: (definition.leaves ?? 'report') === 'report' ? undefined : KEPT_WITHOUT_REPORT_MS,
  };
}

/**
 * Background work. Scheduling a job only writes to the jobs table, so any function can do it, inside the VPC too. The
 * table's stream then has a worker started. docs/internals/jobs.md describes the whole way.
 */
export function createJobs(table: Table, catalog: Table) {
  const records = createJobRecords(table);
  const lanes = createLanes(table);
  const reports = createJobReports(catalog, records);

  /** The lane is woken even if the job has not changed, because an earlier attempt may have crashed in between. */
  async function save(address: JobAddress, change: (stored?: StoredJob) => StoredJob | undefined) {
    const job = await records.update(address, change);
    if (job?.dueAt !== undefined) await lanes.wake(job.lane, job.dueAt);
    return job;
  }

  return {
    records,
    lanes,
    reports,

    /**
     * Makes sure that a complete run of the job begins at `at` or later. Repeats are merged. `state`
     * starts a new job from a checkpoint.
     *
     * Schedule a job before the change that calls for it, for a time when that change has been made or has failed.
     * Then no crash can lose it. Many callers that name the same future time cost only one write.
     */
    async schedule<Subject extends JobSubject, State>(
      definition: Definition<Subject, State>,
      given: NoInfer<Subject>,
      options: { at?: number; state?: NoInfer<State> } = {},
    ): Promise<void> {
      const subject = definition.subject.parse(given);
      const at = Math.max(Math.round(options.at ?? 0), Date.now());
      const created = newJob(definition, subject, { ...options, at });
      await save(created, (stored) => {
        if (!stored) return created;
        if (runsOnce(definition)) return (stored.dueAt ?? 0) > at ? { ...stored, dueAt: at } : undefined;
        const isCovered = !stored.ended && stored.requests.includes(at) && at > Date.now() + CLOCK_SKEW_MS;
        return isCovered ? undefined : afterRequest({ ...stored, subject }, at);
      });
      if (definition.idOf) {
        const { board, boards, bulk, total = 0 } = created.progress;
        await reports.announce(subject.gameId, { id: created.id, type: created.type, board, boards, bulk, total });
      }
    },

    /** Returns the stored subject of the job that has the same key as `like`, or undefined if there is no such job. */
    async subjectOf<Subject extends JobSubject, State>(definition: Definition<Subject, State>, like: NoInfer<Subject>) {
      const job = await records.read(addressOf(definition, like));
      return job && definition.subject.parse(job.subject);
    },

    /**
     * Starts those of a parent job's slices that do not exist yet, and returns how far each has come. The subjects must
     * name the parent's run, because a slice that is done is never started again.
     */
    follow<Subject extends JobSubject, State>(definition: Definition<Subject, State>, subjects: NoInfer<Subject>[]) {
      const statusOf = async (given: Subject): Promise<SliceStatus<State>> => {
        const created = newJob(definition, definition.subject.parse(given), { at: Date.now() });
        const job = (await save(created, (stored) => (stored ? undefined : created))) as StoredJob;
        const state = definition.state.parse(job.state ?? {});
        if (!job.ended) return { status: 'running', state, error: job.failures?.error };
        return job.ended === 'done'
          ? { status: 'done', state }
          : { status: 'failed', state, error: job.failures?.error };
      };
      return Promise.all(subjects.map(statusOf));
    },

    /**
     * Returns whether a job has a record, which it does while it waits, runs or is a dead letter. If it has, this also
     * wakes its lane. A write that timed out can still store a job later, and no worker would then know of that job.
     */
    async wakeIfExists<Subject extends JobSubject, State>(
      definition: Definition<Subject, State>,
      subject: NoInfer<Subject>,
    ) {
      return (await save(addressOf(definition, subject), () => undefined)) !== undefined;
    },

    /** Deletes jobs, such as the slices of a parent that has its results. A step that is running still ends. */
    async cancel<Subject extends JobSubject, State>(
      definition: Definition<Subject, State>,
      subjects: NoInfer<Subject>[],
    ) {
      const remove = (subject: Subject) =>
        records.update(addressOf(definition, subject), (stored) => stored && 'delete');
      await Promise.all(subjects.map(remove));
    },

    /** Deletes a job of any type. Its lane is woken, so that a worker deletes that too if it has no other job. */
    async remove(job: StoredJob): Promise<void> {
      await records.update(job, (stored) => stored && 'delete');
      await lanes.wake(job.lane, Date.now());
    },

    /** Deletes a page of each of a game's lanes, where the results of slices are unlisted. Returns true if all are empty. */
    async emptyLanesOf(gameId: string, shares: Share[]): Promise<boolean> {
      const names = SIDES.flatMap((side) =>
        shares.flatMap((share) => Array.from({ length: share.lanes }, (_, i) => laneName(side, gameId, share, i))),
      );
      return !(await pMap(names, (pk) => table.deleteSome({ pk }), { concurrency: CONCURRENT_LANES })).includes(false);
    },

    /** Has a dead letter go on from its checkpoint, with a new allowance of retries. */
    retry: (job: StoredJob) =>
      save(job, (stored) =>
        stored?.ended === 'dead-letter'
          ? { ...stored, ended: undefined, failures: undefined, dueAt: Date.now() }
          : undefined,
      ),

    /** Gives a dead letter up for good. Only its report stays. */
    async dismiss(job: StoredJob): Promise<void> {
      await reports.save(job.lane.gameId, showJob({ ...job, ended: 'abandoned' }));
      await records.update(job, (stored) => (stored?.ended === 'dead-letter' ? 'delete' : undefined));
    },
  };
}
export type Jobs = ReturnType<typeof createJobs>;
