// What data.test.js checks of the features that came with release 0.2.0. recording/ shows how their data came about.
import { Webhook } from 'standardwebhooks';
import { connect, ids, scores } from '../support/client.js';

const teamsOf = async (game) =>
  (await game.ok('GET', '/v1/team-leaderboard?board=levels')).teams.map(({ teamId, score }) => [teamId, score]);

/** Each of these adds to the game `kept`, on a board of its own, so that all can run at once. */
export const ADDITIONS = {
  async 'adds to stored parts, teams and attempts'({ expect, game }) {
    const levels = game.onBoard('levels');
    const outcomes = await levels.send([
      { playerId: 'eve', part: 'the-highest-peak', score: 3 },
      { playerId: 'dan', part: 'cave', score: 4 },
      { playerId: 'cat', part: 'cave', score: 9 },
    ]);
    expect(outcomes.map(({ status, reason }) => reason ?? status)).toEqual(['ranked', 'ranked', 'attempts_exhausted']);
    const rows = (await levels.read()).players.map(({ rank, playerId, score }) => `${rank} ${playerId} ${score}`);
    expect(rows).toEqual(['1 dan 6', '2 ann 5', '2 cat 5', '2 eve 5']);
    await expect
      .poll(() => teamsOf(game))
      .toEqual([
        ['owls', 10],
        ['bats', 6],
      ]);
  },

  async "seats players by their stored divisions, in a league's stored group"({ expect, game }) {
    await game.onBoard('ladder').send(['ann', 'eve', 'cat'].map((playerId) => ({ playerId, score: 1 })));
    const placeOf = (playerId) => game.ok('GET', `/v1/leagues/ladder/players/${playerId}`);
    await expect.poll(() => placeOf('cat')).toMatchObject({ status: 'placed', division: 'Bronze' });
    const players = [
      { playerId: 'ann', score: 5 },
      { playerId: 'eve', score: 1 },
    ];
    await expect.poll(() => placeOf('eve')).toMatchObject({ division: 'Gold', players });
  },

  async 'takes scores from old tokens and limited keys, and adds them to averages'({ expect, stack, given }) {
    const withKey = (key) => connect({ url: stack.url, key });
    await withKey(given.tokens.limited)
      .onBoard('aim')
      .send([{ playerId: 'cat', score: 50 }]);
    await withKey(given.tokens.device)
      .onBoard('aim')
      .send([{ playerId: given.device.playerId, score: 32 }]);
    await withKey(given.keys.limited.key)
      .onBoard('aim')
      .post([{ playerId: 'dan', score: 30 }]);
    await expect
      .poll(async () => scores(await withKey(given.key).onBoard('aim').read()))
      .toEqual([
        ['ann', 65.13],
        ['cat', 45],
        [given.device.playerId, 31],
        ['dan', 20],
      ]);
  },

  async "keeps the limits of old keys, and a device's player"({ expect, game, given: { keys, device }, stack }) {
    const statusFor = async (key, headers) => (await game.call('GET', '/v1/boards/duel', { key, headers })).status;
    const now = new Date(stack.now());
    const signature = {
      'webhook-id': 'id',
      'webhook-timestamp': `${Math.floor(now / 1000)}`,
      'webhook-signature': new Webhook(keys.signed.signingSecret).sign('id', now, ''),
    };
    expect(await statusFor(keys.limited.key)).toBe(403);
    expect(await statusFor(keys.revoked.key)).toBe(401);
    expect([await statusFor(keys.signed.key), await statusFor(keys.signed.key, signature)]).toEqual([401, 200]);
    const body = { gameId: 'kept', deviceSecret: device.deviceSecret };
    expect(await game.ok('POST', '/v1/sign-in', { key: null, body })).toMatchObject({ playerId: device.playerId });
  },

  async "goes on with the feed from an old cursor, and with a reset board's new ranking"({ expect, game, given }) {
    const rating = game.onBoard('rating');
    await rating.send([{ playerId: 'dan', eventId: 'new', score: 1300 }]);
    expect(ids(await rating.read())).toEqual(['dan', 'cat']);
    const query = { board: 'rating', order: 'oldest', cursor: given.feedCursor };
    await expect.poll(() => game.ok('GET', '/v1/events', { query })).toMatchObject({ events: [{ eventId: 'new' }] });
  },

  async "keeps a tournament's places, and each kind of ban until it is lifted"({ expect, game }) {
    const join = async (playerId) =>
      (await game.call('POST', '/v1/tournaments/open/join', { body: { playerId } })).status;
    expect([await join('cat'), await join('dan')]).toEqual([200, 409]);
    const duel = game.onBoard('duel');
    await duel.send(['ghost', 'rude', 'sorry'].map((playerId) => ({ playerId, score: 10 })));
    expect(ids(await duel.read())).toEqual(['sorry', 'ann', 'cat']);
    await game.ok('DELETE', '/v1/players/ghost/ban');
    await expect.poll(async () => scores(await duel.read())[0]).toEqual(['ghost', 18]);
  },

  async 'retries a job that had used up its retries'({ expect, game, receiver }) {
    const { jobs } = await game.ok('GET', '/v1/jobs?type=webhook&status=failed');
    await game.ok('POST', `/v1/jobs/${jobs[0].id}/retry`);
    await expect
      .poll(() => receiver.requests.find(({ path }) => path === '/gone')?.body)
      .toContain('tournament.sealed');
  },

  async 'lists and removes an old dead letter'({ expect, stack }) {
    const root = connect(stack);
    const { deadLetters } = await root.ok('GET', '/v1/dead-letters');
    expect(deadLetters).toMatchObject([{ kind: 'malformed' }]);
    await root.ok('DELETE', `/v1/dead-letters/${deadLetters[0].id}`);
  },
};

