import { z } from 'zod';
import type { Table } from '../../platform/dynamodb/table.ts';
import { MemoryCache } from '../../platform/memory-cache.ts';
import { defineRecord } from '../../platform/records/record.ts';

const LISTS = ['moves', 'teams', 'joins'] as const;
export type NotedList = (typeof LISTS)[number];

/** This is short because a deleted game loses its notes, and its id may then be used again. */
const CACHE_MS = 1000;

export const listNoteRecord = defineRecord({ name: 'note of a used list', version: 1, schema: z.object({}) });
const keyOf = (gameId: string, list: NotedList) => ({ pk: `lists#${gameId}`, sk: list });

/**
 * Stores whether each game has ever had moves, team profiles or joins, so that an export can skip the lists it has not
 * used. Each list is spread over up to 16 keys, and finding it empty would take a query for every key.
 */
export function createListNotes(table: Table) {
  const notes = table.of(listNoteRecord);
  const isUsed = async (gameId: string, list: NotedList) => (await notes.read(keyOf(gameId, list))) !== undefined;

  // Writers that come at the same moment share one read, or an import would overload the note's key.
  const noted = new MemoryCache<`${NotedList}#${string}`, boolean>({
    max: 3000,
    ttl: CACHE_MS,
    ignoreFetchAbort: true,
    async fetchMethod(name) {
      const [list, gameId] = name.split('#') as [NotedList, string];
      if (!(await isUsed(gameId, list))) await notes.put({ ...keyOf(gameId, list), data: {}, version: 1 }, 'absent');
      return true;
    },
  });

  return {
    isUsed,

    /** Call this before writing an item of the list. */
    async add(gameId: string, list: NotedList): Promise<void> {
      await noted.fetch(`${list}#${gameId}`);
    },

    /** Call this after the game's lists have been emptied. */
    forget: (gameId: string) => table.deleteMany(LISTS.map((list) => keyOf(gameId, list))),
  };
}
export type ListNotes = ReturnType<typeof createListNotes>;
