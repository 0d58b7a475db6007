import { crc32 } from 'node:zlib';
import { stripedList } from '../../platform/dynamodb/striped-list.ts';
import type { Table } from '../../platform/dynamodb/table.ts';
import { defineRecord } from '../../platform/records/record.ts';
import { type BoardRef, boardName } from '../../rules/boards/board.ts';
import { type Attempts, NO_ATTEMPTS, storedAttempts, withoutErased } from '../../rules/limits/attempts.ts';
import type { EntryRef } from '../../rules/scores/entry.ts';
import { nextVersion } from '../../rules/version.ts';
import type { PlayerRef, Secrets } from '../catalog/secrets.ts';
import { partitionOf } from '../scores/ledger.ts';

/** Each player's first attempt in a period adds to the index, so a board can take 1,000 of those a second per stripe. */
const LIST_STRIPES = 64;
const DELETED_PER_STRIPE = 25;
const ERASED_PER_PAGE = 100;
const PREFIX = 'attempts#';

export const attemptsRecord = defineRecord({ name: 'list of attempts', version: 1, schema: storedAttempts });

export interface StoredAttempts {
  attempts: Attempts;
  version: number | 'absent';
}

/** A purge finds the lists through the index, because a player whose events are all held or voided may have no entry. */
const listOf = (board: BoardRef) => stripedList(`attempts#${boardName(board)}`, LIST_STRIPES);

/** Stores each player's attempts in each tally that has a limit, beside their rows in the ledger table. */
export function createAttemptLists(table: Table, secrets: Secrets) {
  const lists = table.of(attemptsRecord);
  const keyOf = async (ref: EntryRef) => ({
    pk: partitionOf(await secrets.keyOf(ref)),
    sk: `${PREFIX}${ref.board}#${ref.incarnation}#${ref.tally}`,
  });

  return {
    async get(ref: EntryRef): Promise<StoredAttempts> {
      const item = await lists.get(await keyOf(ref));
      return { attempts: item?.data ?? NO_ATTEMPTS, version: item?.version ?? 'absent' };
    },

    /** Returns false, and writes nothing, if the list has changed since it was read. */
    async put(ref: EntryRef, data: Attempts, { version }: StoredAttempts): Promise<boolean> {
      const key = await keyOf(ref);
      const byState = { list: listOf(ref).stripeFor(crc32(key.pk)), position: `${ref.tally}#${key.pk}` };
      const next = nextVersion(version === 'absent' ? undefined : version);
      return lists.put({ ...key, data, version: next, listedIn: { byState } }, version);
    },

    /** Deletes a page of a player's lists that have only erased events. Returns where the next page begins. */
    async erasePage(player: PlayerRef, { erasedAt, after }: { erasedAt?: number; after?: string }) {
      const pk = partitionOf(await secrets.keyOf(player));
      const { items, next } = await lists.query({ pk, prefix: PREFIX, after, limit: ERASED_PER_PAGE });
      const erased = items.filter(({ data }) => {
        const { used, refused } = withoutErased(data, { erasedAt });
        return used.length + refused.length === 0;
      });
      await Promise.all(erased.map((item) => lists.delete(item, item.version)));
      return next;
    },

    /** Deletes some of the lists of a board, or of one of its tallies. Returns true if none are left. */
    async deleteSome({ tally, ...board }: BoardRef & { tally?: string }): Promise<boolean> {
      const range = { index: 'byState', from: tally && `${tally}#`, to: tally && `${tally}$` } as const;
      const deleteFrom = async (stripe: string) => {
        const keys = await table.keysIn(stripe, { ...range, limit: DELETED_PER_STRIPE });
        await table.deleteMany(keys);
        return keys.length < DELETED_PER_STRIPE;
      };
      return (await Promise.all(listOf(board).all().map(deleteFrom))).every(Boolean);
    },
  };
}
export type AttemptLists = ReturnType<typeof createAttemptLists>;
