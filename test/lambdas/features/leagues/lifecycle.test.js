import { describe, expect, it } from 'vitest';
import { schedulePurge } from '../../../../lambdas/features/boards/purge.ts';
import { CACHES_EXPIRE_MS, PURGE_DELAY_MS } from '../../../../lambdas/rules/timing.ts';
import { uniqueId } from '../../../support/events.js';
import { runDueLanes, workerWith } from '../../../support/jobs.js';
import { HOUR, startLeagues, THREE_DIVISIONS, zones } from '../../../support/league.js';
import { startReceiver } from '../../../support/receiver.js';

const newLeagueTest = await startLeagues();

/** A league in its second round, in which `winner` has gone up and `newcomer` has a division but no score. */
async function secondRound() {
  const t = await newLeagueTest();
  const events = await t.send({ winner: 3, second: 2, third: 1 });
  await t.begin(2);
  await t.settle(1);
  events.push(...(await t.send({ winner: 1, second: 1 })));
  await t.assign('newcomer', 'Gold');
  return { ...t, events };
}

function itemsWith({ writes }, text) {
  const latest = new Map(
    writes.map(({ table, before, after }) => [`${table} ${(after ?? before).pk.S} ${(after ?? before).sk.S}`, after]),
  );
  return [...latest]
    .filter(([key, item]) => item && !key.startsWith('jobs') && JSON.stringify(item).includes(text))
    .map(([key]) => key);
}

async function erase(t, playerId, { meanwhile, at = Date.now() } = {}) {
  const jobId = uniqueId('job');
  await t.commit({ type: 'order', action: 'erase', gameId: 'default', playerId, at, jobId });
  await t.wait(1000);
  await meanwhile?.();
  const isRunning = async () =>
    (await t.stores.jobs.records.list('default', { limit: 100 })).items.some(({ value }) => value.id === jobId);
  await t.runUntil(async () => !(await isRunning()));
}

describe('an erasure', () => {
  it("removes a player's id, seats, results and division", async () => {
    const t = await secondRound();
    await erase(t, 'winner');
    await erase(t, 'newcomer');
    expect([...itemsWith(t, 'winner'), ...itemsWith(t, 'newcomer')]).toEqual([]);
    expect(await t.moves(1)).toEqual({ second: 'Bronze', third: 'Bronze' });
    expect(await t.groups(2)).toMatchObject([{ division: 'Bronze', size: 1 }]);
    expect(await t.player('winner', 1)).toMatchObject({ status: 'unplaced', division: 'Bronze', lastResult: null });
  });

  it('seats a player who has scored again as a new one', async () => {
    const t = await secondRound();
    await erase(t, 'winner', { meanwhile: () => t.send({ winner: 5 }) });
    const player = await t.player('winner');
    expect([player.division, player.lastResult, zones(player)]).toEqual([
      'Bronze',
      null,
      ['winner promote', 'second stay'],
    ]);
    expect(await t.groups(2)).toMatchObject([{ division: 'Bronze', size: 2 }]);
  });

  it('leaves a new score in no group if its round is settled before the erasure ends', async () => {
    const t = await newLeagueTest();
    await t.send({ winner: 3, second: 2 });
    const at = Date.now();
    await t.wait(1000);
    await t.send({ winner: 1 });
    await t.begin(2);
    await t.settle(1);
    await erase(t, 'winner', { at });
    expect(
      (await t.stores.entries.get({ ...t.board, tally: 'season:r1', playerId: 'winner' })).standing.values,
    ).toEqual([1]);
    expect(await t.moves(1)).toEqual({ second: 'Bronze' });
    expect(await t.player('winner', 1)).toMatchObject({ status: 'unplaced', division: 'Bronze', lastResult: null });
  });
});

it('leaves nothing of a league when its board is purged', async () => {
  const t = await secondRound();
  await t.stores.catalog.delete(t.board, (board) => schedulePurge(t.stores.jobs, board, board));
  await t.wait(PURGE_DELAY_MS);
  await t.runDueJobs();
  expect(itemsWith(t, t.board.incarnation)).toEqual([]);
});

