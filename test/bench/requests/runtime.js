// One instance of a function, in a process of its own. As on Lambda, it handles one invocation at a time, and its
// event loop stands still in between. Messages are lines of JSON on file descriptor 3.
import { randomUUID } from 'node:crypto';
import { readSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { Socket } from 'node:net';

const CHANNEL = 3;
const TIMEOUT_MS = 29_000;
const { file, exportName, context, valkeyPort } = JSON.parse(process.argv[2]);
const require = createRequire(import.meta.url);

function cpuUs() {
  const { user, system } = process.cpuUsage();
  return user + system;
}

let valkeyCalls = 0;
const { write } = Socket.prototype;
// The client writes each command, or each pipeline of commands, in one piece.
Socket.prototype.write = function (...args) {
  if (this.remotePort === valkeyPort) valkeyCalls++;
  return write.apply(this, args);
};

const beforeLoad = cpuUs();
const handler = require(file)[exportName];
const loadCpuUs = cpuUs() - beforeLoad;

let profiler;
const commands = {
  totals: () => ({ cpuUs: cpuUs(), loadCpuUs, valkeyCalls }),
  async invoke(event) {
    const callsBefore = valkeyCalls;
    const deadline = Date.now() + TIMEOUT_MS;
    const reply = await handler(event, {
      ...context,
      awsRequestId: randomUUID(),
      getRemainingTimeInMillis: () => deadline - Date.now(),
    });
    return { reply, valkeyCalls: valkeyCalls - callsBefore };
  },
  async startProfile() {
    profiler = new (require('node:inspector/promises').Session)();
    profiler.connect();
    await profiler.post('Profiler.enable');
    await profiler.post('Profiler.setSamplingInterval', { interval: 200 });
    await profiler.post('Profiler.start');
  },
  async saveProfile(path) {
    writeFileSync(path, JSON.stringify((await profiler.post('Profiler.stop')).profile));
  },
};

const buffer = Buffer.alloc(1 << 16);
/** Blocks until a whole line has come. The process ends when the benchmark has gone. */
function waitForMessage() {
  let length = 0;
  do {
    const count = readSync(CHANNEL, buffer, length, buffer.length - length);
    if (count === 0) process.exit();
    length += count;
  } while (buffer[length - 1] !== 10);
  return JSON.parse(buffer.toString('utf8', 0, length));
}

for (;;) {
  const [command, argument] = waitForMessage();
  writeFileSync(CHANNEL, `${JSON.stringify((await commands[command](argument)) ?? null)}\n`);
  // Lambda's runtime asks for the next invocation over HTTP, so the event loop turns before the instance is frozen.
  await new Promise(setImmediate);
}
