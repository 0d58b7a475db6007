import { setTimeout as sleep } from 'node:timers/promises';

const PATIENCE_MS = 300_000;

export async function until(isDone) {
  const giveUpAt = Date.now() + PATIENCE_MS;
  while (!(await isDone())) {
    if (Date.now() > giveUpAt) throw new Error(`This never became true: ${isDone}`);
    await sleep(500);
  }
}

/** Calls a stack with one key. A request is a method and a path below `/v1/`, such as `PUT boards/xp`. */
export function apiOf({ url }, key) {
  async function call(request, body) {
    const [method, path] = request.split(' ');
    const headers = key ? { authorization: `Bearer ${key}` } : {};
    const response = await fetch(`${url}/v1/${path}`, { method, headers, body: JSON.stringify(body) });
    if (response.ok) return response.json();
    throw new Error(`${request} gave ${await response.text()}`);
  }

  const untilSettled = (receipt) =>
    until(async () => !['pending', 'committed'].includes((await call(`GET receipts/${receipt}`)).status));

  /** Posts events in turn, each under its name as its id unless it has one, and returns their receipts by name. */
  async function post(events) {
    const receipts = {};
    for (const [name, event] of Object.entries(events)) {
      receipts[name] = (await call('POST scores?wait=true', { eventId: name, ...event })).receipt;
      await untilSettled(receipts[name]);
    }
    return receipts;
  }

  const untilDone = (jobId) => until(async () => (await call(`GET jobs/${jobId}`)).status === 'done');
  const untilSealed = (view, revision = 1) =>
    until(async () => (await call(`GET leaderboards/${view}`)).period.revision >= revision);

  return { call, post, untilDone, untilSealed };
}

/** Creates a game, and returns an admin key for it. */
export async function createGame(stack, gameId, settings = {}) {
  const { call } = apiOf(stack, stack.key);
  await call(`PUT games/${gameId}`, settings);
  return (await call('POST keys', { gameId, role: 'admin' })).key;
}
