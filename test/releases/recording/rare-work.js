// Work that only a large, replicated or upgraded stack does. Its data folder is not kept, only samples of its writes.
import { once } from 'node:events';
import { Webhook } from 'standardwebhooks';
import { WebSocket } from 'ws';
import { apiOf, createGame, until } from './api.js';
import { FAR_SPAN, LEAGUE } from './kept-game.js';

export const PEER_SECRET = 'the-secret-of-the-two-regions-in-a-recording';

const eventsOf = (count, eventAt) => Object.fromEntries(Array.from({ length: count }, (_, i) => [`e${i}`, eventAt(i)]));

/** Exports a result in slices, recomputes it after moderation, and runs the jobs that change a board. */
async function workOnLargeBoard(stack) {
  const api = apiOf(stack, await createGame(stack, 'large'));
  const { call } = api;
  const settings = { operator: 'sum', ties: 'dense', teams: { segment: 'country' }, sealAfterSeconds: 0 };
  await call('PUT boards/big', { ...settings, guard: { holdOutliers: 6 } });
  await call('PUT tournaments/cup', { board: 'big', ...FAR_SPAN });
  const event = (i) => ({
    board: 'big',
    tournamentId: 'cup',
    playerId: `p${i < 40 ? i % 12 : i}`,
    score: i + 1,
    country: 'SE',
  });
  const receipts = await api.post(eventsOf(80, event));
  await call('POST tournaments/cup/close');
  await api.untilSealed('tournament/cup');
  await call(`POST receipts/${receipts.e0}/void`);
  await call('PUT players/p1/ban', { boards: ['big'] });
  await call('PUT players/p3?move=true', { country: 'NO' });
  const run = async (request, body) => api.untilDone((await call(request, body)).jobId);
  await run('POST bulk-actions', { action: 'hold', filter: { playerIds: ['p2'] } });
  await Promise.all([run('POST boards/big/clone', { to: 'copy' }), run('POST boards/big/verify')]);
  await Promise.all([
    run('PUT boards/big', { minEvents: 2 }),
    run('POST boards/copy/rebuild'),
    run('DELETE players/p4'),
  ]);
}

/** Settles a round while a player waits for their group in the next, and then deletes the game. */
async function settleAndDelete(stack) {
  const api = apiOf(stack, await createGame(stack, 'brief'));
  const turn = new Date(stack.now() + 15_000).toISOString();
  const seasons = [
    { id: 'one', startsAt: FAR_SPAN.startsAt, endsAt: turn },
    { id: 'two', startsAt: turn, endsAt: FAR_SPAN.endsAt },
  ];
  await api.call('PUT boards/ladder', { ...LEAGUE, periods: [], seasons });
  await api.post({ early: { board: 'ladder', playerId: 'ann', score: 1 } });
  await until(() => stack.now() > Date.parse(turn));
  await api.post({ late: { board: 'ladder', playerId: 'ann', score: 1 } });
  await until(async () => (await api.call('GET leagues/ladder/players/ann')).status === 'placed');
  await api.call('PUT boards/ladder', { league: null, sealAfterSeconds: 1 });
  const root = apiOf(stack, stack.key);
  await root.untilDone((await root.call('DELETE games/brief')).jobId);
}

/** Has one request of each type sent to the peer, and then takes each back as if the peer had sent it. */
async function replicate(stack, peerRequests) {
  const api = apiOf(stack, await createGame(stack, 'abroad'));
  await api.call('PUT boards/shared', { replicate: true, sealAfterSeconds: 0 });
  await api.call('PUT tournaments/cup', { board: 'shared', ...FAR_SPAN });
  await api.post({ sent: { board: 'shared', tournamentId: 'cup', playerId: 'ann', score: 1 } });
  await api.call('PUT players/cheat/ban', { shadow: true });
  await api.call('PUT players/ann?move=true', { country: 'NO' });
  await api.call('POST boards/shared/catch-up', {});
  await api.call('POST tournaments/cup/close');
  await until(() => new Set(peerRequests().map(({ parcel }) => parcel.type)).size === 4);
  for (const { from, to, ...request } of peerRequests()) {
    const [body, now] = [JSON.stringify({ ...request, from: to, to: from }), new Date(stack.now())];
    const headers = {
      'webhook-id': 'id',
      'webhook-timestamp': `${Math.floor(now / 1000)}`,
      'webhook-signature': new Webhook(Buffer.from(PEER_SECRET), { format: 'raw' }).sign('id', now, body),
    };
    const response = await fetch(`${stack.url}/v1/peer`, { method: 'POST', headers, body });
    if (!response.ok) throw new Error(`A peer's request gave ${await response.text()}`);
  }
}

/** Only a tally of some thousand players is brought up to date, loaded and verified in slices. */
async function changeCrowdedBoard(stack) {
  const api = apiOf(stack, await createGame(stack, 'crowded'));
  await api.call('PUT boards/crowd');
  for (let batch = 0; batch < 8; batch++) {
    const eventAt = (_, i) => ({ board: 'crowd', playerId: `p${batch}-${i}`, eventId: 'only', score: i });
    await api.call('POST scores', { events: Array.from({ length: 500 }, eventAt) });
  }
  await api.untilDone((await api.call('PUT boards/crowd', { minEvents: 1 })).jobId);
  await api.untilDone((await api.call('POST boards/crowd/rebuild')).jobId);
  await api.untilDone((await api.call('POST boards/crowd/verify')).jobId);
}

async function subscribe(stack) {
  const { call } = apiOf(stack, stack.key);
  await call('PUT boards/live');
  const socket = new WebSocket(`${(await call('GET config')).webSocketUrl}?access_token=${stack.key}`);
  await once(socket, 'open');
  socket.send(JSON.stringify({ action: 'subscribe', view: '/v1/leaderboards/global?board=live', playerId: 'ann' }));
  await once(socket, 'message');
  socket.close();
}

export async function doRareWork(stack, peerRequests) {
  await apiOf(stack, stack.key).call('POST dead-letters/redrive', {});
  await Promise.all([
    workOnLargeBoard(stack),
    settleAndDelete(stack),
    replicate(stack, peerRequests),
    changeCrowdedBoard(stack),
    subscribe(stack),
  ]);
  await apiOf(stack, stack.key).call('PUT degraded', { enabled: true });
}