describe('a restore', () => {
  async function leagueRecordsOf(t) {
    const { records, pagination } = await t.ask('getExport', {});
    expect(pagination.hasMore).toBe(false);
    return records.filter(({ type }) => type === 'league');
  }

  it('keeps divisions, groups and results, and goes on with the running round', async () => {
    const t = await secondRound();
    // The ban changes the ranks of the settled round. Its zones must stay, although the copy has yet to seal it.
    await t.ban('winner');
    const records = await leagueRecordsOf(t);
    const copy = await t.newBoard({ league: null, sealAfterSeconds: null }, { gameId: 'copy', board: t.board.board });
    const { gameId, incarnation } = copy.board;
    const restore = (some) => t.ask('importLeagueRecords', { gameId, body: { records: some } });
    // The events are committed as late as a slow stream could: after the running round, and before its groups.
    await restore(records.slice(0, records.findLastIndex(({ kind }) => kind === 'round') + 1));
    await t.wait(CACHES_EXPIRE_MS);
    await t.commit(...t.events.map((event) => ({ type: 'score', event: { ...event, gameId, incarnation } })));
    expect(await copy.groups(2)).toEqual([]);
    for (const _ of ['first', 'repeat']) await restore(records);
    await copy.update({ league: THREE_DIVISIONS, sealAfterSeconds: 0 });
    await copy.ban('winner');

    async function stateOf(league) {
      const players = await Promise.all(
        ['winner', 'second', 'third', 'newcomer'].flatMap((id) => [league.player(id, 1), league.player(id)]),
      );
      const shown = players.map((each) => [each.status, each.division, each.group, each.lastResult, zones(each)]);
      return [shown, await league.results(1), await league.groups(1), await league.groups(2)];
    }
    expect(await stateOf(copy)).toEqual(await stateOf(t));

    await t.wait(1);
    await copy.ban('winner', 'unban');
    await copy.send({ third: 9 });
    await t.begin(3);
    await copy.settle(2);
    expect(await copy.moves(2)).toEqual({ winner: 'Gold', second: 'Bronze', third: 'Silver' });
  });

  it('exports every group and assigned division of several leagues, when they take several steps', async () => {
    const t = await newLeagueTest({ league: { ...THREE_DIVISIONS, groupSize: 200 } });
    const other = await t.newBoard();
    await other.send({ a: 1 });
    await t.send({ a: 1 });
    const round = await t.stores.leagueRounds.read({ ...t.board, tally: 'season:r1' });
    for (let index = 1; index < 7; index++) {
      await t.stores.seatCounters.skipPast(round, { level: 0, counter: 0, index }, 0);
      await t.send({ [`p${index}`]: 1 });
    }
    for (let i = 0; i < 201; i++) await t.assign(`new${i}`, 'Gold');

    const byKind = Object.groupBy(await leagueRecordsOf(t), ({ kind }) => kind);
    const counts = Object.entries(byKind).map(([kind, own]) => [
      kind,
      new Set(own.map((each) => JSON.stringify(each))).size,
      own.length,
    ]);
    expect(counts.sort()).toEqual([
      ['division', 201, 201],
      ['group', 8, 8],
      ['groups-end', 2, 2],
      ['round', 2, 2],
    ]);
  });

  it('refuses a group that would seat a player twice, or that is too large', async () => {
    const t = await secondRound();
    const group = (await leagueRecordsOf(t)).findLast(({ kind }) => kind === 'group');
    const restore = (changes) => t.ask('importLeagueRecords', { body: { records: [{ ...group, ...changes }] } });
    await expect(restore({ id: '0-0-5' })).rejects.toMatchObject({ code: 'conflict' });
    await expect(restore({ seats: [{ number: 0, playerId: 'other' }] })).rejects.toMatchObject({ code: 'conflict' });
    await expect(restore({ seats: [{ number: 4, playerId: 'other' }] })).rejects.toThrow(/groupSize/);
  });
});

describe('a league with other settings', () => {
  async function resultsAfterRound(t) {
    await t.begin(2);
    await t.settle(1);
    return (await t.results(1)).map(({ playerId, rank, score, to }) => `${rank} ${playerId} ${score} ${to}`);
  }

  it('ranks a group by the totals of its parts, once a player has the required ones', async () => {
    const t = await newLeagueTest({ operator: 'best', parts: { required: 2 } });
    await t.send({ a: 1, b: 2, short: 99 }, { part: 'one' });
    await t.send({ a: 5, b: 1 }, { part: 'two' });
    expect(await t.groups(1)).toMatchObject([{ size: 3 }]);
    expect(zones(await t.player('short'))).toEqual(['a promote', 'b stay']);
    expect(await resultsAfterRound(t)).toEqual(['1 a 6 Silver', '2 b 3 Bronze']);
  });

  it('ranks averages densely, and leaves out a player with too few events', async () => {
    const columns = [{ name: 'score', order: 'desc', decimals: 1 }];
    const t = await newLeagueTest({ operator: 'average', columns, minEvents: 2, ties: 'dense' });
    await t.send({ a: 1, b: 2, c: 1, once: 99 });
    await t.send({ a: 2, b: 1, c: 1 });
    expect((await t.player('once')).players.map(({ rank }) => rank)).toEqual([1, 1, 2]);
    expect(await resultsAfterRound(t)).toEqual(['1 a 1.5 Silver', '1 b 1.5 Bronze', '2 c 1 Bronze']);
  });

  it('gives no place to a player who has expired by the end of the round', async () => {
    const t = await newLeagueTest({ expireAfterSeconds: 1800 });
    await t.send({ idle: 9 });
    await t.wait(0.75 * HOUR);
    await t.send({ active: 1 });
    expect(await resultsAfterRound(t)).toEqual(['1 active 1 Silver']);
  });

  it('seats players by the default period only, and sends one league.settled with its counts', async () => {
    const t = await newLeagueTest({ periods: ['daily', 'weekly', 'all-time'] });
    const receiver = await startReceiver();
    const webhook = { gameId: 'default', id: 'hook', incarnation: 'i', url: receiver.url, events: ['league.settled'] };
    await t.stores.webhooks.save(webhook, async () => webhook);
    await t.send({ a: 1, b: 2, c: 3, d: 4, e: 5 });
    const { id } = (await t.player('a')).period;
    await expect(t.player('a', 'weekly')).rejects.toMatchObject({ code: 'period_not_found' });
    await t.wait(12 * HOUR);
    await t.settle(id);
    await t.ban('a');
    await t.runUntil((seconds) => seconds > 5);

    await runDueLanes(t.stores.jobs, () => workerWith(t.stores), { side: 'internet' });
    const data = { board: t.board.board, period: { id }, groups: 2, players: 5 };
    expect(receiver.verified(await t.stores.webhooks.secretOf(webhook))).toMatchObject([
      { type: 'league.settled', data },
    ]);
    expect(await t.results('previous', { limit: 1 })).toHaveLength(5);
  });
});
