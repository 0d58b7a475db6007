import { hash, randomInt } from 'node:crypto';
import { crc32 } from 'node:zlib';
import { z } from 'zod';
import type { Item } from '../platform/dynamodb/item.ts';
import { stripedList } from '../platform/dynamodb/striped-list.ts';
import type { Table } from '../platform/dynamodb/table.ts';
import type { PageRequest } from '../platform/paging.ts';
import { defineRecord } from '../platform/records/record.ts';
import { plainName, termOf, termsOf } from '../rules/names.ts';
import type { PlayerRef } from './catalog/secrets.ts';

/** Many names can start alike, so the stripe goes by the player. Together they take 8,000 new two-word names a second. */
const STRIPES = 16;
const PREFIX = 'name#';
const MAX_VERSION = 2 ** 47;
const ITEMS_PER_PAGE = 100;

/** The item has no data, because the player and the term are both in its keys. */
export const nameTermRecord = defineRecord({ name: 'term of a name', version: 1, schema: z.object({}) });

export const profilePartitionOf = ({ gameId, playerId }: PlayerRef) => `${gameId}#${encodeURIComponent(playerId)}`;
const listOf = (gameId: string) => stripedList(`${gameId}#names`, STRIPES);

/** A player who is listed under a term. Their name may have changed since, so check it against their profile. */
export interface NameMatch {
  playerId: string;
  term: string;
  position: string;
}

/**
 * Lists players under the terms of their display names. Each term is an item beside the player's profile, so that whatever
 * a crash has left behind, one query finds all of a player's. The table's index orders them for searches.
 */
export function createPlayerNames(table: Table) {
  const terms = table.of(nameTermRecord);

  /** Returns each stripe's first matches, with up to two more than `limit` if the stripe has more. */
  function matchesByStripe(gameId: string, search: string, { after, limit }: PageRequest): Promise<NameMatch[][]> {
    const from = termOf(plainName(search));
    const matchesIn = async (stripe: string) => {
      const keys = await table.keysIn(stripe, { index: 'byGame', from, to: `${from}\x7f`, after, limit });
      return keys
        .filter(({ position }) => position !== after)
        .map(({ pk, sk, position }) => ({
          playerId: decodeURIComponent(pk.slice(gameId.length + 1)),
          term: sk.slice(PREFIX.length),
          position,
        }));
    };
    return Promise.all(listOf(gameId).all().map(matchesIn));
  }

  return {
    /** Each write gives an item a new version, which tells a late delete that the player has taken the name again. */
    async add(player: PlayerRef, displayName: string | undefined): Promise<void> {
      const pk = profilePartitionOf(player);
      const list = listOf(player.gameId).stripeFor(crc32(pk));
      const tag = hash('sha256', pk, 'base64url').slice(0, 16);
      const version = randomInt(MAX_VERSION);
      const items = [...termsOf(displayName)].map((term) => ({
        pk,
        sk: PREFIX + term,
        data: {},
        version,
        listedIn: { byGame: { list, position: `${term}#${tag}` } },
      }));
      await terms.putMany(items);
    },

    async itemsOf(player: PlayerRef): Promise<Item<object>[]> {
      const items: Item<object>[] = [];
      let after: string | undefined;
      do {
        const page = await terms.query({
          pk: profilePartitionOf(player),
          prefix: PREFIX,
          after,
          limit: ITEMS_PER_PAGE,
        });
        items.push(...page.items);
        after = page.next;
      } while (after);
      return items;
    },

    /** Deletes those of the items that are not terms of this name, unless they have been written again since they were read. */
    async deleteAllBut(items: Item<object>[], displayName: string | undefined): Promise<void> {
      const kept = termsOf(displayName);
      const unneeded = items.filter(({ sk }) => !kept.has(sk.slice(PREFIX.length)));
      await Promise.all(unneeded.map((item) => table.delete(item, item.version)));
    },

    /** Returns a page of the matches, in the order of their terms. */
    async list(gameId: string, search: string, pageRequest: PageRequest) {
      const all = (await matchesByStripe(gameId, search, pageRequest)).flat();
      const matches = all.sort((a, b) => (a.position < b.position ? -1 : 1)).slice(0, pageRequest.limit);
      return { matches, next: all.length > matches.length ? matches.at(-1)?.position : undefined };
    },

    /** Returns at most `limit` matches, an equal share from each stripe, which reads far less than a page of that size. */
    async some(gameId: string, search: string, limit: number) {
      const share = Math.floor(limit / STRIPES);
      const stripes = await matchesByStripe(gameId, search, { limit: share });
      return {
        matches: stripes.flatMap((matches) => matches.slice(0, share)),
        hasMore: stripes.some((matches) => matches.length > share),
      };
    },

    /** Deletes some of a game's items. Returns true if none are left. */
    async deleteSomeOfGame(gameId: string): Promise<boolean> {
      const deleteFrom = async (stripe: string) => {
        const keys = await table.keysIn(stripe, { index: 'byGame', limit: ITEMS_PER_PAGE });
        await table.deleteMany(keys);
        return keys.length < ITEMS_PER_PAGE;
      };
      return (await Promise.all(listOf(gameId).all().map(deleteFrom))).every(Boolean);
    },
  };
}
