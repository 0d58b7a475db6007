// Writes this version's fixtures into test/releases/<version>: npm run record-release
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { placeAmong } from '../support/regions.js';
import { newFolder } from '../support/stack.js';
import { startFixtureReceiver } from './receiver.js';
import { apiOf } from './recording/api.js';
import { playFirstWeek, playSecondWeek } from './recording/kept-game.js';
import { packFolder } from './recording/pack-folder.js';
import { doRareWork, PEER_SECRET } from './recording/rare-work.js';
import { repliesOf } from './recording/replies.js';
import { samplesOf } from './recording/samples.js';
import { stacksOn, withoutCommit, withoutJobs, withTinyLimits } from './recording/stacks.js';
import { beginJobs, prepareWork, queueJobs, queueMessages } from './recording/waiting-game.js';
import { openStores } from './stores.js';
import { fixtureOf } from './versions.js';

const { version } = JSON.parse(readFileSync('package.json', 'utf8'));
const target = join(import.meta.dirname, version);
if (existsSync(target)) throw new Error(`${target} exists. A release's fixtures never change: raise the version.`);

/** The stacks' clocks begin at these times. By `opensAt`, all work of the game `waiting` is due, and no token has expired. */
const TIMES = {
  firstWeek: '2026-03-04T10:00Z',
  secondWeek: '2026-03-09T10:00Z',
  withoutJobs: '2026-03-09T11:00Z',
  withoutCommit: '2026-03-09T11:30Z',
  opensAt: '2026-03-09T12:00Z',
  rareWork: '2027-06-01T10:00Z',
};

const work = newFolder();
const [folder, draft, writesFile] = ['data', 'draft', 'writes.ndjson'].map((name) => join(work, name));
/** Each item of a list gets a line, which keeps a file both small and easy to search. */
const save = (file, value) =>
  writeFileSync(join(draft, file), `${JSON.stringify(value).replaceAll('},{"', '},\n{"')}\n`);
const receiver = await startFixtureReceiver((path) => {
  if (['/down', '/gone'].includes(path)) return [503];
  return path === '/prizes' ? [204] : [200, JSON.stringify({ refused: {} })];
});
const peerRequests = () =>
  receiver.requests.filter(({ path }) => path.startsWith('/v1/')).map(({ body }) => JSON.parse(body));

function fillFolder(path, stored) {
  writeFileSync(`${path}.json`, JSON.stringify(stored));
  execFileSync(process.execPath, ['test/releases/restore.js', `${path}.json`, path]);
}

function exportGame({ url, clockOption }, key) {
  const env = { ...process.env, RANKLINE_URL: url, RANKLINE_KEY: key, RANKLINE_GAME: 'kept' };
  const args = [clockOption, 'cli/main.ts', 'export', '--all', '-o', join(draft, 'game.ndjson')];
  execFileSync(process.execPath, args, { env });
}

async function recordFolder() {
  const onStack = stacksOn(folder, { writesFile });
  // Commit moves this record to the dead letters.
  fillFolder(folder, { tables: {}, queue: [{ partitionKey: 'malformed', data: btoa('{"format":1,"type":"score"}') }] });
  const given = await onStack(TIMES.firstWeek, [], (stack) => playFirstWeek(stack, receiver));
  await onStack(TIMES.secondWeek, [], async (stack) => {
    await playSecondWeek(stack, given, receiver);
    given.waiting = await prepareWork(stack, receiver);
    exportGame(stack, given.key);
    save('openapi.json', await apiOf(stack).call('GET openapi.json'));
    Object.assign(given, await repliesOf(stack, given));
    await beginJobs(stack, given.waiting, writesFile);
  });
  await onStack(TIMES.withoutJobs, [withoutJobs], (stack) => queueJobs(stack, given.waiting));
  await onStack(TIMES.withoutCommit, [withoutJobs, withoutCommit], async (stack) => {
    const event = { board: 'queue', playerId: 'late', score: 7, country: 'JP' };
    given.receipts.queued = (await apiOf(stack, given.key).call('POST scores', event)).receipt;
    await queueMessages(stack, given.waiting);
  });
  save('given.json', { opensAt: TIMES.opensAt, ...given });
}

/** This stack starts on what 0.1.0 stored, with that release's queued score as a dead letter that can be redriven. */
function recordRareWork() {
  const { queue, ...stored } = fixtureOf('0.1.0', 'stored');
  const letter = { format: 1, consumer: 'commit', reason: 'Blocked', record: { eventID: 'old', kinesis: queue[0] } };
  const deadLetters = { 'malformed/commit/old.json': JSON.stringify(letter) };
  fillFolder(join(work, 'rare'), { ...stored, deadLetters, queue: [] });
  const regions = { ...placeAmong(['eu', 'us'], 'eu', () => receiver.url), secretName: 'peers' };
  const env = { RANKLINE_PEER_SECRET: PEER_SECRET };
  const onStack = stacksOn(join(work, 'rare'), { writesFile, settings: { regions, catalogCopies: 1 }, env });
  return onStack(TIMES.rareWork, [withTinyLimits], (stack) => doRareWork(stack, peerRequests));
}

function saveSamples() {
  const writes = readFileSync(writesFile, 'utf8').trim().split('\n').map(JSON.parse);
  const samples = samplesOf([...writes, ...peerRequests().map((peerRequest) => ({ peerRequest }))]);
  writeFileSync(join(draft, 'samples.ndjson'), samples.map((sample) => `${JSON.stringify(sample)}\n`).join(''));
}

mkdirSync(draft);
console.log(`Recording in ${work}`);
// Both must end before a failure ends this process, or the other's stack would be left running.
for (const { reason } of await Promise.allSettled([recordFolder(), recordRareWork()])) if (reason) throw reason;
packFolder(folder, join(draft, 'data.tar.gz'));
saveSamples();
save('stored.json', await (await openStores(folder)).read());
cpSync(draft, target, { recursive: true });
rmSync(work, { recursive: true });
console.log(`Wrote ${target}`);
process.exit();
