import { randomBytes } from 'node:crypto';
import { type JobReply, jobReply } from '../../contract/schemas/jobs.ts';
import { formatTime } from '../../rules/fields/time.ts';
import { sortableTime } from '../dynamodb/schema.ts';
import type { Table } from '../dynamodb/table.ts';
import type { PageRequest, PageResult } from '../paging.ts';
import { defineRecord } from '../records/record.ts';
import type { JobRecords } from './job-records.ts';
import type { StoredJob } from './transitions.ts';

const KEPT_MS = 90 * 86_400_000;
const LAST_TIME = 1e14;

export const reportRecord = defineRecord({ name: 'job report', version: 1, schema: jobReply });

/** The id of a later job sorts ahead of an earlier one's. */
export const newJobId = () => `${sortableTime(LAST_TIME - Date.now())}-${randomBytes(6).toString('hex')}`;

export function showJob(job: StoredJob): JobReply {
  const { id, type, ended, failures, throttles, dueAt } = job;
  const { board, boards, bulk, done = 0, total = 0, result } = job.progress;
  const about = {
    id,
    type,
    board,
    boards,
    bulk,
    done: Math.min(done, total),
    total,
    createdAt: formatTime(job.createdAt),
  };
  if (ended === 'done') return { ...about, status: 'done', done: total, result: result ?? {} };
  if (ended) {
    const isDeadLetter = ended === 'dead-letter' || undefined;
    return { ...about, status: 'failed', result: { ...result, error: failures?.error }, isDeadLetter };
  }
  const lastError = throttles ? 'DynamoDB is throttling, so the job has slowed down.' : failures?.error;
  const isAhead = dueAt !== undefined && dueAt > Date.now();
  return {
    ...about,
    status: isAhead && job.state === undefined && !lastError ? 'scheduled' : 'running',
    result: null,
    nextStepAt: isAhead ? formatTime(dueAt) : undefined,
    lastError,
  };
}

/**
 * What callers are told about jobs. A job that is under way is shown from its record. A report is stored when a job ends,
 * and also when its id is first handed to a caller. The caller then follows it as running until it has ended.
 */
export function createJobReports(catalog: Table, records: JobRecords) {
  const reports = catalog.of(reportRecord);
  const partitionOf = (gameId: string) => `reports#${gameId}`;

  function combine(report: JobReply | undefined, job: StoredJob | undefined): JobReply | undefined {
    if (!job || (report && report.status !== 'running')) return report;
    const shown = showJob(job);
    if (!report) return shown;
    return { ...shown, createdAt: report.createdAt, status: shown.status === 'scheduled' ? 'running' : shown.status };
  }

  /** A report that says how its job ended stays as it is. */
  async function save(gameId: string, report: JobReply): Promise<void> {
    await reports.update({ pk: partitionOf(gameId), sk: report.id }, (stored) => {
      if (stored && (stored.status !== 'running' || report.status === 'running')) return undefined;
      return { data: { ...report, createdAt: stored?.createdAt ?? report.createdAt }, expiresAt: Date.now() + KEPT_MS };
    });
  }

  return {
    save,

    /** Shows a job as running, even if its record is yet to be created. */
    announce: (
      gameId: string,
      job: Pick<JobReply, 'id' | 'type'> & Partial<Pick<JobReply, 'board' | 'boards' | 'bulk' | 'total'>>,
    ) =>
      save(gameId, { done: 0, total: 0, ...job, status: 'running', result: null, createdAt: formatTime(Date.now()) }),

    /** The record is read first, because a job stores its last report before its record is deleted. */
    async get(gameId: string, id: string): Promise<JobReply | undefined> {
      const job = await records.findById(gameId, id);
      return combine(await reports.read({ pk: partitionOf(gameId), sk: id }), job);
    },

    /** Deletes a page of a game's reports. Returns true if none are left. */
    deleteSome: (gameId: string) => catalog.deleteSome({ pk: partitionOf(gameId) }),

    /** Newest first. */
    async list(gameId: string, pageRequest: PageRequest): Promise<PageResult<JobReply>> {
      const live = await records.list(gameId, pageRequest);
      const stored = await reports.listPartition({ pk: partitionOf(gameId), ...pageRequest });
      // Past the end of either page, jobs could be missing.
      const [next] = [live.next, stored.next].filter((each) => each !== undefined).sort();
      const jobOf = new Map(live.items.map(({ position, value }) => [position, value]));
      const reportOf = new Map(stored.items.map(({ position, value }) => [position, value]));
      const ids = [...new Set([...jobOf.keys(), ...reportOf.keys()])].filter((id) => !next || id <= next).sort();
      const items = ids.map((id) => ({ position: id, value: combine(reportOf.get(id), jobOf.get(id)) as JobReply }));
      return { items, next };
    },
  };
}
