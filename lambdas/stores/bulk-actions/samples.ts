import { hash } from 'node:crypto';
import { z } from 'zod';
import { sortableTime } from '../../platform/dynamodb/schema.ts';
import type { Table } from '../../platform/dynamodb/table.ts';
import { defineRecord } from '../../platform/records/record.ts';
import { type BoardRef, boardName } from '../../rules/boards/board.ts';
import { storedBoardRef } from '../../rules/periods/tally.ts';
import type { PlayerKey } from '../catalog/secrets.ts';
import type { RowKey } from '../scores/ledger.ts';
import { type BulkJobRef, KEPT_MS } from './work-lists.ts';

const DELETED_PER_PAGE = 500;

export const sampleRecord = defineRecord({
  name: 'sampled event',
  version: 1,
  schema: storedBoardRef.extend({ playerHash: z.string(), eventId: z.string() }),
});

const partitionOf = ({ gameId, jobId }: BulkJobRef) => `bulk-sample#${gameId}#${jobId}`;
const ofPlayer = ({ gameId, playerHash }: PlayerKey) => `bulk-samples#${gameId}#${playerHash}`;
const ofBoard = (board: BoardRef) => `bulk-samples#${boardName(board)}`;

/**
 * Stores which events a bulk action shows as its sample. Games often build an event's id from its player's, so each is an
 * item that an erasure and a purge can find, and not a field of the job's report.
 */
export function createSamples(table: Table) {
  const samples = table.of(sampleRecord);

  /** Returns true if none are left. */
  async function deleteSomeIn(list: string, index: 'byGame' | 'byBoard', to?: string): Promise<boolean> {
    const keys = await table.keysIn(list, { index, to, limit: DELETED_PER_PAGE });
    await table.deleteMany(keys);
    return keys.length <= DELETED_PER_PAGE;
  }

  return {
    /** `since` is the event's earliest time, by which an erasure judges it. */
    add(job: BulkJobRef, rows: (RowKey & { since: number })[]): Promise<void> {
      const itemOf = ({ since, ...data }: (typeof rows)[number]) => {
        const sk = hash('sha256', `${data.playerHash}#${boardName(data)}#${data.eventId}`, 'base64url').slice(0, 22);
        const position = `${sortableTime(since)}#${job.jobId}#${sk}`;
        const listedIn = { byGame: { list: ofPlayer(data), position }, byBoard: { list: ofBoard(data), position } };
        return { pk: partitionOf(job), sk, data, listedIn, expiresAt: Date.now() + KEPT_MS };
      };
      return samples.putMany(rows.map(itemOf));
    },

    list: async (job: BulkJobRef, limit: number): Promise<RowKey[]> =>
      (await samples.query({ pk: partitionOf(job), limit })).items.map(({ data }) => data),

    /** Events from after the erasure stay. */
    deleteSomeErased: (player: PlayerKey, erasedAt = 0) =>
      deleteSomeIn(ofPlayer(player), 'byGame', `${sortableTime(erasedAt)}$`),

    deleteSomeOfBoard: (board: BoardRef) => deleteSomeIn(ofBoard(board), 'byBoard'),
  };
}
