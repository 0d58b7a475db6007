// The game `kept` has one of each thing that lasts. Once it is played, none of its jobs is due for days.
import { apiOf, createGame, until } from './api.js';

export const FAR_SPAN = { startsAt: '2026-01-01T00:00Z', endsAt: '2100-01-01T00:00Z' };
export const LEAGUE = {
  operator: 'sum',
  periods: ['weekly'],
  sealAfterSeconds: 0,
  league: {
    groupSize: 3,
    divisions: [
      { name: 'Bronze', promote: 1 },
      { name: 'Gold', relegate: 1 },
    ],
  },
};

const BOARDS = {
  xp: {
    operator: 'sum',
    periods: ['all-time', 'weekly'],
    segments: ['country', 'league'],
    sealAfterSeconds: null,
    guard: { holdAbove: 1000 },
  },
  laps: {
    columns: [{ name: 'seconds', order: 'asc', decimals: 3, label: 'Time', format: 'duration' }, { name: 'coins' }],
    ties: 'shared',
    sealAfterSeconds: 0,
  },
  queue: {},
  levels: {
    title: 'Levels ★',
    tags: ['campaign'],
    metadata: { icon: 'star' },
    visibility: 'public',
    cacheSeconds: 2,
    columns: [{ name: 'stars', unit: '★' }],
    parts: { best: 2, required: 2 },
    periods: ['all-time', 'weekly'],
    sealAfterSeconds: 0,
    segments: ['clan'],
    teams: { segment: 'clan', best: 2 },
    ties: 'dense',
    tiers: [{ name: 'first', topRank: 1 }],
    maxAttempts: 2,
  },
  aim: {
    operator: 'average',
    columns: [{ name: 'hits', decimals: 2 }],
    periods: ['all-time', 'monthly'],
    seasons: [{ id: 'long', ...FAR_SPAN }],
    timeZone: 'Europe/Berlin',
    resetAt: '04:00',
    weekStartsOn: 'sunday',
    minEvents: 2,
    expireAfterSeconds: 30 * 86_400,
    clientWrites: true,
    tiers: [{ name: 'sharp', score: 50 }],
    guard: { min: 0, max: 100, holdBelow: 1, holdOutliers: 6, maxEventsPerMinute: 100 },
    shards: 2,
    layout: 'bucketed',
    exactRanks: 1000,
  },
  ladder: LEAGUE,
  rating: { operator: 'latest', columns: [{ decimals: 'any' }], tiers: [{ name: 'half', topPercent: 50 }] },
  duel: { operator: 'sum' },
};

const on = (board) => (playerId, score, more) => ({ board, playerId, score, ...more });
const [xp, levels, aim, ladder, rating, duel] = ['xp', 'levels', 'aim', 'ladder', 'rating', 'duel'].map(on);
const lap = (playerId, seconds) => on('laps')(playerId, { seconds, coins: 3 }, { tournamentId: 'cup' });
const level = (playerId, part, stars) => levels(playerId, stars, { part });

const FIRST_WEEK = {
  first: xp('ann', 30, { metadata: { replay: 'r/1' } }),
  second: xp('ann', 12),
  segmented: xp('zoë/1', 35, { country: 'DE', segments: { league: 'gold' } }),
  counted: xp('cat', 20),
  voided: xp('cat', 99),
  held: xp('dan', 5000),
  banned: xp('cheat', 900),
  erased: xp('forget-me', 25),
  annsLap: lap('ann', 81.046),
  tiedLap: lap('cat', 81.046),
  slowLap: lap('dan', 90.5),
  annsCave: level('ann', 'cave', 3),
  annsPeak: level('ann', 'the-highest-peak', 2),
  catsCave: level('cat', 'cave', 1),
  catsSecondCave: level('cat', 'cave', 3),
  noAttemptLeft: level('cat', 'cave', 9),
  catsPeak: level('cat', 'the-highest-peak', 2),
  dansCave: level('dan', 'cave', 1),
  dansPeak: level('dan', 'the-highest-peak', 2),
  voidedAfterSeal: level('dan', 'the-highest-peak', 8),
  tooFewParts: level('eve', 'cave', 2),
  annsAim: aim('ann', 60),
  annsSecondAim: aim('ann', 70.25),
  tooFewEvents: aim('cat', 40),
  aboveMax: aim('cat', 101),
  longAgo: aim('dan', 10, { occurredAt: '2026-01-10T00:00Z' }),
  expired: aim('dan', 20, { occurredAt: '2026-01-11T00:00Z' }),
  promoted: ladder('ann', 9),
  stayed: ladder('cat', 5),
  archived: rating('ann', 1500.5),
  inTournament: duel('ann', 4, { tournamentId: 'open' }),
  shadowed: duel('ghost', 8),
  bannedForYears: duel('rude', 7),
  bannedForADay: duel('sorry', 3),
  heldInBulk: duel('bot', 600),
};

async function createKeys({ call }) {
  const limited = { role: 'write', name: 'Aim server', boards: ['aim'], expiresAt: FAR_SPAN.endsAt };
  const revoked = await call('POST keys', { role: 'read' });
  await call(`DELETE keys/${revoked.id}`);
  return {
    limited: await call('POST keys', limited),
    signed: await call('POST keys', { role: 'write', signed: true }),
    revoked,
  };
}

