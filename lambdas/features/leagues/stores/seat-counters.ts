import { z } from 'zod';
import type { Table } from '../../../platform/dynamodb/table.ts';
import { MemoryCache } from '../../../platform/memory-cache.ts';
import { defineRecord } from '../../../platform/records/record.ts';
import { tallyName } from '../../../rules/boards/board.ts';
import { COUNTERS, type GroupAddress, type GroupRun, groupIdOf } from '../../../rules/leagues/groups.ts';
import type { Seat } from '../../../rules/leagues/member.ts';
import type { Round } from './rounds.ts';

/** A division uses one counter up to this many seats, so that only one of its groups is unfilled. */
const SMALL_DIVISION = 1000;
/** A counter with this many players in `recent` still costs one write unit. */
const RECENT_PLAYERS = 40;
const TAG_LENGTH = 10;
/** An instance that has met no other at a counter for this long goes back to the first. */
const SPREAD_KEPT_MS = 60_000;
/** When a round begins, every instance starts at the first counter, so they must leave it in few attempts. */
const SPREAD_FACTOR = 4;
const MAX_COUNTERS_TRIED = 8;

const storedCounter = z.object({
  /** How many seat numbers have been given out. */
  taken: z.int(),
  /**
   * In a small division, the start of the hash of each player who got one of the last numbers. Two workers that seat the
   * same player then get the same number, and leave no gap in a group.
   */
  recent: z.array(z.string()),
  /** Set on a division's first counter if a restore has used the others. */
  isLarge: z.literal(true).optional(),
});
type Counter = z.infer<typeof storedCounter>;
export const counterRecord = defineRecord({ name: 'seat counter', version: 1, schema: storedCounter });

const UNUSED: Counter = { taken: 0, recent: [] };
const isLarge = (first: Counter) => first.isLarge ?? first.taken >= SMALL_DIVISION;
const range = (count: number) => Array.from({ length: count }, (_, i) => i);
const keyOf = (round: Round, level: number, counter: number) => ({
  pk: `seats:${tallyName(round)}#${level}#${counter}`,
  sk: 'counter',
});

/** Returns each tag's number, and the counter after the new ones among them have been given out. */
function giveOut(stored: Counter, tags: string[], isSmall: boolean) {
  const recent = [...new Set([...stored.recent, ...tags])];
  const firstNumber = stored.taken - stored.recent.length;
  const numberOf = new Map(recent.map((tag, i) => [tag, firstNumber + i]));
  const kept = isSmall ? recent.slice(1 - RECENT_PLAYERS - tags.length) : [];
  return {
    numbers: tags.map((tag) => numberOf.get(tag) as number),
    counter: { ...stored, taken: firstNumber + recent.length, recent: kept },
  };
}

/** Gives out the seats of each division of a round. No number is given to two players, so no group is overfilled. */
export function createSeatCounters(table: Table) {
  const counters = table.of(counterRecord);
  /** Among how many of a division's counters this instance picks. It grows whenever another writer is in the way. */
  const spreads = new MemoryCache<string, number>({ max: 10_000, ttl: SPREAD_KEPT_MS });
  const read = async (round: Round, level: number, counter: number) =>
    (await counters.read(keyOf(round, level, counter))) ?? UNUSED;

  /** Returns undefined if another writer came first, and there are other counters to turn to. */
  async function tryCounter(round: Round, level: number, counter: number, tags: string[], mayGiveWay: boolean) {
    let attempts = 0;
    let numbers: number[] | undefined;
    await counters.update(keyOf(round, level, counter), (stored = UNUSED) => {
      const isSmall = counter === 0 && !isLarge(stored);
      const givesWay = ++attempts > 1 && mayGiveWay && !isSmall;
      const given = givesWay ? undefined : giveOut(stored, tags, isSmall);
      numbers = given?.numbers;
      return given && given.counter.taken > stored.taken ? { data: given.counter } : undefined;
    });
    return numbers;
  }

  async function runsOfDivision(round: Round, level: number): Promise<GroupRun[]> {
    const first = await read(round, level, 0);
    const others = isLarge(first) ? range(COUNTERS).slice(1) : [];
    const all = [first, ...(await Promise.all(others.map((counter) => read(round, level, counter))))];
    return all.map(({ taken }, counter) => ({ level, counter, count: Math.ceil(taken / round.league.groupSize) }));
  }

  return {
    /** Reserves a seat for each of these players, with one write for all of them. */
    async reserve(round: Round, level: number, playerHashes: string[]): Promise<Seat[]> {
      const { tally, endsAt, league } = round;
      const division = `${tallyName(round)}#${level}`;
      const tags = playerHashes.map((hash) => hash.slice(0, TAG_LENGTH));
      for (let tried = 1; ; tried++) {
        const spread = spreads.get(division) ?? 1;
        const counter = Math.floor(Math.random() * spread);
        const numbers = await tryCounter(round, level, counter, tags, tried < MAX_COUNTERS_TRIED);
        if (numbers) {
          const groupOf = (number: number) =>
            groupIdOf({ level, counter, index: Math.floor(number / league.groupSize) });
          return numbers.map((number) => ({
            tally,
            endsAt,
            group: groupOf(number),
            number: number % league.groupSize,
          }));
        }
        spreads.set(division, Math.min(COUNTERS, SPREAD_FACTOR * spread));
      }
    },

    /** Returns the groups that have been opened in one division of a round, or in all, lowest first. */
    async runsOf(round: Round, level?: number): Promise<GroupRun[]> {
      const levels = level === undefined ? range(round.league.divisions.length) : [level];
      return (await Promise.all(levels.map((each) => runsOfDivision(round, each)))).flat();
    },

    /** For a restore: counts a group's first `seats` seats as given out, and those of all groups before it. */
    async skipPast(round: Round, { level, counter, index }: GroupAddress, seats: number): Promise<void> {
      const taken = index * round.league.groupSize + seats;
      if (counter > 0) {
        await counters.update(keyOf(round, level, 0), (first = UNUSED) =>
          isLarge(first) ? undefined : { data: { ...first, isLarge: true } },
        );
      }
      await counters.update(keyOf(round, level, counter), (stored = UNUSED) =>
        stored.taken < taken ? { data: { ...stored, taken, recent: [] } } : undefined,
      );
    },

    /** The first counters go last, because they say whether the others exist. */
    async deleteAll(round: Round, runs: GroupRun[]): Promise<void> {
      const used = runs.filter(({ counter, count }) => counter === 0 || count > 0);
      const keys = used.toReversed().map(({ level, counter }) => keyOf(round, level, counter));
      for (const key of keys) await table.delete(key);
    },
  };
}
export type SeatCounters = ReturnType<typeof createSeatCounters>;
