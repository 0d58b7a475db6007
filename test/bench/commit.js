import { randomUUID } from 'node:crypto';
import { DynamoDBClient, PutItemCommand, ScanCommand } from '@aws-sdk/client-dynamodb';
import { scoreEvent, scoreRecord } from '../support/events.js';
import { cpuOf, insist, inTurns, rateOf } from './measure.js';
import { BATCH, idOf } from './players.js';

const BATCHES_PER_TURN = 3;
/** As many as commit has under way. */
const PUTS_IN_FLIGHT = 100;
const SMALL_BATCH = 100;

/** Gives the function that has the real handler commit one score for each of these players, and gives its CPU time. */
async function committer({ newBoard }, calls = 'direct') {
  process.env.COMMIT_CALLS = calls;
  // The query string makes Node run the module again, which reads the variable.
  const { handler } = await import(`../../lambdas/functions/commit.ts?calls=${calls}`);
  const board = await newBoard({ operator: 'sum' });
  return (players) => {
    const fields = { occurredAt: Date.now(), values: [100], segments: { country: 'DE' } };
    const Records = players.map((i) => scoreRecord(scoreEvent(board, { playerId: idOf(i), ...fields })));
    return cpuOf(async () => {
      const { batchItemFailures } = await handler({ Records }, { getRemainingTimeInMillis: () => 120_000 });
      insist(batchItemFailures.length === 0, 'commit left a batch unfinished');
    });
  };
}

/** Every event of a batch is another player's, so that conflation saves nothing. */
export async function commit(parts) {
  const commitFor = await committer(parts);
  const players = [...Array(BATCH).keys()];
  const firstScore = await parts.unitsOf(() => commitFor(players));
  const laterScore = await parts.unitsOf(() => commitFor(players));
  const smallBatch = await parts.unitsOf(() => commitFor(players.slice(0, SMALL_BATCH)));

  const plain = new DynamoDBClient({});
  const samples = await Promise.all(
    ['entries', 'ledger'].map(async (TableName) => {
      const { Items } = await plain.send(new ScanCommand({ TableName, Limit: 1 }));
      return { TableName, Item: Items[0], ConditionExpression: 'attribute_not_exists(pk)' };
    }),
  );
  async function putTwice() {
    const pk = { S: randomUUID() };
    for (const put of samples) await plain.send(new PutItemCommand({ ...put, Item: { ...put.Item, pk } }));
  }
  const perEvent = (runBatch) => async () => {
    let ms = 0;
    for (let i = 0; i < BATCHES_PER_TURN; i++) ms += await runBatch();
    return ms / BATCHES_PER_TURN / BATCH;
  };
  const cpuMsPerEvent = await inTurns({
    commit: perEvent(() => commitFor(players)),
    twoPlainPuts: perEvent(() => cpuOf(() => rateOf(BATCH, PUTS_IN_FLIGHT, putTwice))),
  });
  plain.destroy();
  // This runs last, because a second handler in the process makes the code that both share slower.
  const commitThroughSdk = await committer(parts, 'sdk');
  const besideSdk = await inTurns({
    direct: perEvent(() => commitFor(players)),
    sdk: perEvent(() => commitThroughSdk(players)),
  });

  const each = ({ writeUnits, readUnits }) => ({ writeUnits: writeUnits / BATCH, readUnits: readUnits / BATCH });
  return {
    commitCpuVsPlainSdk: cpuMsPerEvent.commit / cpuMsPerEvent.twoPlainPuts,
    directCallsCpuVsSdk: besideSdk.direct / besideSdk.sdk,
    writeUnitsPerEvent: each(laterScore).writeUnits,
    feedUnitsPerEvent: smallBatch.feedUnits / SMALL_BATCH,
    details: { cpuMsPerEvent, besideSdk, unitsOfFirstScore: each(firstScore), unitsOfLaterScore: each(laterScore) },
  };
}

/** One batch from 500 players, beside one from a single player. */
export async function conflation(parts) {
  const commitFor = await committer(parts);
  const batches = { distinctPlayers: [...Array(BATCH).keys()], onePlayer: Array(BATCH).fill(BATCH) };
  const details = {};
  for (const [name, players] of Object.entries(batches)) {
    const { cpuMs } = await inTurns({ cpuMs: () => commitFor(players) });
    const { writeUnits, readUnits, entryWrites } = await parts.unitsOf(() => commitFor(players));
    details[name] = { cpuMs, writeUnits, readUnits, entryWrites };
  }
  return { details };
}
