import { z } from 'zod';
import type { Table } from '../../platform/dynamodb/table.ts';
import { defineRecord } from '../../platform/records/record.ts';
import { type Probe, probe } from '../../rules/scores/stream-message.ts';
import { COMMIT_WRITES_END_MS } from '../../rules/timing.ts';

export const PROBE_PREFIX = 'probe#';
export const probeRecord = defineRecord({ name: 'probe', version: 1, schema: probe });

/** The item version of a probe whose commit function notes buckets. Release 0.1.0 writes probes without a version. */
const NOTES_BUCKETS = 1;

export const watchedShardRecord = defineRecord({ name: 'watched shard', version: 1, schema: z.string() });
export const firstReleaseRecord = defineRecord({ name: 'last run of release 0.1.0', version: 1, schema: z.number() });
const WATCHED_SHARD_KEY = { pk: 'install', sk: 'watched-shard' };
const FIRST_RELEASE_KEY = { pk: 'install', sk: 'first-release-seen' };

const probeKey = (shardId: string) => ({ pk: PROBE_PREFIX + shardId, sk: 'probe' });

/**
 * Stores the last probe that commit has passed on from each Kinesis shard. Every release overwrites these items every
 * 2 s, so they also show whether the commit function of release 0.1.0 is running, or has run during a rollback.
 */
export function createPassedProbes(entriesTable: Table, catalog: Table) {
  const probes = entriesTable.of(probeRecord);
  const watchedShard = catalog.of(watchedShardRecord);
  const firstRelease = catalog.of(firstReleaseRecord);

  /** The shard that began to pass probes most recently is open, because closing it would have started another. */
  const watchShard = (shardId: string) => watchedShard.put({ ...WATCHED_SHARD_KEY, data: shardId });

  /** Returns undefined while no probe has been passed that could tell. */
  async function hasFirstReleaseRunSince(time: number): Promise<boolean | undefined> {
    const shardId = await watchedShard.read(WATCHED_SHARD_KEY);
    if (shardId === undefined) return undefined;
    // These two reads are in the opposite order to the writes in `passProbe`, so one of them sees the evidence.
    const last = await probes.get(probeKey(shardId));
    if (last && !last.version) return true;
    const seenAt = await firstRelease.read(FIRST_RELEASE_KEY);
    return seenAt !== undefined && time <= seenAt + COMMIT_WRITES_END_MS;
  }

  return {
    watchShard,
    hasFirstReleaseRunSince,

    lastProbeOf: (shardId: string) => probes.read(probeKey(shardId)),

    /** Writes a probe to the entries table, so that it reaches the materializer through the same stream as the entries. */
    async passProbe(probe: Probe): Promise<void> {
      const item = { ...probeKey(probe.shardId), data: probe, version: NOTES_BUCKETS };
      if (await probes.put(item, NOTES_BUCKETS)) return;
      // Either the shard is new, or release 0.1.0 passed its last probe. That is recorded before it is overwritten.
      const previous = await probes.get(probeKey(probe.shardId));
      if (previous && !previous.version) await firstRelease.put({ ...FIRST_RELEASE_KEY, data: Date.now() });
      await watchShard(probe.shardId);
      await probes.put(item);
    },

    /** Returns whether release 0.1.0, which notes no buckets, may have written an entry at `time` or later. */
    mayFirstReleaseHaveWrittenSince: async (time: number) => (await hasFirstReleaseRunSince(time)) ?? true,
  };
}
