// The game `waiting` has the work that an upgrade finds unfinished. Each piece has a board or a player of its own.
import { readFileSync } from 'node:fs';
import { apiOf, createGame, until } from './api.js';
import { FAR_SPAN, LEAGUE } from './kept-game.js';

const PLAIN_BOARDS = ['main', 'final', 'bulk', 'source', 'doomed', 'rebuilt', 'stricter', 'reset', 'stream'];
const MAIN_PLAYERS = ['stays', 'forget-me', 'paroled', 'pardoned', 'banned-late', 'erased-late'];

/** Creates the boards and scores, and leaves a webhook message that its receiver has refused. */
export async function prepareWork(stack, receiver) {
  const key = await createGame(stack, 'waiting');
  const { call, post } = apiOf(stack, key);
  for (const board of PLAIN_BOARDS)
    await call(`PUT boards/${board}`, { sealAfterSeconds: 0, guard: { holdAbove: 99 } });
  await call('PUT boards/idle', { expireAfterSeconds: 3600 });
  await call('PUT boards/ladder', { ...LEAGUE, periods: [], seasons: [{ id: 'one', ...FAR_SPAN }] });
  await call('PUT tournaments/final', { board: 'final', ...FAR_SPAN });
  const events = ['ladder', 'idle', ...PLAIN_BOARDS.filter((board) => board !== 'main')].map((board) => {
    return [board, { board, playerId: 'ann', score: 5, tournamentId: board === 'final' ? board : undefined }];
  });
  const players = MAIN_PLAYERS.map((playerId, i) => [playerId, { board: 'main', playerId, score: 10 - i }]);
  const receipts = await post(Object.fromEntries([...events, ...players]));
  await call('PUT players/paroled/ban', { until: '2026-03-09T11:45Z' });
  await call('PUT players/pardoned/ban');

  const { secret } = await call('PUT webhooks/down', { url: `${receiver.url}/down`, events: ['event.held'] });
  Object.assign(receipts, await post({ held: { board: 'stream', playerId: 'eve', score: 100 } }));
  const refused = () => receiver.requests.find(({ path }) => path === '/down');
  await until(refused);
  return { key, receipts, jobs: {}, webhook: { secret, messageId: refused().headers['webhook-id'] } };
}

/** Begins jobs that must then wait, so that stopping the stack leaves each at a checkpoint. */
export async function beginJobs(stack, { key, jobs }, writesFile) {
  const { call } = apiOf(stack, key);
  // A seal waits for half a minute in the stage `drain`, and no reply tells when it has got there.
  const untilDraining = (board) =>
    until(() => new RegExp(`job#seal#waiting#${board}#.*drain`).test(readFileSync(writesFile, 'utf8')));
  const seasons = [{ id: 'one', startsAt: FAR_SPAN.startsAt, endsAt: new Date(stack.now() + 3000).toISOString() }];
  await call('PUT boards/ladder', { seasons });
  await call('POST tournaments/final/close');
  await Promise.all(['ladder', 'final'].map(untilDraining));
  await call('POST boards/reset/reset');
  jobs.clone = (await call('POST boards/source/clone', { to: 'clone' })).jobId;
  jobs.settings = (await call('PUT boards/stricter', { minEvents: 2 })).jobId;
  jobs.rebuild = (await call('PUT boards/rebuilt', { shards: 2 })).jobId;
  await untilDraining('reset');
}

/** On a stack without workers, this leaves jobs that have not begun. */
export async function queueJobs(stack, { key, jobs }) {
  const { call } = apiOf(stack, key);
  jobs.erasure = (await call('DELETE players/forget-me')).jobId;
  jobs.bulkAction = (await call('POST bulk-actions', { action: 'void', filter: { board: 'bulk' } })).jobId;
  jobs.verify = (await call('POST boards/main/verify')).jobId;
  await call('DELETE boards/doomed');
  await createGame(stack, 'doomed');
  await apiOf(stack, stack.key).call('DELETE games/doomed');
  await until(async () => (await call('GET players/forget-me/events')).events.length === 0);
}

/** On a stack without commit, this leaves a moderator's and a backend's messages in the stream. */
export async function queueMessages(stack, { key, receipts }) {
  const { call } = apiOf(stack, key);
  await call(`POST receipts/${receipts.held}/release`);
  await call('PUT players/ann?move=true', { country: 'NO' });
  await call('PUT players/banned-late/ban', { reason: 'Queued', boards: ['main'], until: FAR_SPAN.endsAt });
  await call('DELETE players/pardoned/ban');
  await call('DELETE players/erased-late');
}
