import { afterAll, expect, it } from 'vitest';
import { capacityFor, cautionsFor } from '../../../cli/plan/capacity.ts';
import { hotKeysFor } from '../../../cli/plan/hot-keys.ts';
import { BUCKETS } from '../../../lambdas/stores/scores/buckets.ts';
import { startServer } from '../../simulation/world.js';
import { runModel } from './model.js';
import { groupOfFigure, groupsOf, project } from './project.js';

const server = await startServer();
afterAll(server.stop);

/** About a thousandth of the design load, with spare instances so that a burst does not start more. */
const MODEL = { writes: 50, reads: 100, fleet: { ingest: 6, read: 6, commit: 1 }, players: 200, shards: 2 };

it('plans with about the units that the handlers use on each busy key', async () => {
  const counts = await runModel(server, { ...MODEL, hasCopies: false, warmUpSeconds: 2, seconds: 6 });
  const groups = [...groupsOf(counts).values()];
  function usedOn(id, keyCount) {
    const group = groupOfFigure(id, groups);
    const units = ['ingest', 'read', 'commit'].reduce((sum, caller) => sum + group.sumOf(caller, 'units'), 0);
    return units / (keyCount ?? group.keyCount);
  }
  const plannedFor = (writes) =>
    Object.fromEntries(hotKeysFor(writes, MODEL.fleet).map(({ id, units }) => [id, units]));

  // The materializers do not shrink with the model, so their share of the plan's figures is left out.
  const { entryBucket: _, ...ofInstances } = plannedFor(0);
  const ratios = Object.entries(ofInstances).map(([id, units]) => [id, usedOn(id) / units]);
  ratios.push(['entryBucket', usedOn('entryBucket', BUCKETS) / plannedFor(MODEL.writes).entryBucket]);
  expect(ratios).toHaveLength(7);
  expect(ratios.filter(([, ratio]) => !(ratio > 0.6 && ratio < 1.8))).toEqual([]);

  // The console's charts are written for every batch, so they must not share the slots of the lag and the limits.
  const callersOf = (key) => [...groups.find((group) => group.key === key).callers];
  expect(['lag-history', 'activity#default'].map(callersOf)).toEqual([['materialize'], ['materialize']]);
});

it('plans copies of the catalog where an item would be too busy, and warns of a key that they do not help', () => {
  const load = { players: 300e6, writes: 50_000, reads: 100_000, viewers: 0, periods: 1, segments: 1, batch: 1 };
  function planOf(changes) {
    const changed = { ...load, personal: 100, spike: 1, ...changes };
    const capacity = capacityFor(changed);
    return [capacity.settings.catalogCopies, cautionsFor(changed, capacity).filter((text) => /one key/.test(text))];
  }
  expect(planOf({ batch: 100, personal: 20 })).toEqual([undefined, []]);
  expect(planOf({})).toEqual([8, []]);
  expect(planOf({ reads: 150_000 })[1]).toEqual([
    expect.stringContaining("a game's notes of changed profiles may reach 57%"),
  ]);
});

it('scales a cost that grows with the load, and not one that stays the same', () => {
  const model = (scale) => {
    const count = (key, units) => ({ caller: 'read', limit: 'slot', store: 'Valkey', key, calls: units, units });
    return { scale, counts: [count('constant', 140), count('growing', 5 + 2000 * scale)] };
  };
  const projected = project([model(0.001), model(0.004)], { fleet: {} });
  expect(projected.map(({ units }) => Math.round(units))).toEqual([140, 2005]);
});
