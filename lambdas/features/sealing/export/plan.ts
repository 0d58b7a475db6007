import { z } from 'zod';
import { defineRecord, parseDocument, toDocument } from '../../../platform/records/record.ts';
import { id } from '../../../rules/fields/request-fields.ts';
import { storedSeal, storedTallyRef } from '../../../rules/periods/tally.ts';
import { type Archive, PLAN_FILE, type WorkFiles } from '../../../stores/archive.ts';
import type { Catalog } from '../../../stores/catalog/catalog.ts';
import { MAX_RANGES } from './limits.ts';
import { keyIn } from './lines.ts';
import type { TableReadStores } from './read-table.ts';

/** With fewer rows of the sample for each range, the ranges would differ too much in size. */
const SAMPLE_ROWS_PER_RANGE = 8;

export const unreadBuckets = z.array(z.object({ bucket: z.int(), after: z.string().optional() }));

/** What all slices of an export share. It is a work file and not a checkpoint, because sort keys contain player ids. */
const plan = z.object({
  ties: storedSeal.shape.ties,
  /** Where the slices go on reading, after the rows that served as the sample. */
  unread: unreadBuckets,
  /** The sort key at which each range begins, in hex. The first is empty. */
  rangeStarts: z.array(z.string()),
  /** At first this is only the run of the sample. The slices' runs are added once all rows are sorted. */
  runs: z.array(z.string()),
  /** Empty until all rows are sorted. */
  rowsAboveRanges: z.array(z.int()),
  /** For dense ranks, once they are counted: the number of distinct scores above the rows of each merge slice. */
  scoresAboveSlices: z.array(z.int()).optional(),
});
export type Plan = z.infer<typeof plan>;
export const planRecord = defineRecord({ name: "export's plan", version: 1, schema: plan });

export const writePlan = (files: WorkFiles, data: Plan) =>
  files.put(PLAN_FILE, JSON.stringify(toDocument(planRecord, data)));

export const readPlan = async (files: WorkFiles) => parseDocument(planRecord, await files.get(PLAN_FILE));

/** Entries are stored by a hash of their player, so those that were read first are a fair sample of the whole tally. */
export function chooseRangeStarts(sortedSample: string[]): string[] {
  const stride = Math.max(SAMPLE_ROWS_PER_RANGE, Math.ceil(sortedSample.length / MAX_RANGES));
  return ['', ...sortedSample.filter((_, i) => i > 0 && i % stride === 0).map(keyIn)];
}

export const exportRef = storedTallyRef.extend({ exportId: id });
export const sliceSubject = exportRef.extend({ slice: z.int(), slices: z.int() });
export type SliceSubject = z.infer<typeof sliceSubject>;

export interface SliceStores extends TableReadStores {
  catalog: Catalog;
  archive: Archive;
}

/** Returns what a slice works with, or undefined if its export has been given up or its board deleted. */
export async function openExport({ catalog, archive }: SliceStores, subject: SliceSubject) {
  const files = archive.workFilesOf(subject, subject.exportId);
  const [board, isWanted] = await Promise.all([catalog.readIncarnation(subject), files.hasPlan()]);
  if (!board || !isWanted) return undefined;
  const plan = await readPlan(files);
  return { board, files, plan, settings: { columns: board.columns, ties: plan.ties } };
}
