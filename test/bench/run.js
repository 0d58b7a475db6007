import { cpus, loadavg, totalmem } from 'node:os';
import { Argument, InvalidArgumentError, Option, program } from 'commander';
import { LAYOUTS } from '../../lambdas/rules/boards/placement.ts';
import { besidePeer } from './beside-peer.js';
import { bulkAction, bulkBesideScores } from './bulk.js';
import { bundles } from './bundles.js';
import { commit, conflation } from './commit.js';
import { denseRanks } from './dense.js';
import { sealedExport } from './export.js';
import { http } from './http.js';
import { leagues } from './leagues.js';
import { limits } from './limits.js';
import { rounded } from './measure.js';
import { neighbours } from './neighbours.js';
import { nodes } from './nodes.js';
import { manyParts } from './parts.js';
import { plainBoard } from './plain-board.js';
import { rebuild } from './rebuild.js';
import { requests } from './requests/index.js';
import { ROUTES } from './requests/routes.js';
import { throughput } from './requests/throughput.js';
import { startStandIns } from './stand-ins.js';
import { teams } from './teams.js';
import { estimates, estimatesByShape, rankTime } from './ten-times.js';
import { testDouble } from './test-double.js';

const MAIN = { commit, peer: besidePeer, 'rank-time': rankTime, estimates, rebuild };
/** These are loaded only when they are asked for, because they first compile every function. */
const ceilings = async () => (await import('./ceilings/index.js')).ceilings();
const idle = async () => (await import('./idle.js')).idle();
const MORE = {
  requests,
  throughput,
  shapes: estimatesByShape,
  conflation,
  'plain-board': plainBoard,
  dense: denseRanks,
  leagues,
  limits,
  http,
  export: sealedExport,
  nodes,
  neighbours,
  bulk: bulkAction,
  'bulk-live': bulkBesideScores,
  teams,
  parts: manyParts,
  bundles,
  ceilings,
  idle,
  testing: testDouble,
};

const TARGETS = {
  updatesVsRedisRank: {},
  ranksVsRedisRank: { atLeast: 1 },
  top100VsRedisRank: { atLeast: 10 },
  sortedMemoryVsZadd: { atMost: 2.2 },
  bucketedMemoryVsZadd: { atMost: 1.2 },
  rankTimeAt10x: { atMost: 1.5 },
  denseRankVsPlain: { atMost: 1.5 },
  groupReadAt1000x: { atMost: 1.25 },
  writeUnitsPerSeat: { atMost: 3 },
  seatCounterPercent: { atMost: 50 },
  settleCpuAt10x: { atMost: 1.25 },
  settleBusiestShare: { atMost: 0.1 },
  estimateErrorPercent: { atMost: 0.01 },
  commitCpuVsPlainSdk: { atMost: 0.6 },
  directCallsCpuVsSdk: { atMost: 0.75 },
  plainBoardCpuVsBefore: { atMost: 1.05 },
  plainBoardUnitsVsBefore: { atMost: 1 },
  rankedBesideNoise: { atMost: 2 },
  webhookBesideNoise: { atMost: 2 },
  sealedBesideNoise: { atMost: 2 },
  bulkCpuAt10x: { atMost: 1.25 },
  bulkWorkerMegabytes: { atMost: 512 },
  bulkBusiestShare: { atMost: 0.2 },
  rankedBesideBulk: { atMost: 2 },
  exportBusiestShare: { atMost: 0.1 },
  exportCpuVsOneWorker: { atMost: 1.25 },
  busiestLoadWorkerShare: { atMost: 0.1 },
  loadCpuOf16VsOne: { atMost: 1.25 },
  loadWorkerMegabytes: { atMost: 512 },
  updateWithTeamsOf10: { atMost: 2 },
  updateWithTeamsOf100k: { atMost: 2 },
  writeUnitsWithMostParts: { atMost: 140 },
  writeUnitsPerEvent: { atMost: 2 },
  feedUnitsPerEvent: { atMost: 0.1 },
  testingStartMs: { atMost: 3000 },
  testingWeekMs: { atMost: 1500 },
  testingYearVsWeek: { atMost: 2 },
  hottestKeyPercent: { atMost: 50 },
  // `rankline plan` counts on this much, in dollars a month.
  idleSchedulesSaving: { atLeast: 0.8 },
  rankCpuVsRelease: { atMost: 0.5 },
  aroundMeCpuVsRelease: { atMost: 0.5 },
  keyedTop100CpuVsRelease: { atMost: 0.5 },
  postScoreCpuVsRelease: { atMost: 0.5 },
  // A warm read makes one call to Valkey and none to DynamoDB. The margin is for the reads that renew a cache.
  ...Object.fromEntries(
    ['rank', 'aroundMe', 'keyedTop100', 'deepPage'].map((route) => [`${route}WithMoreCalls`, { atMost: 0.1 }]),
  ),
  readStartUpVsRelease: { atMost: 0.5 },
  ingestStartUpVsRelease: { atMost: 0.5 },
  rankRateVsRelease: { atLeast: 1.6 },
  aroundMeRateVsRelease: { atLeast: 1.5 },
  keyedTop100RateVsRelease: { atLeast: 2 },
  postScoreRateVsRelease: { atLeast: 2 },
  stackMemoryVsRelease: { atMost: 0.5 },
};

