// The read function keeps copies of players' profiles for a long time. Whoever changes a profile first stores a note,
// which tells the read function not to trust its copy. "Names on rows" in docs/architecture.md has the whole design.
import { randomBytes } from 'node:crypto';
import { crc32 } from 'node:zlib';
import DataLoader from 'dataloader';
import { z } from 'zod';
import { sortableTime } from '../platform/dynamodb/schema.ts';
import type { Table } from '../platform/dynamodb/table.ts';
import { isThrottling } from '../platform/dynamodb/throttling.ts';
import { defineRecord } from '../platform/records/record.ts';
import type { PlayerRef } from './catalog/secrets.ts';

/** No copy of a profile is used for longer than this, so no note is needed for longer. */
export const MAX_COPY_AGE_MS = 60 * 60_000;
/** The time that a write of a profile is given at first. A slower write needs a second note. */
const WRITE_MS = 1000;
/** A write that has timed out may still arrive, so its second note lasts much longer. */
const LATE_WRITE_MS = 45_000;
/** When a game's notes are throttled, one note covers all its players for this long. */
const EVERY_PLAYER_MS = 60_000;
/** This many hashes keep a note within one write unit. */
const PLAYERS_PER_NOTE = 100;

/** Says that profiles may change until this time: those of the players with these short hashes, or else all. */
const profileNote = z.object({ until: z.number(), hashes: z.array(z.int()).optional() });
export type ProfileNote = z.infer<typeof profileNote>;
export const profileNoteRecord = defineRecord({ name: 'note of changed profiles', version: 1, schema: profileNote });

/** The hash has only 16 bits, so a note identifies nobody and an erasure need not remove it. */
export const shortHashOf = (playerId: string) => crc32(playerId) & 0xffff;

const partitionOf = (gameId: string) => `${gameId}#changed#profiles`;

interface Change extends PlayerRef {
  /** For how long the note must last. */
  allowedMs: number;
}

/** Stores the notes from which the read function learns which of its copies of profiles are out of date. */
export function createProfileNotes(table: Table) {
  const notes = table.of(profileNoteRecord);
  let lastWrite: Promise<unknown> = Promise.resolve();
  let coversEveryPlayer = { gameId: '', until: 0 };

  async function put(gameId: string, note: ProfileNote): Promise<number> {
    const sk = `${sortableTime(note.until)}#${randomBytes(6).toString('base64url')}`;
    await notes.put({ pk: partitionOf(gameId), sk, data: note, expiresAt: note.until + 2 * MAX_COPY_AGE_MS });
    return note.until;
  }

  /** Returns the time until which the changes are covered. */
  async function putChanges(gameId: string, changes: Change[]): Promise<number> {
    const until = Date.now() + Math.max(...changes.map(({ allowedMs }) => allowedMs));
    if (coversEveryPlayer.gameId === gameId && until <= coversEveryPlayer.until) return coversEveryPlayer.until;
    try {
      return await put(gameId, { until, hashes: changes.map(({ playerId }) => shortHashOf(playerId)) });
    } catch (error) {
      if (!isThrottling(error)) throw error;
      // A game's notes are in one partition, which must not limit how fast its profiles can change.
      coversEveryPlayer = { gameId, until: await put(gameId, { until: Date.now() + EVERY_PLAYER_MS }) };
      return coversEveryPlayer.until;
    }
  }

  function putBatch(changes: readonly Change[]) {
    const byGame = Map.groupBy(changes, ({ gameId }) => gameId);
    const writes = new Map(byGame.entries().map(([gameId, own]) => [gameId, putChanges(gameId, own)]));
    const results = Promise.all(changes.map(({ gameId }) => writes.get(gameId)?.catch((error) => error)));
    lastWrite = results;
    return results;
  }

  // The changes that arrive while one note is being written share the next, so a batch of profiles needs few notes.
  const batches = new DataLoader<Change, number>(putBatch, {
    cache: false,
    maxBatchSize: PLAYERS_PER_NOTE,
    batchScheduleFn: (dispatch) => lastWrite.then(() => process.nextTick(dispatch)),
  });

  return {
    /**
     * Runs `write`, which must await `announce` before it changes the player's profile. The note comes first so that a
     * crash cannot lose it. If the write outlasts its note, a longer one follows, until one is stored before it ends.
     */
    async covering<Result>(player: PlayerRef, write: (announce: () => Promise<void>) => Promise<Result>) {
      let [allowedMs, until] = [WRITE_MS, Infinity];
      async function announce(): Promise<void> {
        until = await batches.load({ ...player, allowedMs });
      }
      try {
        return await write(announce);
      } catch (error) {
        allowedMs = LATE_WRITE_MS;
        throw error;
      } finally {
        while (Date.now() > until) {
          allowedMs *= 2;
          await announce();
        }
      }
    },

    /** Returns the first notes that last until `time` or later. */
    async since(gameId: string, time: number, limit: number) {
      const { items, next } = await notes.query({ pk: partitionOf(gameId), after: sortableTime(time), limit });
      return { notes: items.map(({ data }) => data), hasMore: next !== undefined };
    },

    /** Returns true if none is left. */
    deleteSomeOfGame: (gameId: string) => table.deleteSome({ pk: partitionOf(gameId) }),
  };
}
