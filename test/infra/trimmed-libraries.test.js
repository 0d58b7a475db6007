import { expect, it } from 'vitest';
import { valkeyCommandsIn } from '../../infra/functions/trimmed-libraries.ts';

it.each([
  ['client.zrevrange(key, 0, 0)', ['zrevrange']],
  ['client.pipeline().zincrby(key, 1, label).pexpire(key, ms)', ['pexpire', 'zincrby']],
  ['client?.hgetBuffer(key, field)', ['hget']],
  ['client.pipeline([["hmget", key], [`evalsha_ro`, sha]])', ['evalsha_ro', 'hmget']],
  ['table = { xadd: {}, geoadd: {} }', []],
])('keeps the commands that %s calls', (code, commands) => {
  expect(valkeyCommandsIn(code).sort()).toEqual(commands);
});