function parsePlayers(text) {
  const players = Number(text);
  if (Number.isInteger(players) && players >= 10_000 && players <= 2e6) return players;
  throw new InvalidArgumentError('It must be a whole number from 10000 to 2000000.');
}

function parseEvents(text) {
  const events = Number(text);
  if (Number.isInteger(events / 100) && events >= 1000 && events <= 2e6) return events;
  throw new InvalidArgumentError('It must be a multiple of 100, from 1000 to 2000000.');
}

const between = (least, most) => (text) => {
  if (Number(text) >= least && Number(text) <= most) return Number(text);
  throw new InvalidArgumentError(`It must be a number from ${least} to ${most}.`);
};

program
  .name('npm run bench --')
  .addArgument(
    new Argument('[parts...]', `by default ${Object.keys(MAIN).join(', ')}`).choices(Object.keys({ ...MAIN, ...MORE })),
  )
  .option('--players <number>', 'the size of a board at 1x', parsePlayers, 1e6)
  .option('--events <number>', 'the larger size in the part "bulk"; "bulk-live" takes a fiftieth', parseEvents, 1e6)
  .addOption(new Option('--layout <layout>', 'the layout of the ranking in the part "rebuild"').choices(LAYOUTS))
  .addOption(new Option('--route <names...>', 'the routes in "requests" and "throughput"').choices(Object.keys(ROUTES)))
  .option('--seconds <number>', 'the time for a route in "requests", or for a turn in "throughput"', between(1, 120))
  .option('--no-baseline', 'leave release 0.1.0 out of those two parts')
  .option('--rate <number>', 'the requests a second that an instance gets in "requests"', between(1, 5000), 50)
  .option('--warm-up <number>', 'the requests that it serves first', between(1, 20_000), 3000)
  .option('--profile <folder>', 'where "requests" writes a CPU profile of each route')
  .option('--rounds <number>', 'the turns that each stack gets in "throughput"', between(1, 10), 3)
  .option('--json', 'end with the figures as one line of JSON')
  .parse();
const options = program.opts();

const parts = await startStandIns();
const figures = {};
try {
  const server = (await parts.valkey.info('server')).match(/(valkey|redis)_version:\S+/g).at(-1);
  const hardware = `${cpus().length} cores of ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GB`;
  console.log(`${hardware}, load ${loadavg()[0]}; Node ${process.version}, ${server}; ${options.players} players`);
  for (const name of program.args.length > 0 ? program.args : Object.keys(MAIN)) {
    const began = performance.now();
    const { details, ...own } = await { ...MAIN, ...MORE }[name](parts, options);
    console.log(`\n${name} (${Math.round((performance.now() - began) / 1000)} s)`);
    for (const [what, values] of Object.entries(details)) {
      const shown = Object.entries(values).map(
        ([label, value]) => `${label} ${rounded(value).toLocaleString('en', { maximumFractionDigits: 6 })}`,
      );
      console.log(`  ${what}: ${shown.join(', ')}`);
    }
    Object.assign(figures, own);
    await parts.valkey.flushall('SYNC');
  }
} finally {
  await parts.stop();
}

const measured = Object.keys(TARGETS).filter((key) => key in figures);
if (measured.length > 0) console.log();
for (const key of measured) {
  const { atLeast = -Infinity, atMost = Infinity } = TARGETS[key];
  const verdict = figures[key] >= atLeast && figures[key] <= atMost ? 'met' : 'MISSED';
  const target = atMost < Infinity ? `at most ${atMost}` : `at least ${atLeast}`;
  const judged = atMost < Infinity || atLeast > -Infinity ? `${target}: ${verdict}` : 'no target';
  console.log(`${key.padEnd(24)} ${`${rounded(figures[key])}`.padStart(8)}   ${judged}`);
}
if (options.json) console.log(JSON.stringify(Object.fromEntries(measured.map((key) => [key, rounded(figures[key])]))));
// The handlers keep their connections for a next invocation.
process.exit();