async function createProfiles({ call }) {
  const players = [
    { playerId: 'ann', displayName: 'Ann ♞', avatarUrl: 'https://cdn.example/ann.png', country: 'SE' },
    { playerId: 'cat', displayName: 'Cat Ångström' },
    { playerId: 'forget-me', displayName: 'Forget-me' },
  ];
  await call('PUT players', { players });
  for (const [playerId, clan] of Object.entries({ ann: 'owls', cat: 'owls', dan: 'bats', eve: 'bats' })) {
    await call(`PUT players/${playerId}`, { segments: { clan } });
  }
  await call('PUT players/ann/friends', { playerIds: ['zoë/1'] });
  await call('PUT teams/owls', { displayName: 'The Owls', avatarUrl: 'https://cdn.example/owls.png' });
}

async function moderate({ call }, receipts) {
  await call(`POST receipts/${receipts.voided}/void`, { reason: 'A bug gave too much' });
  await call('PUT players/cheat/ban');
  await call('PUT players/ghost/ban', { shadow: true, reason: 'Aimbot' });
  await call('PUT players/rude/ban', { until: FAR_SPAN.endsAt, boards: ['duel'] });
  await call('PUT players/sorry/ban', { until: '2026-03-05T00:00Z' });
  const filter = { board: 'duel', playerIds: ['bot', 'cat'], scoreAbove: 500 };
  return {
    bulkAction: (await call('POST bulk-actions', { action: 'hold', filter, reason: 'Bots' })).jobId,
    erasure: (await call('DELETE players/forget-me', { reason: 'They asked' })).jobId,
  };
}

/** Plays Wednesday of 2026-W10, and returns what the stack handed out. */
export async function playFirstWeek(stack, receiver) {
  const limits = { eventsPerSecond: 1000, readsPerSecond: 1000, signInsPerSecond: 100, boards: 50, entries: 10_000 };
  const key = await createGame(stack, 'kept', { title: 'Kept', limits, anonymousPlayers: true });
  const api = apiOf(stack, key);
  const { call } = api;
  for (const [id, settings] of Object.entries(BOARDS)) await call(`PUT boards/${id}`, settings);
  await call('PUT tournaments/cup', { board: 'laps', ...FAR_SPAN });
  await call('PUT tournaments/open', { board: 'duel', ...FAR_SPAN, maxPlayers: 2, clientJoins: true, maxAttempts: 1 });
  await call('POST tournaments/open/join', { playerId: 'ann' });
  await call('PUT webhooks/prizes', { url: `${receiver.url}/prizes`, events: ['tournament.sealed', 'league.settled'] });
  await call('POST webhooks/prizes/test');
  await call('PUT webhooks/gone', { url: `${receiver.url}/gone`, events: ['tournament.sealed'] });
  await createProfiles(api);
  const keys = await createKeys(api);

  const receipts = await api.post(FIRST_WEEK);
  const match = { board: 'duel', matchId: 'm1', players: [{ playerId: 'cat', scoreDelta: 2, result: 'win' }] };
  receipts.match = (await call('POST matches?wait=true', match)).events[0].receipt;
  const jobs = await moderate(api, receipts);
  jobs.reset = (await call('POST boards/rating/reset')).jobId;
  jobs.clone = (await call('POST boards/duel/clone', { to: 'best-duel', settings: { operator: 'best' } })).jobId;
  await call('POST tournaments/cup/close');
  await api.untilSealed('tournament/cup');
  for (const jobId of Object.values(jobs)) await api.untilDone(jobId);
  await until(async () => (await call('GET webhooks/gone/deliveries')).deliveries.length > 1);
  return { key, keys, receipts, jobs };
}

/** Plays Monday of the next week, on which the first is sealed and its league round is settled. */
export async function playSecondWeek(stack, given, receiver) {
  const api = apiOf(stack, given.key);
  const { call } = api;
  await api.untilSealed('global?board=levels&period=2026-W10');
  await until(() => receiver.requests.some(({ body }) => body.includes('league.settled')));
  await call(`POST receipts/${given.receipts.voidedAfterSeal}/void`);
  await api.untilSealed('global?board=levels&period=2026-W10', 2);

  // The message for the webhook `gone` has now failed for days.
  await until(async () => (await call('GET jobs?type=webhook&status=failed')).jobs.length > 0);

  await call('PUT leagues/ladder/players/eve', { division: 'Gold' });
  await call('PUT players/eve?move=true', { segments: { clan: 'owls' } });
  Object.assign(given.receipts, await api.post({ inGold: ladder('ann', 4), afterReset: rating('cat', 1200) }));
  await until(async () => (await call('GET leagues/ladder/players/ann')).status === 'placed');

  const tokenOf = async (playerId, key) =>
    (await apiOf(stack, key).call(`POST players/${playerId}/token`, { expiresInSeconds: 86_400 })).token;
  const deviceSecret = 'the-secret-of-a-device-that-signs-in';
  const device = await apiOf(stack).call('POST sign-in', { gameId: 'kept', deviceSecret, displayName: 'Guest' });
  given.device = { deviceSecret, playerId: device.playerId };
  given.tokens = {
    ann: await tokenOf('ann', given.key),
    ghost: await tokenOf('ghost', given.key),
    limited: await tokenOf('cat', given.keys.limited.key),
    device: device.token,
  };
  Object.assign(given.receipts, await apiOf(stack, device.token).post({ fromDevice: aim(device.playerId, 30) }));
}
