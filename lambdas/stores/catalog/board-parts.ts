import DataLoader from 'dataloader';
import { z } from 'zod';
import type { Table } from '../../platform/dynamodb/table.ts';
import { MemoryCache } from '../../platform/memory-cache.ts';
import { defineRecord } from '../../platform/records/record.ts';
import { type BoardRef, boardName } from '../../rules/boards/board.ts';
import { MAX_PARTS } from '../../rules/parts/setting.ts';
import { partKeyOf } from '../../rules/parts/short-id.ts';
import { createItemCache } from './item-cache.ts';

const MAX_CACHED_BOARDS = 200;

export const boardPartsRecord = defineRecord({
  name: "list of a board's parts",
  version: 1,
  schema: z.object({ keys: z.array(z.string()) }),
});

const keyOf = (board: BoardRef) => ({ pk: `board-parts#${boardName(board)}`, sk: 'keys' });

/**
 * Keeps each board to MAX_PARTS. A part never leaves the list, and a full list never changes. So the answer for a part
 * is the same whenever it is asked, which lets it be cached, and lets a replay reach the same verdict.
 */
export function createBoardParts(table: Table) {
  const lists = table.of(boardPartsRecord);
  const cache = createItemCache(table, boardPartsRecord, {
    max: MAX_CACHED_BOARDS,
    convert: (list) => list && new Set(list.keys),
  });
  const admitters = new MemoryCache<string, (key: string) => boolean | Promise<boolean>>({ max: MAX_CACHED_BOARDS });

  /** Makes one write at a time, for all the parts that came meanwhile, so that an instance never collides with itself. */
  function createAdmitter(board: BoardRef) {
    let known = new Set<string>();
    let lastWrite: Promise<unknown> = Promise.resolve();
    async function add(wanted: readonly string[]): Promise<boolean[]> {
      const adding = lists.update(keyOf(board), ({ keys } = { keys: [] }) => {
        const added = [...new Set([...keys, ...wanted])].slice(0, MAX_PARTS);
        return added.length > keys.length ? { data: { keys: added } } : undefined;
      });
      lastWrite = Promise.allSettled([adding]);
      const { before, after = before } = await adding;
      known = new Set(after?.keys);
      return wanted.map((key) => known.has(key));
    }
    const writer = new DataLoader(add, { cache: false, batchScheduleFn: (start) => lastWrite.then(start) });
    return (key: string) => known.has(key) || (known.size < MAX_PARTS && writer.load(key));
  }

  return {
    /** Adds a part to its board if there is room, and returns whether the board has it. */
    async admit(board: BoardRef, part: string): Promise<boolean> {
      const admit = admitters.get(boardName(board)) ?? createAdmitter(board);
      admitters.set(boardName(board), admit);
      return admit(partKeyOf(part));
    },

    /** A part that was added in the last 2 s may be missed. */
    async has(board: BoardRef, part: string): Promise<boolean> {
      return (await cache.find(keyOf(board), { acceptsAbsence: true }))?.has(partKeyOf(part)) ?? false;
    },

    async remove(board: BoardRef): Promise<void> {
      await lists.delete(keyOf(board));
    },
  };
}
export type BoardParts = ReturnType<typeof createBoardParts>;
