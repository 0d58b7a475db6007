import recordProbeLua from '../../../lua/meters/record-probe.lua';
import reportAgeLua from '../../../lua/meters/report-age.lua';
import type { Valkey } from '../../platform/valkey.ts';
import { readTogether } from '../../platform/valkey-together.ts';
import { type Lag, lagOf } from '../../rules/freshness.ts';
import type { Probe } from '../../rules/scores/stream-message.ts';
import { timelineIn } from './timeline.ts';

const AGE_WINDOW_MS = 3000;

/** Measures how far the rankings are behind the scores that have been accepted. */
export function createLagMeter(valkey: Valkey) {
  const recordProbe = valkey.script(recordProbeLua);
  const reportAge = valkey.script(reportAgeLua);
  const progressKey = valkey.key('lag', 'progress');
  const probesKey = valkey.key('lag', 'probes');
  const worstAges = timelineIn(valkey, 'lag-history', 'ages');

  return {
    async recordProbe({ shardId, sentAt, topology, shardCount }: Probe): Promise<void> {
      await recordProbe([progressKey, probesKey], [shardId, sentAt, topology, shardCount]);
    },

    async reportAge(ageMs: number, now = Date.now()): Promise<void> {
      const age = Math.max(0, ageMs);
      await Promise.all([reportAge([progressKey], [age, now, AGE_WINDOW_MS]), worstAges.keepHighest(age, now)]);
    },

    /** Returns the highest age that was reported in each step of the last hour. */
    history: () => worstAges.read(),

    /**
     * Whether every event that was in the stream by this time is committed. Unlike the lag, this is not an estimate.
     */
    async hasCommitted(time: number): Promise<boolean> {
      return Number(await valkey.client.hget(progressKey, 'probedUpTo').catch(valkey.failed)) > time;
    },

    /** Returns undefined until a probe has come through every Kinesis shard. */
    async read(now = Date.now()): Promise<Lag | undefined> {
      const fields = await readTogether<(string | null)[]>(valkey, 'hmget', progressKey, 'probedUpTo', 'worstAgeMs');
      const [probedUpTo, worstAgeMs] = fields;
      return probedUpTo ? lagOf({ probedUpTo: Number(probedUpTo), worstAgeMs: Number(worstAgeMs) }, now) : undefined;
    },
  };
}
export type LagMeter = ReturnType<typeof createLagMeter>;
