// Measures whole requests in the bundled handlers, one at a time, beside release 0.1.0.
import { mkdirSync } from 'node:fs';
import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { median } from '../measure.js';
import { startInstance } from './instance.js';
import { ROUTES } from './routes.js';
import { withStacks } from './stacks.js';

const BROWSER_ENCODINGS = 'gzip, deflate, br, zstd';
const SCORES_PER_SECOND = 10;
const COLD_STARTS = 7;
/** The pause between the warm-up and the measurement lets the caches fall to what the measured rate keeps in them. */
const SETTLE_SECONDS = 3;

const mapValues = (object, change) =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value, key)]));

export async function requests(_parts, options) {
  return withStacks(options, async (stacks) => {
    const results = {};
    for (const name of options.route ?? Object.keys(ROUTES)) {
      const cold = await coldStarts(stacks, ROUTES[name]);
      const warm = await warmRequests(stacks, name, options);
      results[name] = mapValues(stacks, (_, version) => ({ ...warm[version], ...cold[version] }));
      await Promise.all(Object.values(stacks).map((stack) => stack.drain()));
    }
    const details = Object.entries(results).flatMap(([name, versions]) =>
      Object.entries(versions).map(([version, figures]) => [`${name}, ${version}`, figures]),
    );
    return { ...figuresOf(results), details: Object.fromEntries(details) };
  });
}

/** The CPU time that a new process takes to load the bundle, and then to serve its first request. */
async function coldStarts(stacks, route) {
  const runs = mapValues(stacks, () => []);
  for (let i = 0; i < COLD_STARTS; i++) {
    for (const [version, stack] of Object.entries(stacks)) {
      const instance = await startInstance(stack, route);
      try {
        const loaded = await instance.totals();
        await instance.ask(i);
        runs[version].push({ load: loaded.loadCpuUs, first: (await instance.totals()).cpuUs - loaded.cpuUs });
      } finally {
        instance.stop();
      }
    }
  }
  return mapValues(runs, (all) => ({
    startUpCpuMs: median(all.map(({ load }) => load)) / 1000,
    coldStartCpuMs: median(all.map(({ load, first }) => load + first)) / 1000,
  }));
}

async function warmRequests(stacks, name, { seconds = 12, rate, warmUp, profile }) {
  const route = ROUTES[name];
  const instances = {};
  let sent = 0;

  /** Sends each version the same requests. They take turns at every request, and also at going first. */
  async function askInTurns(count, intervalMs, encodingOf) {
    const began = performance.now();
    for (let n = 0; n < count; n++, sent++) {
      const earlyMs = began + n * intervalMs - performance.now();
      if (earlyMs > 0) await sleep(earlyMs);
      const all = Object.values(instances);
      for (const instance of n % 2 ? all.reverse() : all) await instance.ask(sent, encodingOf(n));
    }
  }

  const totals = async () =>
    Object.fromEntries(
      await Promise.all(Object.entries(instances).map(async ([key, each]) => [key, await each.totals()])),
    );

  /** Returns each version's means for one request, while scores keep changing the board. */
  async function measure(duration, encoding) {
    const count = Math.ceil(duration * rate);
    const [first, began] = [await totals(), performance.now()];
    const asking = askInTurns(count, 1000 / rate, () => encoding);
    await Promise.all([asking, route.isPost || keepScoring(stacks, asking)]);
    const perSecond = (count * 1000) / (performance.now() - began);
    return mapValues(await totals(), ({ loadCpuUs: _, ...last }, version) => ({
      ...mapValues(last, (total, figure) => (total - first[version][figure]) / count),
      perSecond,
    }));
  }

  try {
    for (const [version, stack] of Object.entries(stacks)) instances[version] = await startInstance(stack, route);
    await askInTurns(warmUp, 0, (n) => (n % 4 ? undefined : BROWSER_ENCODINGS));
    const afterWarmUp = await totals();
    if (route.isPost) await Promise.all(Object.values(stacks).map((stack) => stack.drain()));
    await measure(SETTLE_SECONDS);
    const plain = await measure(seconds);
    const browser = await measure(seconds / 2, BROWSER_ENCODINGS);
    if (profile) {
      mkdirSync(profile, { recursive: true });
      await instances.now.send('startProfile');
      await measure(seconds);
      await instances.now.send('saveProfile', resolve(profile, `${name}.cpuprofile`));
    }
    return mapValues(plain, ({ edgeBodyBytes: _, ...figures }, version) => ({
      ...figures,
      browserCpuUs: browser[version].cpuUs,
      browserBodyBytes: browser[version].edgeBodyBytes,
      readUnitsInWarmUp: afterWarmUp[version].readUnits / warmUp,
    }));
  } finally {
    for (const instance of Object.values(instances)) instance.stop();
  }
}

/** Posts scores to every stack, twice a second, until `work` has ended. */
async function keepScoring(stacks, work) {
  const ended = work.then(() => true);
  do await Promise.all(Object.values(stacks).map((stack) => stack.post(SCORES_PER_SECOND / 2)));
  while (!(await Promise.race([ended, sleep(500, false)])));
}

/** Returns the figures that have targets, as far as their routes were measured. */
function figuresOf(results) {
  const figures = {};
  for (const [name, { before, now }] of Object.entries(results)) {
    figures[`${name}WithMoreCalls`] = now.withMoreCalls;
    if (!before) continue;
    figures[`${name}CpuVsRelease`] = (now.cpuUs + now.valkeyCpuUs) / (before.cpuUs + before.valkeyCpuUs);
    figures[`${ROUTES[name].isPost ? 'ingest' : 'read'}StartUpVsRelease`] ??= now.startUpCpuMs / before.startUpCpuMs;
  }
  return figures;
}
