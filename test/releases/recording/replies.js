import { apiOf } from './api.js';

/** These tell of the moment of a read, or may take any form. */
const MOMENTARY = ['generatedAt', 'materializedVersion', 'freshness', 'lagMs', 'version', 'nextCursor'];

/** Each of these is also read from its second item on, with the cursor that the release gave for it. */
const LISTS = `
  leaderboards/global?board=xp leaderboards/global?board=levels leaderboards/global?board=levels&period=2026-W10
  team-leaderboard?board=levels team-leaderboard?board=levels&period=2026-W10 boards/levels/parts
  boards/levels/segments/clan boards/xp/periods leagues/ladder/results?period=2026-W10
  boards tournaments holds keys bans audit?playerId=cat events?board=duel events?board=xp&order=oldest
  players/ann/entries?board=aim players/cat/events players/ann/history?board=xp webhooks/prizes/deliveries`;

const READS = `
  leaderboards/global?board=xp&include=metadata leaderboards/global?board=xp&period=2026-W10
  leaderboards/global/friends?board=xp&playerId=ann leaderboards/country/SE?board=xp leaderboards/league/gold?board=xp
  leaderboards/global?board=laps leaderboards/tournament/cup leaderboards/tournament/open tournaments/open/players
  leaderboards/global?board=levels&part=the-highest-peak leaderboards/clan/owls?board=levels&include=tier
  leaderboards/global?board=levels&period=2026-W10&part=cave team-leaderboard/rank?board=levels&teamId=owls teams/owls
  leaderboards/global?board=aim&include=tier leaderboards/global?board=aim&period=season:long
  leaderboards/global?board=rating leaderboards/global?board=rating&period=archive:1
  leaderboards/global?board=duel leaderboards/global?board=best-duel leaderboards/global/search?board=levels&name=ang
  leagues/ladder/players/ann leagues/ladder/players/eve leagues/ladder/players/cat?period=2026-W10 leagues/ladder/groups
  players/ann players/ann/friends players/eve/export players?name=ann players/forget-me/events
  audit keys?include=revoked webhooks`;

/** What each token of `given.tokens` reads. The shadow-banned `ghost` still sees themselves. */
const TOKEN_READS = {
  ann: 'me players/ann',
  ghost: 'leaderboards/global?board=duel',
  limited: 'me leaderboards/global?board=aim',
  device: 'me',
};

const pathsIn = (text) => text.trim().split(/\s+/);
const withQuery = (path, query) => `${path}${path.includes('?') ? '&' : '?'}${query}`;

async function read({ call }, paths) {
  const replies = {};
  const lasting = (name, value) => (MOMENTARY.includes(name) ? undefined : value);
  for (const path of paths) replies[`/v1/${path}`] = JSON.parse(JSON.stringify(await call(`GET ${path}`), lasting));
  return replies;
}

/** Returns the replies about the game `kept` that every later release must repeat, and a cursor at its feed's end. */
export async function repliesOf(stack, { key, receipts, jobs, tokens }) {
  const api = apiOf(stack, key);
  const cursorOf = async (path) => (await api.call(`GET ${path}`)).pagination.nextCursor;
  const paths = pathsIn(READS);
  for (const list of pathsIn(LISTS)) {
    const cursor = await cursorOf(withQuery(list, 'limit=1'));
    paths.push(list, ...(cursor ? [withQuery(list, `limit=1&cursor=${cursor}`)] : []));
  }
  paths.push(...Object.values(receipts).map((receipt) => `receipts/${receipt}`));
  paths.push(...Object.values(jobs).map((jobId) => `jobs/${jobId}`));

  const tokenReplies = {};
  for (const [name, reads] of Object.entries(TOKEN_READS)) {
    tokenReplies[name] = await read(apiOf(stack, tokens[name]), pathsIn(reads));
  }
  const feedCursor = await cursorOf('events?board=rating&order=oldest');
  return { replies: await read(api, paths), tokenReplies, feedCursor };
}
