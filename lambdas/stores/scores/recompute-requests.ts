import { randomUUID } from 'node:crypto';
import pMap from 'p-map';
import { z } from 'zod';
import type { Table } from '../../platform/dynamodb/table.ts';
import type { PageRequest } from '../../platform/paging.ts';
import { defineRecord } from '../../platform/records/record.ts';
import { type TallyRef, tallyName } from '../../rules/boards/board.ts';
import { millis } from '../../rules/fields/time.ts';
import { storedTallyRef } from '../../rules/periods/tally.ts';
import { parentOf } from '../../rules/periods/tally-kind.ts';
import type { PlayerKey } from '../catalog/secrets.ts';
import type { Entries } from './entries.ts';

const CONCURRENT_REQUESTS = 25;
const REQUESTS_PER_PAGE = 500;
/** A seal looks at this many pages of its game's requests. If there are more, it waits until there are fewer. */
const MAX_CHECKED_PAGES = 10;

const work = z.object({
  /** When commit applied the earliest of the actions that call for this work. */
  requestedAt: millis,
  isErasure: z.boolean().optional(),
  /** Set if moves are all that is asked for. It spans their times, so tallies that did not run then need no work. */
  onlyMoves: z.object({ startsAt: millis, endsAt: millis }).optional(),
});
type Work = z.infer<typeof work>;
export const takenWork = work.extend({ id: z.string() });

const storedRequest = z.object({
  gameId: z.string(),
  playerHash: z.string(),
  /** The tally of a marked entry. A request without it is for a ban, unban, erasure or move, and covers all the entries. */
  entry: storedTallyRef.optional(),
  /** What has been requested since the job last took the request. */
  waiting: work.optional(),
  /** What the job is working on. The id keeps a worker that has stalled from finishing the work of its successor. */
  taken: takenWork.optional(),
});
type StoredRequest = z.infer<typeof storedRequest>;
export const recomputeRequestRecord = defineRecord({ name: 'recompute request', version: 1, schema: storedRequest });

export type RequestRef = Pick<StoredRequest, 'gameId' | 'playerHash' | 'entry'>;

/** The two jobs that work off a player's requests. They belong to the moderation feature, which is in a layer above. */
export interface RecomputeJobs {
  /** Has the job of a request run once more. */
  schedule(request: RequestRef): Promise<void>;
  /**
   * Starts the job of a request if there is none. Its dead letter may have been dismissed, or a write that timed out may
   * have stored the request again after the job had ended. Call this before waiting for a request.
   */
  startIfMissing(request: RequestRef): Promise<void>;
  existFor(player: PlayerKey): Promise<boolean>;
}

const partitionOf = (gameId: string) => `recompute:${gameId}`;
const entryPrefix = (playerHash: string) => `${playerHash}#entry#`;

/**
 * A player's own request sorts ahead of those for their entries, which its job adds before it finishes. Whoever lists
 * the requests in order therefore sees one or the other.
 */
function keyOf({ gameId, playerHash, entry }: RequestRef) {
  return { pk: partitionOf(gameId), sk: entry ? entryPrefix(playerHash) + tallyName(entry) : `${playerHash}#all` };
}

const merged = (a: Work, b: Work = a): Work => ({
  requestedAt: Math.min(a.requestedAt, b.requestedAt),
  isErasure: a.isErasure || b.isErasure,
  onlyMoves: a.onlyMoves &&
    b.onlyMoves && {
      startsAt: Math.min(a.onlyMoves.startsAt, b.onlyMoves.startsAt),
      endsAt: Math.max(a.onlyMoves.endsAt, b.onlyMoves.endsAt),
    },
});
const allWorkOf = ({ waiting, taken }: StoredRequest) => merged((waiting ?? taken) as Work, taken);

