import { z } from 'zod';
import type { Table } from '../../platform/dynamodb/table.ts';
import { defineRecord } from '../../platform/records/record.ts';
import type { Game } from '../../rules/game.ts';
import { createCatalog } from './catalog.ts';

const BOARDS_PER_PAGE = 1000;
/** A count is trusted for longer the larger it is, so that counting reads at most 100 boards a second on average. */
const TRUSTED_MS_PER_BOARD = 10;
const SHORTEST_TRUST_MS = 10_000;
const KEPT_MS = 86_400_000;

const storedCount = z.object({ count: z.int(), countedAt: z.number() });
type StoredCount = z.infer<typeof storedCount>;
export const boardCountRecord = defineRecord({ name: 'count of boards', version: 1, schema: storedCount });

const keyOf = (gameId: string) => ({ pk: `board-count#${gameId}`, sk: 'count' });
const itemOf = (data: StoredCount) => ({ data, expiresAt: Date.now() + KEPT_MS });

/** A count from before the game was created belongs to a deleted game of the same id. */
const isTrusted = ({ count, countedAt }: StoredCount, game: Game) =>
  countedAt >= game.createdAt && Date.now() < countedAt + Math.max(SHORTEST_TRUST_MS, count * TRUSTED_MS_PER_BOARD);

/**
 * Keeps the number of boards of each game that has a limit on them, so that creating a board need not list the others.
 * A crash can leave the number off by one, so the boards are counted again from time to time.
 */
export function createBoardCounts(table: Table) {
  const catalog = createCatalog(table);
  const counts = table.of(boardCountRecord);

  async function countBoards(gameId: string): Promise<number> {
    let count = 0;
    let after: string | undefined;
    do {
      const page = await catalog.list(gameId, { after, limit: BOARDS_PER_PAGE });
      count += page.items.filter(({ value }) => value).length;
      after = page.next;
    } while (after);
    return count;
  }

  return {
    /** Returns how many boards a game has. A new count is stored, so that a series of dry runs counts only once. */
    async current(game: Game): Promise<number> {
      const { before, after } = await counts.update(keyOf(game.id), async (stored) => {
        if (stored && isTrusted(stored, game)) return undefined;
        return itemOf({ count: await countBoards(game.id), countedAt: Date.now() });
      });
      return (after ?? (before as StoredCount)).count;
    },

    /** Counts a board that is about to be created. Returns false if the game already has `limit` boards. */
    async add(game: Game, limit: number): Promise<boolean> {
      let recounted: StoredCount | undefined;
      let hasRoom = false;
      await counts.update(keyOf(game.id), async (stored) => {
        let current = stored;
        if (!current || !isTrusted(current, game)) {
          recounted ??= { count: await countBoards(game.id), countedAt: Date.now() };
          current = recounted;
        }
        hasRoom = current.count < limit;
        if (hasRoom) return itemOf({ ...current, count: current.count + 1 });
        return current === stored ? undefined : itemOf(current);
      });
      return hasRoom;
    },

    /** Call this for a board that has been deleted, or that was counted and then not created. */
    async subtract(gameId: string): Promise<void> {
      await counts.update(keyOf(gameId), (stored) => stored && itemOf({ ...stored, count: stored.count - 1 }));
    },

    /** Call this for a board that is created without being counted. */
    async forget(gameId: string): Promise<void> {
      await counts.update(keyOf(gameId), (stored) => stored && 'delete');
    },
  };
}
export type BoardCounts = ReturnType<typeof createBoardCounts>;