/** The stack finishes these by itself, in the game `waiting`. */
export const UNFINISHED_WORK = {
  async 'applies the messages that were in the stream, and lifts a ban that has run out'({ expect, waiting }) {
    await expect.poll(async () => ids(await waiting.onBoard('main').read())).toEqual(['stays', 'paroled', 'pardoned']);
    await expect.poll(async () => ids(await waiting.onBoard('stream').read())).toEqual(['eve', 'ann']);
    await expect.poll(async () => ids(await waiting.onBoard('stream').read('country/NO'))).toEqual(['ann']);
  },

  async 'finishes the jobs that were queued or at a checkpoint'({ expect, waiting, given, stack }) {
    const poll = (path) => expect.poll(() => waiting.ok('GET', `/v1/${path}`), { message: path });
    for (const jobId of Object.values(given.waiting.jobs))
      await poll(`jobs/${jobId}`).toMatchObject({ status: 'done' });
    await poll('jobs?type=purge').toMatchObject({ jobs: [{ board: 'doomed', status: 'done' }] });
    const deletions = () => connect(stack).ok('GET', '/v1/jobs?type=delete-game');
    await expect.poll(deletions).toMatchObject({ jobs: [{ status: 'done' }] });

    const sealed = { period: { sealed: true }, players: [{ playerId: 'ann' }] };
    await poll('leaderboards/tournament/final').toMatchObject(sealed);
    await poll('leaderboards/global?board=reset&period=archive:1').toMatchObject(sealed);
    await poll('leagues/ladder/results?period=season:one').toMatchObject({
      results: [{ playerId: 'ann', to: 'Gold' }],
    });
    for (const [board, total] of Object.entries({ clone: 1, rebuilt: 1, bulk: 0, stricter: 0, idle: 0, reset: 0 })) {
      await poll(`leaderboards/global?board=${board}`).toMatchObject({ total });
    }
  },

  async 'sends a refused webhook message again, under its id and secret'({ expect, receiver, given }) {
    const { messageId, secret } = given.waiting.webhook;
    const resent = () => receiver.requests.find(({ headers }) => headers['webhook-id'] === messageId);
    await expect.poll(resent).toBeDefined();
    const { headers, body } = resent();
    const sentAt = new Date(headers['webhook-timestamp'] * 1000);
    expect(headers['webhook-signature']).toBe(new Webhook(secret).sign(messageId, sentAt, body));
    expect(JSON.parse(body)).toMatchObject({ type: 'event.held', data: { playerId: 'eve', score: 100 } });
  },
};