/** Stores the moderation that commit has left to jobs, so that seals and erasures can wait for it. */
export function createRecomputeRequests(table: Table, entries: Entries, jobs: RecomputeJobs) {
  const requests = table.of(recomputeRequestRecord);

  async function concerns(request: StoredRequest, tally: TallyRef): Promise<boolean> {
    const { entry } = request;
    // The parts of a period or tournament are sealed with it.
    if (entry) return tallyName({ ...entry, tally: parentOf(entry.tally) }) === tallyName(tally);
    return (await entries.getByHash({ ...tally, playerHash: request.playerHash })) !== undefined;
  }

  return {
    /** Stores requests of one player, either their own or some for their entries, and schedules the job for them. */
    async add(refs: RequestRef[], added: Work): Promise<void> {
      const store = (ref: RequestRef) =>
        requests.update(keyOf(ref), (stored) => ({
          data: { ...stored, ...ref, waiting: merged(added, stored?.waiting) },
        }));
      await pMap(refs, store, { concurrency: CONCURRENT_REQUESTS });
      if (refs[0]) await jobs.schedule(refs[0]);
    },

    /** Begins work on all that a request asks for by now, and returns that work. Returns undefined if there is none. */
    async take(ref: RequestRef) {
      const id = randomUUID();
      const { after } = await requests.update(
        keyOf(ref),
        (stored) => stored && { data: { ...stored, waiting: undefined, taken: { ...allWorkOf(stored), id } } },
      );
      return after?.taken;
    },

    /** Removes the work that `take` returned. The request stays if more has been added meanwhile. */
    async finish(ref: RequestRef, takenId: string): Promise<void> {
      await requests.update(keyOf(ref), (stored) => {
        if (stored?.taken?.id !== takenId) return undefined;
        return stored.waiting ? { data: { ...stored, taken: undefined } } : 'delete';
      });
    },

    /** Deletes a page of a deleted game's requests. Returns true if none are left. */
    async deleteSomeOfGame(gameId: string): Promise<boolean> {
      const { items, next } = await requests.query({ pk: partitionOf(gameId), limit: REQUESTS_PER_PAGE });
      await requests.deleteMany(items);
      return next === undefined;
    },

    /** Lists the requests for a player's entries, by board. */
    listEntries: ({ gameId, playerHash }: PlayerKey, pageRequest: PageRequest) =>
      requests.listPartition({ pk: partitionOf(gameId), prefix: entryPrefix(playerHash), ...pageRequest }),

    /** Returns whether a job has yet to apply the player's erasure to some of their entries. */
    async isErasing(player: PlayerKey): Promise<boolean> {
      const request = await requests.read(keyOf(player));
      if (!request || !allWorkOf(request).isErasure) return false;
      await jobs.startIfMissing(request);
      return true;
    },

    /** Returns whether the player has any request, or a job whose checkpoint may hold data of their events. */
    async isBusyWith(player: PlayerKey): Promise<boolean> {
      const { items } = await requests.query({
        pk: partitionOf(player.gameId),
        prefix: `${player.playerHash}#`,
        limit: 1,
      });
      if (!items[0]) return jobs.existFor(player);
      await jobs.startIfMissing(items[0].data);
      return true;
    },

    /**
     * Returns whether a job may still have to change a tally for an action that commit applied by `time`. Later actions
     * are left out, so the answer turns false even under steady moderation. It costs one query in a game without requests.
     */
    async isOwedTo(tally: TallyRef, time: number): Promise<boolean> {
      let after: string | undefined;
      for (let pages = 0; pages < MAX_CHECKED_PAGES; pages++) {
        const { items, next } = await requests.query({
          pk: partitionOf(tally.gameId),
          after,
          limit: REQUESTS_PER_PAGE,
        });
        const earlier = items.map(({ data }) => data).filter((request) => allWorkOf(request).requestedAt <= time);
        const isOwed = await Promise.all(earlier.map((request) => concerns(request, tally)));
        const owed = earlier.find((_, i) => isOwed[i]);
        if (owed) await jobs.startIfMissing(owed);
        if (owed || !next) return owed !== undefined;
        after = next;
      }
      return true;
    },
  };
}
export type RecomputeRequests = ReturnType<typeof createRecomputeRequests>;
