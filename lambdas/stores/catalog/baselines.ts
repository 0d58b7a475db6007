import { z } from 'zod';
import type { Table } from '../../platform/dynamodb/table.ts';
import { createReadCache } from '../../platform/read-cache.ts';
import { defineRecord } from '../../platform/records/record.ts';
import { type Board, type BoardRef, boardName } from '../../rules/boards/board.ts';
import {
  addToSample,
  type Baseline,
  baselineOf,
  MIN_SAMPLE,
  SAMPLE_SIZE,
  type Sample,
} from '../../rules/boards/outliers.ts';
import type { Column } from '../../rules/scores/score.ts';
import { CATALOG_CACHE_MS } from '../../rules/timing.ts';
import { createItemCache } from './item-cache.ts';

/**
 * The commit function of every Kinesis shard writes to the same item. To limit those writes, a full sample takes in
 * only a few events, at most this often.
 */
const REFRESH_MS = 5000;
const EVENTS_PER_REFRESH = 16;

const storedSample = z.object({ sample: z.array(z.tuple([z.string(), z.number()])), refreshedAt: z.number() });
type StoredSample = z.infer<typeof storedSample>;
export const sampleRecord = defineRecord({ name: 'outlier sample', version: 1, schema: storedSample });

const keyOf = (board: BoardRef) => ({ pk: `baseline#${boardName(board)}`, sk: 'sample' });
const isFullAndFresh = (stored?: StoredSample) =>
  stored?.sample.length === SAMPLE_SIZE && Date.now() < stored.refreshedAt + REFRESH_MS;

/**
 * Stores a sample of recent scores for each board that has an outlier guard. From the sample comes the baseline,
 * against which the guard compares a new score.
 */
export function createBaselines(table: Table) {
  const samples = table.of(sampleRecord);
  const cache = createItemCache(table, sampleRecord, {
    max: 1000,
    convert: (stored): { sample: Sample; baseline?: Baseline } => ({ sample: stored?.sample ?? [] }),
    isMissing: ({ sample }) => sample.length < MIN_SAMPLE,
  });
  const cachedSample = createReadCache<StoredSample | undefined>({ ttlMs: CATALOG_CACHE_MS, max: 1000 });
  const read = (board: BoardRef) => samples.read(keyOf(board));

  return {
    /**
     * Returns the board's baseline. While the stored sample is too small for one, the scores of the current request are
     * added to it.
     */
    async of(board: Board, inRequest: Sample): Promise<Baseline | undefined> {
      const column = board.columns[0] as Column;
      const cached = await cache.find(keyOf(board), { acceptsAbsence: 'with copies' });
      cached.baseline ??= baselineOf(cached.sample, column);
      return cached.baseline ?? baselineOf(addToSample(cached.sample, inRequest), column);
    },

    async add(board: BoardRef, scores: Sample): Promise<void> {
      if (isFullAndFresh(await cachedSample(boardName(board), () => read(board)))) return;
      await samples.update(keyOf(board), (stored) => {
        const { sample = [] } = stored ?? {};
        const taken = sample.length < SAMPLE_SIZE ? scores : scores.slice(-EVENTS_PER_REFRESH);
        return isFullAndFresh(stored)
          ? undefined
          : { data: { sample: addToSample(sample, taken), refreshedAt: Date.now() } };
      });
    },

    remove: (board: BoardRef) => table.delete(keyOf(board)),
  };
}
export type Baselines = ReturnType<typeof createBaselines>;
