import pMap from 'p-map';
import { beforeAll, describe, it } from 'vitest';
import { createArchive, showResultRow } from '../../lambdas/stores/archive.ts';
import { json } from '../cli/run.js';
import { connect, scores } from '../support/client.js';
import { ADDITIONS, UNFINISHED_WORK } from './built-upon.js';
import { openRelease } from './open-release.js';
import { startFixtureReceiver } from './receiver.js';
import { fileOf, fixtureOf, VERSIONS } from './versions.js';

const XP = [
  ['ann', 42],
  ['zoë/1', 35],
  ['cat', 20],
];

// The tests that only read come first. The others mostly wait for jobs, so they run at once.
describe.each(VERSIONS)('on what %s stored', (version) => {
  const given = fixtureOf(version, 'given');
  const { key, receipts, replies, tokens, tokenReplies = {} } = given;
  let receiver;
  let stack;
  let game;
  beforeAll(async () => {
    receiver = await startFixtureReceiver();
    stack = await openRelease(version);
    game = connect({ url: stack.url, key });
    return () => stack.stop().finally(receiver.close);
  });

  it('returns the same replies to the old keys, tokens, cursors and receipts', async ({ expect }) => {
    const readsWith = (key, byPath) => Object.entries(byPath).map(([path, reply]) => ({ key, path, reply }));
    const withTokens = Object.entries(tokenReplies).flatMap(([name, byPath]) => readsWith(tokens[name], byPath));
    const check = ({ key, path, reply }) =>
      expect.poll(() => game.ok('GET', path, { key }), { message: path }).toMatchObject(reply);
    await pMap([...readsWith(key, replies), ...withTokens], check, { concurrency: 8 });
  });

  it('ranks the score that was still queued', async ({ expect }) => {
    expect(await game.settle(receipts.queued)).toMatchObject({ status: 'ranked' });
    expect(scores(await game.onBoard('queue').read('country/JP'))).toEqual([['late', 7]]);
  });

  it('reads the top of a sealed result from its export, as for one that is too large to bring back', async ({
    expect,
  }) => {
    const { exports } = fixtureOf(version, 'stored');
    const [file, standings] = Object.entries(exports).find(([key]) => /\/cup\/.*\.ndjson$/.test(key));
    const [gameId, board, incarnation, ...tally] = file.split('/').slice(0, -1);
    const archive = createArchive({ get: async (key) => exports[key] });
    const head = await archive.topRowsOf({ gameId, board, incarnation, tally: tally.join(':') });
    const rules = await game.ok('GET', `/v1/boards/${board}`);
    expect(head.map((row) => showResultRow(row, rules))).toMatchObject(
      standings
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line)),
    );
  });

  it('counts no old event again, keeps a ban, and moderates old events', async ({ expect }) => {
    const xp = game.onBoard('xp');
    await xp.send([
      { playerId: 'ann', eventId: 'first', score: 30 },
      { playerId: 'ann', score: 1 },
      { playerId: 'cheat', score: 1 },
    ]);
    expect(scores(await xp.read())).toEqual([['ann', 43], ...XP.slice(1)]);
    await game.ok('POST', `/v1/receipts/${receipts.second}/void`);
    await game.ok('POST', `/v1/receipts/${receipts.held}/release`);
    await expect.poll(async () => scores(await xp.read())).toEqual([['dan', 5000], XP[1], ['ann', 31], XP[2]]);
  });

  it.concurrent("imports the game's export", async ({ expect }) => {
    const env = { RANKLINE_URL: stack.url, RANKLINE_KEY: stack.key, NODE_OPTIONS: stack.clockOption };
    await json(['import', fileOf(version, 'game.ndjson'), '--game', 'copy'], { env });
    const copy = connect(stack).onBoard('xp');
    await expect.poll(async () => scores(await copy.read('global', { gameId: 'copy' }))).toEqual(XP);
  });

  it.concurrent('finds the old events for a bulk action', async ({ expect }) => {
    const filter = { board: 'xp', scoreAbove: 1 };
    const { jobId } = await game.ok('POST', '/v1/bulk-actions', { body: { action: 'hold', filter } });
    await expect.poll(() => game.ok('GET', `/v1/jobs/${jobId}`)).toMatchObject({ status: 'done' });
    expect(scores(await game.onBoard('xp').read())).toEqual([['ann', 1]]);
  });

  it.concurrent('revises a sealed result', async ({ expect }) => {
    await game.ok('POST', `/v1/receipts/${receipts.annsLap}/void`);
    const { period } = replies['/v1/leaderboards/tournament/cup'];
    await expect
      .poll(() => game.onBoard('laps').read('tournament/cup'))
      .toMatchObject({
        period: { sealed: true, revision: period.revision + 1 },
        players: [{ playerId: 'cat' }, { playerId: 'dan' }],
      });
  });

  if (version === '0.1.0') return;
  it.concurrent.for(Object.entries({ ...ADDITIONS, ...UNFINISHED_WORK }))('%s', ([, check], { expect }) => {
    const waiting = connect({ url: stack.url, key: given.waiting.key });
    return check({ expect, given, stack, receiver, game, waiting });
  });
});
