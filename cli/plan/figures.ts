/** Derived from `npm run bench` and rounded up. docs/internals/performance.md has the measurements. */
export const MEASURED = {
  commitMsPerWrite: 0.4,
  valkeyBytesPerRow: 170,
  valkeyBytesPerSegmentRow: 90,
  valkeyMicrosecondsPerRowUpdate: 20,
  valkeyMicrosecondsPerShardRead: 60,
  valkeyMicrosecondsPerEstimate: 175,
  /** What dense ranks add to each row of each list, to its update and to a read, if no two scores are alike. */
  dense: { bytes: 80, updateMicroseconds: 15, readMicroseconds: 20 },
  /** The cost per second of keeping estimates up to date: every 5 s, each shard counts and stores about 3,000 keys. */
  valkeyMicrosecondsPerShardOfEstimates: 4000,
  /** What `teams` adds for each team of 10 whose members are in 4 shards, and to each update of a member. */
  teams: { bytes: 900, updateMicroseconds: 50 },
  /** What a function itself logs, which is its metrics. `npm run bench -- requests` measures it. */
  logBytesPerRequest: 10,
  entryBytes: 800,
  /** What each of a player's parts adds to the entry of their total. */
  totalBytesPerPart: 25,
  ledgerRowBytes: 570,
  /** An item of the feed, and each compressed pointer in it, if the event's id is a UUID. */
  feedBytes: { perItem: 150, perPointer: 55 },
  /** What a league adds for each score, and once a round for each player's seat and result. */
  leagueUnits: { perScore: { reads: 2 }, perSeat: { reads: 2, writes: 3 }, perResult: { reads: 4.5, writes: 2.1 } },
  /** What one message to a webhook writes to the jobs table and to its global indexes. */
  writeUnitsPerMessage: { jobs: 11, byDue: 4.5, byGame: 2.5 },
};

/**
 * The units a second on the keys that a large load keeps busiest, from `npm run bench -- ceilings`. `perInstance` is for
 * each instance of ingest or read, `perReader` for each instance of read, and `perScore` for each score a second.
 */
export const UNITS_ON_A_KEY = {
  catalogItem: { key: 'a catalog item', limit: 'read', perInstance: 0.5 },
  catalogCopy: { key: 'a copy of a catalog item', limit: 'read', perInstance: 0.6 },
  topProfile: { key: "a game's notes of changed profiles", limit: 'read', perReader: 0.31 },
  entryBucket: { key: 'a bucket of entries', limit: 'write', perScore: 1 },
  sharedTop: { key: "the Valkey slot of a view's top 100", limit: 'slot', perReader: 2 },
  lag: { key: 'the Valkey slot of the lag', limit: 'slot', perReader: 1.7, perScore: 0.1 },
  nodeReport: { key: "the Valkey slot of the nodes' health", limit: 'slot', perReader: 1.8 },
  gameLimits: { key: "the Valkey slot of a game's limits", limit: 'slot', perInstance: 1, perScore: 0.08 },
} as const;

/**
 * What AWS allows each second on one key: DynamoDB's read and write units, and a Valkey slot's ECPUs on Serverless. AWS
 * gives no figure for a slot on a node, so that of Serverless stands in for it.
 */
export const KEY_LIMITS = { read: 3000, write: 1000, slot: 30_000 };

/** These are assumptions, because none of them can be measured without AWS. */
export const ASSUMED = {
  /** How many times longer the work takes on a Graviton core, with TLS on every call, than in the benchmark. */
  slowdown: 2,
  /** The share of a core, a shard or a node's memory that is planned to be in use. */
  utilization: 0.5,
  ingestMs: 40,
  readMs: 15,
  /** The share of posts that wait until their score is ranked. Each occupies an instance of ingest and one of read. */
  waitedShare: 0.01,
  waitMs: 2000,
  /** Each instance of ingest and read fetches about 5 catalog items every 2 s. */
  catalogReadsPerInstance: 2.5,
  /** The time that a batch spends waiting for DynamoDB or Valkey, in addition to its CPU time. */
  consumerMs: 50,
  /** How many edge locations request a popular page from the API each second. */
  edgeLocations: 50,
  pageBytes: 12_000,
  smallReplyBytes: 1000,
  /** A line of API Gateway's access log. Lambda logs nothing for an invocation that succeeds. */
  accessLogBytes: 220,
};

/** AWS's limits and default quotas. */
export const LIMITS = {
  recordsPerStreamShard: 1000,
  /** What an on-demand stream starts with. It adds shards for the traffic that arrives, and never for a backlog. */
  onDemandStreamShards: 4,
  maxStreamShards: 10_000,
  /** The lowest default quota of any region. */
  streamShardQuota: 200,
  gatewayRequests: 10_000,
  edgeRequests: 250_000,
  lambdaConcurrency: 1000,
  invocationsPerConcurrency: 10,
  tableUnits: 40_000,
  partitionWriteUnits: 1000,
  newTableWriteUnits: 4000,
  newTableReadUnits: 12_000,
  cacheNodeQuota: 90,
  maxCacheNodes: 500,
  /**
   * ElastiCache cannot move a key larger than 256 MB, or about 4 million players. This leaves a shard room to double.
   */
  playersPerBoardShard: 2e6,
};

/** The node type to plan with. ElastiCache reserves a quarter of a node's memory. */
export const NODE = { type: 'cache.r7g.large', usableBytes: 0.75 * 13.07 * 2 ** 30, dollarsPerHour: 0.175 };

/** List prices in us-east-1, in dollars, without volume discounts. */
export const PRICES = {
  edgeRequest: 1e-6,
  /** The CloudFront function that rewrites a path which can contain an id. */
  edgeFunction: 0.1e-6,
  edgeGb: 0.085,
  gatewayRequest: 1e-6,
  invocation: 0.2e-6,
  gbSecond: 0.0000133,
  streamShardHour: 0.015,
  /** The surcharge for keeping records longer than a day. */
  extendedShardHour: 0.02,
  streamRecord: 0.014e-6,
  writeUnit: 0.625e-6,
  readUnit: 0.125e-6,
  tableGbMonth: 0.25,
  backupGbMonth: 0.2,
  serverlessGbHour: 0.084,
  ecpu: 0.0023e-6,
  logGb: 0.5,
  /** What does not grow with the traffic. Some of it costs less while a sandbox's probes are asleep. */
  aMonth: {
    secrets: 1.2,
    /** 128 MB for 64 s of each minute, or for one round. */
    probeFunction: { awake: 4.7, asleep: 0.03 },
    /** The worker, dispatch and the polling of two queues. `npm run bench -- idle` counts what the first two use. */
    schedules: { awake: 2, asleep: 1.2 },
    /** The lag, and three metrics of the worker's samples. */
    metrics: { awake: 1.2, asleep: 0.3 },
    /** Alarms on 50 metrics, and the dashboard. */
    monitoring: 8,
  },
};
