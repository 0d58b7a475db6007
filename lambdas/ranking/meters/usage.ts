import recordUsageLua from '../../../lua/meters/record-usage.lua';
import takeClientWritesLua from '../../../lua/meters/take-client-writes.lua';
import takeQuotaLua from '../../../lua/meters/take-quota.lua';
import type { ClientWritesRequest, Findings, QuotaRequest } from '../../contract/read-calls.ts';
import { metrics } from '../../platform/metrics.ts';
import type { Valkey } from '../../platform/valkey.ts';
import { type TallyRef, tallyName } from '../../rules/boards/board.ts';
import { CLIENT_WRITES } from '../../rules/client-writes.ts';
import { timelineIn } from './timeline.ts';

const HOUR_MS = 3_600_000;

/**
 * Tracks how much of its limits each game uses, and what consistency checks found. The numbers are only in Valkey, so
 * they start again from zero if it loses its data.
 */
export function createUsage(valkey: Valkey) {
  const take = valkey.script<number>(takeQuotaLua);
  const takeWrites = valkey.script<number>(takeClientWritesLua);
  const record = valkey.script(recordUsageLua);
  const keyOf = (gameId: string, name: string) => valkey.key(`usage#${gameId}`, name);
  const samplesKey = (gameId: string, time: number) => keyOf(gameId, `samples:${Math.floor(time / HOUR_MS)}`);
  const scoresOf = (gameId: string) => timelineIn(valkey, `activity#${gameId}`, 'scores');

  return {
    /** Takes from a rate limit. Returns 0 on success, or else the ms to wait before trying again. */
    takeQuota: ({ gameId, limit, rate, wanted }: QuotaRequest) =>
      take([keyOf(gameId, limit)], [rate, wanted, Date.now()]),

    /** Each player's counts have a hash tag of their own, so that a game's clients spread over all nodes. */
    takeClientWrites: ({ gameId, playerHash, counts, requestId }: ClientWritesRequest) =>
      takeWrites(
        counts.map(({ board }) => valkey.key(`client-writes#${gameId}#${playerHash}`, board)),
        [CLIENT_WRITES.limit, CLIENT_WRITES.windowMs, Date.now(), requestId, ...counts.map(({ count }) => count)],
      ),

    async recordEntries(ref: TallyRef, count: number): Promise<void> {
      await record([keyOf(ref.gameId, 'entries')], [tallyName(ref), count]);
    },

    recordScores: (gameId: string, count: number) => scoresOf(gameId).add(count),
    recentScores: (gameId: string) => scoresOf(gameId).read(),

    async recordSample(gameId: string, { checked, mismatches }: Findings): Promise<void> {
      metrics.count('RowsChecked', checked);
      metrics.count('Mismatches', mismatches, gameId);
      const key = samplesKey(gameId, Date.now());
      const pipeline = valkey.client.pipeline().hincrby(key, 'checked', checked).hincrby(key, 'mismatches', mismatches);
      await pipeline
        .pexpire(key, 2 * HOUR_MS)
        .exec()
        .catch(valkey.failed);
    },

    /** Returns what the consistency checks of this hour and the previous one found. */
    async recentSamples(gameId: string): Promise<Findings> {
      const read = (time: number) => valkey.client.hmget(samplesKey(gameId, time), 'checked', 'mismatches');
      const [now, before] = await Promise.all([read(Date.now()), read(Date.now() - HOUR_MS)]).catch(valkey.failed);
      return { checked: Number(now[0]) + Number(before[0]), mismatches: Number(now[1]) + Number(before[1]) };
    },

    /** Deletes a game's counts. The balances of its rate limits expire by themselves. */
    async forget(gameId: string): Promise<void> {
      const samples = [Date.now(), Date.now() - HOUR_MS, Date.now() - 2 * HOUR_MS].map((time) =>
        samplesKey(gameId, time),
      );
      await valkey.client.del(keyOf(gameId, 'entries'), ...samples).catch(valkey.failed);
      await scoresOf(gameId).forget();
    },

    countEntries: async ({ gameId }: { gameId: string }) =>
      Number(await valkey.client.hget(keyOf(gameId, 'entries'), 'total').catch(valkey.failed)),
  };
}
export type Usage = ReturnType<typeof createUsage>;
