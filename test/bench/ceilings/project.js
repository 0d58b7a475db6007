// Projects the counts of two scale models to the full load.
import { SHARDS_PER_STRIPE, STRIPES } from '../../../lambdas/stores/feed/stripes.ts';

const PLAYER_KEY = /^(ledger default#[\w-]{20}|profiles default#player\d+)$/;

/** Keys that differ only in a bucket, a shard or a player are one group, over which a hash spreads the load evenly. */
function groupOf({ store, key }) {
  if (PLAYER_KEY.test(`${store} ${key}`)) return 'default#player';
  // The first stripe of a list has no number, so numbers are dropped and not replaced.
  return key.replace(/(?<=leader|shardId)-?\d+$|#\d+(?=#|$)|[#-][0-9a-f]{12,16}\b|#+$/g, '');
}

/** Adds up the counts of each group, apart for each function that calls it. */
export function groupsOf(counts) {
  const groups = Map.groupBy(counts, (count) => [count.limit, count.store, groupOf(count)].join(' '));
  const summaries = [...groups].map(([name, own]) => {
    const sumOf = (caller, field) => own.reduce((sum, count) => sum + (count.caller === caller ? count[field] : 0), 0);
    const { limit, store } = own[0];
    const [keys, callers] = ['key', 'caller'].map((field) => new Set(own.map((count) => count[field])));
    return [name, { limit, store, key: groupOf(own[0]), keyCount: keys.size, callers, sumOf }];
  });
  return new Map(summaries);
}

/**
 * Returns the calls and units a second on one key of each group, at the full load.
 *
 * A model has its `scale` of the requests and of the instances, so each instance is as busy as at the full load, and a
 * cost that grows with either grows with the scale. What two models have in common, such as a value that one instance
 * computes each second for all, grows with neither. So the projection is the line through the two models' figures.
 */
export function project([small, large], { players, catalogCopies, fleet }) {
  const [smallGroups, largeGroups] = [small, large].map(({ counts }) => groupsOf(counts));

  // A model has too few players and Kinesis shards to reach all of these keys.
  const keysAtFullLoad = {
    'default#player': players,
    'probe#shardId': fleet.commit,
    'feed:default': Math.min(STRIPES, Math.ceil(fleet.commit / SHARDS_PER_STRIPE)),
  };

  return [...largeGroups].map(([name, { limit, store, key, keyCount, callers, sumOf }]) => {
    function ofCaller(caller, field) {
      const [low, high] = [smallGroups.get(name)?.sumOf(caller, field) ?? 0, sumOf(caller, field)];
      const at = (scale) => high + (Math.max(0, high - low) * (scale - large.scale)) / (large.scale - small.scale);
      // A model has two materializers whatever its scale, so their costs for each batch would pass for constant.
      if (caller === 'materialize') return Math.max(at(1), (high * fleet.materialize) / 2);
      if (!catalogCopies || store !== 'catalog' || !['ingest', 'read'].includes(caller)) return at(1);
      // A model has one copy of each item. It stands for one of the real copies, which all renew from the same item.
      return at(1 / catalogCopies) * (key.startsWith('copy#') ? 1 : catalogCopies);
    }
    const sharedBy = keysAtFullLoad[key] ?? keyCount;
    const onOneKey = (field) => [...callers].reduce((sum, caller) => sum + ofCaller(caller, field), 0) / sharedBy;
    return { limit, store, key, keys: sharedBy, calls: onOneKey('calls'), units: onOneKey('units') };
  });
}

/** The group that each of the plan's figures stands for. */
const GROUP_OF_FIGURE = {
  catalogItem: 'read catalog games',
  catalogCopy: 'read catalog copy#ingest#games',
  topProfile: 'read profiles default#changed#profiles',
  entryBucket: 'write entries entry#default#big#all-time',
  sharedTop: 'slot Valkey live#default#big#all-time',
  lag: 'slot Valkey lag',
  nodeReport: 'slot Valkey fills',
  gameLimits: 'slot Valkey usage#default',
};

export const groupOfFigure = (id, groups) =>
  groups.find(({ limit, store, key }) => `${limit} ${store} ${key}` === GROUP_OF_FIGURE[id]);
