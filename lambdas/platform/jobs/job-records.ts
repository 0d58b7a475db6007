import { crc32 } from 'node:zlib';
import { sortableTime } from '../dynamodb/schema.ts';
import { stripedList } from '../dynamodb/striped-list.ts';
import type { Table } from '../dynamodb/table.ts';
import type { PageRequest } from '../paging.ts';
import { defineRecord } from '../records/record.ts';
import { type StoredJob, storedJob } from './transitions.ts';

/** A game's jobs are listed under this many index keys, because its webhook deliveries can be a thousand a second. */
const GAME_STRIPES = 8;
/** A day after a webhook's receiver has gone down, its messages become dead letters as fast as they once came. */
const DEAD_LETTERS = stripedList('dead-letters', 4);

export const jobRecord = defineRecord({ name: 'job', version: 1, schema: storedJob });

export type JobAddress = Pick<StoredJob, 'lane' | 'type' | 'key'>;

const keyOf = ({ lane, type, key }: JobAddress) => ({ pk: lane.name, sk: `job#${type}#${key}` });
const gameList = (gameId: string) => stripedList(gameId, GAME_STRIPES);

function itemOf(data: StoredJob) {
  const { id, lane, dueAt, ended, keptForMs } = data;
  const isShown = !ended || ended === 'dead-letter';
  const listedIn = {
    ...(dueAt !== undefined && { byTime: { list: lane.name, position: `${sortableTime(dueAt)}#${id}` } }),
    ...(isShown && { byGame: { list: gameList(lane.gameId).stripeFor(crc32(id)), position: id } }),
    ...(ended === 'dead-letter' && { byDue: { list: DEAD_LETTERS.stripeFor(crc32(id)), position: id } }),
  };
  return { data, listedIn, expiresAt: ended && keptForMs ? Date.now() + keptForMs : undefined };
}

/** One record for each job that is waiting, running or a dead letter. */
export function createJobRecords(table: Table) {
  const jobs = table.of(jobRecord);

  return {
    read: (address: JobAddress) => jobs.read(keyOf(address)),

    /** Returns the job as it is afterwards. If `change` returns undefined, the job stays as it is. */
    async update(address: JobAddress, change: (stored?: StoredJob) => StoredJob | 'delete' | undefined) {
      let current: StoredJob | undefined;
      await jobs.update(keyOf(address), (stored) => {
        const next = change(stored);
        current = next === 'delete' ? undefined : (next ?? stored);
        return typeof next === 'object' ? itemOf(next) : next;
      });
      return current;
    },

    /** Returns a lane's earliest jobs. The index is a local one, so it shows every job that has been saved. */
    async earliestIn(laneName: string, limit: number): Promise<StoredJob[]> {
      const { items } = await jobs.list({ index: 'byTime', lists: [laneName], limit });
      return items.map(({ value }) => value);
    },

    /** Lists a game's jobs by id, which puts the newest first. */
    list: (gameId: string, pageRequest: PageRequest) =>
      jobs.list({ index: 'byGame', lists: gameList(gameId).all(), ...pageRequest }),

    /** A job that was created a moment ago may not be found yet. */
    async findById(gameId: string, id: string): Promise<StoredJob | undefined> {
      const lists = [gameList(gameId).stripeFor(crc32(id))];
      const { items } = await jobs.list({ index: 'byGame', lists, from: id, to: id, limit: 1 });
      return items.find(({ value }) => value.id === id)?.value;
    },

    /** Counts those of all games, up to `limit`. */
    async countDeadLetters(limit: number): Promise<number> {
      const stripes = await Promise.all(
        DEAD_LETTERS.all().map((list) => table.keysIn(list, { index: 'byDue', limit })),
      );
      return Math.min(limit, stripes.flat().length);
    },
  };
}
export type JobRecords = ReturnType<typeof createJobRecords>;
