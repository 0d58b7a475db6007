import { z } from 'zod';
import type { JobReply } from '../../contract/schemas/jobs.ts';
import type { Table } from '../../platform/dynamodb/table.ts';
import type { Jobs } from '../../platform/jobs/jobs.ts';
import { defineRecord } from '../../platform/records/record.ts';
import type { BoardRef } from '../../rules/boards/board.ts';
import { millis } from '../../rules/fields/time.ts';
import { REQUEST_TIMEOUT_MS } from '../../rules/timing.ts';
import type { BulkJobRef } from './work-lists.ts';

/** How many bulk actions a game may have unfinished. Dry runs do not count. */
export const MAX_UNFINISHED = 500;

const unfinishedAction = z.object({ jobId: z.string(), at: millis, boards: z.array(z.string()).optional() });
type UnfinishedAction = z.infer<typeof unfinishedAction>;
export const unfinishedRecord = defineRecord({ name: 'unfinished bulk action', version: 1, schema: unfinishedAction });

const partitionOf = (gameId: string) => `bulk-actions#${gameId}`;
const keyOf = ({ gameId, jobId }: BulkJobRef) => ({ pk: partitionOf(gameId), sk: jobId });

const isChangingEntries = (job: JobReply | undefined) =>
  job?.status === 'running' && (job.bulk?.stage === 'changing' || job.bulk?.stage === 'recomputing');

/** Lists the bulk actions that may still change events. The job's own report says how far each has come. */
export function createUnfinishedActions(table: Table, { reports }: Jobs) {
  const actions = table.of(unfinishedRecord);

  const remove = async (job: BulkJobRef) => void (await actions.delete(keyOf(job)));

  /** Requests that come at the same moment can exceed the limit a little, so this lists twice as many. */
  const list = async (gameId: string) =>
    (await actions.query({ pk: partitionOf(gameId), limit: 2 * MAX_UNFINISHED })).items.map(({ data }) => data);

  return {
    list,
    remove,

    /** Call this before the job is scheduled, so that no job is missing from the list. */
    async add(gameId: string, data: UnfinishedAction): Promise<void> {
      await actions.put({ ...keyOf({ gameId, jobId: data.jobId }), data });
    },

    /**
     * Returns whether a bulk action that was requested by `time` may still change events. It removes from the list those
     * whose job was dismissed, or was never scheduled because the request failed.
     */
    async existBy(job: BulkJobRef, time: number): Promise<boolean> {
      const { gameId } = job;
      for (const { jobId, at } of await list(gameId)) {
        if (jobId === job.jobId || at > time) continue;
        const report = await reports.get(gameId, jobId);
        if (report ? report.status === 'running' || report.isDeadLetter : Date.now() < at + REQUEST_TIMEOUT_MS)
          return true;
        await remove({ gameId, jobId });
      }
      return false;
    },

    /** Returns whether a bulk action that was requested by `time` is in the middle of changing a board's entries. */
    async areChanging({ gameId, board }: BoardRef, time: number): Promise<boolean> {
      for (const { jobId, at, boards } of await list(gameId)) {
        const isConcerned = at <= time && (boards?.includes(board) ?? true);
        if (isConcerned && isChangingEntries(await reports.get(gameId, jobId))) return true;
      }
      return false;
    },

    /** Returns true if none are left. */
    deleteSome: (gameId: string) => table.deleteSome({ pk: partitionOf(gameId) }),
  };
}
