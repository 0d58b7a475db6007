// Counts what the schedules of the worker and dispatch use in a sandbox that nobody plays on, and prices it.
import { PRICES } from '../../cli/plan/figures.ts';
import { createRandom } from '../../simulation/random.ts';
import { createWorld, startServer } from '../simulation/world.js';
import { createMeter } from './ceilings/meter.js';
import { insist } from './measure.js';

const MINUTE_MS = 60_000;
const MINUTES_A_MONTH = 730 * 60;
const PLAYERS = 100;
/** The probes are asleep after this long without a request. */
const IDLE_MINUTES = 11;
/** While the probes sleep, the worker runs its checks once in this time. */
const COUNTED_MINUTES = 10;
const GIGABYTES = { worker: 1, dispatch: 0.25 };

export async function idle() {
  const server = await startServer();
  try {
    const details = { awake: await useOfSchedules(server, false), asleep: await useOfSchedules(server, true) };
    return { idleSchedulesSaving: details.awake.dollarsAMonth - details.asleep.dollarsAMonth, details };
  } finally {
    await server.stop();
  }
}

/** Returns the means for one minute. A run's time is that of its simulated calls, without any CPU time. */
async function useOfSchedules(server, probesSleep) {
  const meter = createMeter();
  const world = await createWorld({
    server,
    random: createRandom(1),
    startsAt: Date.UTC(2031, 0, 15),
    isFullSize: true,
    settings: { PROBES_SLEEP: `${probesSleep}`, PROBE_FUNCTION: 'probe' },
    modulesFor: meter.clientsFor,
  });
  const { clock } = world;
  let gbSeconds = 0;

  async function run(name) {
    const began = clock.now();
    await world.invoke(name, {});
    gbSeconds += (GIGABYTES[name] * (clock.now() - began)) / 1000;
  }
  async function passMinutes(count) {
    for (let i = 0; i < count; i++) await Promise.all([...Object.keys(GIGABYTES).map(run), clock.sleep(MINUTE_MS)]);
  }
  async function play() {
    const events = Array.from({ length: PLAYERS }, (_, i) => ({ board: 'main', playerId: `player${i}`, score: i }));
    await world.request('PUT', '/v1/boards/{board}', { params: { board: 'main' }, body: {} });
    insist((await world.request('POST', '/v1/scores', { body: { events } })).status === 202, 'the scores were refused');
    world.schedule('probe');
    await passMinutes(IDLE_MINUTES);
    gbSeconds = 0;
    meter.turn(true);
    await passMinutes(COUNTED_MINUTES);
  }
  await clock.run(play(), 2 * (IDLE_MINUTES + COUNTED_MINUTES) * MINUTE_MS);

  const counts = [...meter.counts.values()].filter(({ caller }) => caller in GIGABYTES);
  const unitsOf = (kind) =>
    counts.reduce((sum, { limit, units }) => sum + (limit === kind ? units : 0), 0) / COUNTED_MINUTES;
  const use = {
    readUnit: unitsOf('read'),
    writeUnit: unitsOf('write'),
    ecpu: unitsOf('slot'),
    gbSecond: gbSeconds / COUNTED_MINUTES,
    invocation: Object.keys(GIGABYTES).length,
  };
  const dollars = Object.entries(use).reduce((sum, [price, amount]) => sum + amount * PRICES[price], 0);
  return { ...use, dollarsAMonth: dollars * MINUTES_A_MONTH };
}
