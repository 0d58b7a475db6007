import { randomBytes } from 'node:crypto';
import pMap from 'p-map';
import { z } from 'zod';
import { sortableTime } from '../platform/dynamodb/schema.ts';
import { stripedList } from '../platform/dynamodb/striped-list.ts';
import type { Table } from '../platform/dynamodb/table.ts';
import type { PageRequest, PageResult } from '../platform/paging.ts';
import { defineRecord } from '../platform/records/record.ts';
import { AUDIT_KEPT_MS, type AuditEntry, storedAuditEntry, withoutPlayer } from '../rules/audit.ts';
import { CLOCK_SKEW_MS } from '../rules/timing.ts';
import { nextVersion } from '../rules/version.ts';
import type { PlayerKey, PlayerRef, Secrets } from './catalog/secrets.ts';

const STRIPES = 8;
const PAGE_ITEMS = 100;
const SIDE_BY_SIDE = { concurrency: 25 };

export const entryRecord = defineRecord({ name: 'audit entry', version: 1, schema: storedAuditEntry });
/** Lists an entry under one of the players that its request named in a list. Its key has their hash, and not their id. */
export const mentionRecord = defineRecord({ name: 'audit mention', version: 1, schema: z.object({}) });

/** The id of a later entry sorts after an earlier one's. */
export const newAuditId = (at: number) => `${sortableTime(at)}-${randomBytes(6).toString('hex')}`;

const ENTRY = 'entry';
const keyOf = (id: string) => ({ pk: id, sk: ENTRY });
const ofGame = (gameId: string) => stripedList(gameId, STRIPES);
const ofKey = (gameId: string, keyId: string) => stripedList(`${gameId}#${keyId}`, STRIPES);

/** Each entry has a partition of its own, and a game's and a key's lists are striped, so that no key gets hot. */
export function createAuditLog(table: Table, secrets: Secrets) {
  const entries = table.of(entryRecord);

  async function listOfPlayer(player: PlayerRef | PlayerKey) {
    return `${player.gameId}#${(await secrets.keyOf(player)).playerHash}`;
  }

  async function itemOf(data: AuditEntry) {
    const { id: position, gameId, keyId, target } = data;
    const spread = Number.parseInt(position.slice(-4), 16);
    const { playerId } = target;
    const listedIn = {
      byGame: { list: ofGame(gameId).stripeFor(spread), position },
      byKey: { list: ofKey(gameId, keyId).stripeFor(spread), position },
      ...(playerId !== undefined && { byPlayer: { list: await listOfPlayer({ gameId, playerId }), position } }),
    };
    return { ...keyOf(data.id), data, listedIn, expiresAt: data.at + AUDIT_KEPT_MS };
  }

  /** Does nothing if the entry is gone. */
  async function change(id: string, changed: (entry: AuditEntry) => AuditEntry): Promise<void> {
    await entries.update(keyOf(id), (stored) => stored && itemOf(changed(stored)));
  }

  async function remove(id: string): Promise<void> {
    // The entry is deleted last, so that a repeat still finds it and deletes the rest of its mentions.
    for (let isDone = false; !isDone; ) isDone = await table.deleteSome({ pk: id, prefix: 'player#' });
    await table.delete(keyOf(id));
  }

  async function ofPlayer(player: PlayerRef, { after, limit }: PageRequest): Promise<PageResult<AuditEntry>> {
    const listed = await table.keysIn(await listOfPlayer(player), {
      index: 'byPlayer',
      descending: true,
      after,
      limit,
    });
    const rest = listed.filter(({ position }) => position !== after);
    const found = await pMap(rest.slice(0, limit), ({ pk }) => entries.read(keyOf(pk)), SIDE_BY_SIDE);
    return {
      items: found.flatMap((entry) => (entry ? [{ position: entry.id, value: entry }] : [])),
      next: rest.length > limit ? rest[limit - 1]?.position : undefined,
    };
  }

  return {
    change,
    remove,

    /** `playerIds` are the players under whom the entry is listed, besides the one in its target. */
    async add(entry: AuditEntry, playerIds: string[] = []): Promise<void> {
      const { id, gameId, at } = entry;
      // An item without a version could never be updated.
      await entries.put({ ...(await itemOf(entry)), version: nextVersion(undefined) });
      const lists = await Promise.all([...new Set(playerIds)].map((playerId) => listOfPlayer({ gameId, playerId })));
      const mentions = lists.map((list) => ({
        pk: id,
        sk: `player#${list}`,
        data: {},
        listedIn: { byPlayer: { list, position: id } },
        expiresAt: at + AUDIT_KEPT_MS,
      }));
      if (mentions.length > 0) await table.of(mentionRecord).putMany(mentions);
    },

    /** Newest first. With a player, `keyId` is left to the caller to filter by. */
    list(scope: { gameId: string; playerId?: string; keyId?: string }, pageRequest: PageRequest) {
      const { gameId, playerId, keyId } = scope;
      if (playerId !== undefined) return ofPlayer({ gameId, playerId }, pageRequest);
      const range = { descending: true, ...pageRequest };
      return keyId === undefined
        ? entries.list({ index: 'byGame', lists: ofGame(gameId).all(), ...range })
        : entries.list({ index: 'byKey', lists: ofKey(gameId, keyId).all(), ...range });
    },

    /** Removes a player from a page of the entries up to their erasure. Returns where the next page begins, if there may be one. */
    async erasePage(
      player: PlayerRef | PlayerKey,
      { erasedAt = Infinity, after }: { erasedAt?: number; after?: string },
    ) {
      const upTo = erasedAt + CLOCK_SKEW_MS;
      const listed = await table.keysIn(await listOfPlayer(player), { index: 'byPlayer', after, limit: PAGE_ITEMS });
      const covered = listed.filter(({ position }) => position !== after && Number.parseInt(position, 10) <= upTo);
      async function erase({ pk, sk }: { pk: string; sk: string }) {
        await change(pk, withoutPlayer);
        if (sk !== ENTRY) await table.delete({ pk, sk });
      }
      await pMap(covered, erase, SIDE_BY_SIDE);
      return covered.length >= PAGE_ITEMS ? covered.at(-1)?.position : undefined;
    },

    /** Deletes a page of a game's entries. Returns where the next page begins, if there may be one. */
    async deletePage(gameId: string, pageRequest: PageRequest): Promise<string | undefined> {
      const { items, next } = await entries.list({ index: 'byGame', lists: ofGame(gameId).all(), ...pageRequest });
      await pMap(items, ({ value }) => remove(value.id), SIDE_BY_SIDE);
      return next;
    },
  };
}
export type AuditLog = ReturnType<typeof createAuditLog>;
