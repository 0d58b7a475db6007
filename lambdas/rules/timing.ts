// Every function's timeout, and the delays that are safe only while they exceed one. The stack takes its timeouts from
// here too, so that changing one moves each delay that depends on it.

/** Below API Gateway's 30 s, so that a slow request ends in our own 503 and not in the gateway's. */
export const REQUEST_TIMEOUT_MS = 25_000;

/** Returns a time by which the current request has made its change or has failed. A job that it schedules waits for that. */
export const afterThisRequest = () => Date.now() + REQUEST_TIMEOUT_MS;

/** The Lambda timeout of each function. */
export const FUNCTION_TIMEOUTS_MS = {
  ingest: REQUEST_TIMEOUT_MS,
  read: REQUEST_TIMEOUT_MS,
  admin: REQUEST_TIMEOUT_MS,
  peer: REQUEST_TIMEOUT_MS,
  live: REQUEST_TIMEOUT_MS,
  commit: 60_000,
  materialize: 30_000,
  probe: 90_000,
  worker: 90_000,
  notify: 90_000,
  dispatch: 60_000,
  forward: 90_000,
  push: 900_000,
  install: 60_000,
  preflight: 120_000,
};

/** How long a function may go on using a cached board, tournament or key that has changed. */
export const CATALOG_CACHE_MS = 2000;

/** How long a caller without a key may still be told that a new game, board, tournament or period does not exist. */
export const ABSENCE_CACHE_MS = 1000;

/** How far the clocks of two functions are assumed to differ at most. */
export const CLOCK_SKEW_MS = 200;

/** After this long, every function has seen a change to the catalog. */
export const CACHES_EXPIRE_MS = CATALOG_CACHE_MS + CLOCK_SKEW_MS;

/**
 * This long after a seal is stored, every read shows it. A reply is cached for 1 s by read, and 1 s more by CloudFront.
 * On a board with a longer `cacheSeconds`, readers without a key see it that much later.
 */
export const READS_SHOW_SEAL_MS = CACHES_EXPIRE_MS + 2000;

/** This long after a change to the catalog, every score that ingest accepted under the old settings is in the stream. */
export const INGEST_DRAIN_MS = CACHES_EXPIRE_MS + FUNCTION_TIMEOUTS_MS.ingest + 2800;

/**
 * Ingest refuses to put scores on the stream this long after they arrived, which leaves time for the put and all its
 * retries. Lambda freezes the unfinished work of a request that timed out, and a later invocation would resume it and
 * queue scores for a period that has been sealed in the meantime.
 */
export const LATEST_PUT_MS = FUNCTION_TIMEOUTS_MS.ingest - 12_000;

/** After this long, no write of a commit invocation that was running can still arrive at a table. */
export const COMMIT_WRITES_END_MS = FUNCTION_TIMEOUTS_MS.commit + 30_000;

/** A purge waits this long after a deletion, so that neither commit nor the materializer writes behind it. */
export const PURGE_DELAY_MS = Math.max(COMMIT_WRITES_END_MS, CACHES_EXPIRE_MS + FUNCTION_TIMEOUTS_MS.materialize);

/** After a rebuild, the old generation is kept current for this long, until every read that began on it has ended. */
export const WRITTEN_AFTER_SWITCH_MS = FUNCTION_TIMEOUTS_MS.read + 5000;

/** A retired generation is dropped this long after its last write, when no function can still be writing or loading it. */
export const DROP_DELAY_MS =
  Math.max(FUNCTION_TIMEOUTS_MS.worker, FUNCTION_TIMEOUTS_MS.materialize, FUNCTION_TIMEOUTS_MS.read) + 10_000;

/** How far ahead of its arrival an event may be dated. */
export const MAX_CLOCK_LEAD_MS = 5 * 60_000;
