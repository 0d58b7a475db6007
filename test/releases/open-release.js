import { execFile } from 'node:child_process';
import { existsSync, rmSync } from 'node:fs';
import { promisify } from 'node:util';
import { synthesize } from '../../emulator/synth.ts';
import { launch, newFolder } from '../support/stack.js';
import { launchAt } from './launch-at.js';
import { fileOf, fixtureOf } from './versions.js';

const run = promisify(execFile);

/**
 * Starts today's code on what a release stored. From 0.2.0 on, that is the release's own data folder, and the stack's
 * clock goes on from the day of the recording.
 */
export async function openRelease(version) {
  const env = { RANKLINE_DATA: newFolder() };
  const packed = fileOf(version, 'data.tar.gz');
  if (existsSync(packed)) await run('tar', ['-xzf', packed, '-C', env.RANKLINE_DATA]);
  else await run(process.execPath, ['test/releases/restore.js', fileOf(version, 'stored.json'), env.RANKLINE_DATA]);

  const { opensAt } = fixtureOf(version, 'given');
  const stack = await (opensAt ? launchAt(opensAt, { env, assembly: await synthesize(() => {}) }) : launch(env));
  return { ...stack, stop: () => stack.stop().finally(() => rmSync(env.RANKLINE_DATA, { recursive: true })) };
}
