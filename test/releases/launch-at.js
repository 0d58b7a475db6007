import { launch } from '../support/stack.js';

/**
 * Starts a local stack whose clock begins at `time`, so that nothing in it depends on today's date. `clockOption` gives
 * another Node process the same clock. The assembly must exist already, because the cache of assemblies goes by dates.
 */
export async function launchAt(time, { assembly, env, nodeOptions = [] }) {
  const shiftMs = Date.parse(time) - Date.now();
  const clockOption = `--import=${import.meta.resolve('./shifted-clock.js')}?ms=${shiftMs}`;
  const command = [process.execPath, clockOption, ...nodeOptions, 'cli/main.ts'];
  const stack = await launch(env, ['--no-demo', '--assembly', assembly], { command });
  return { ...stack, clockOption, now: () => Date.now() + shiftMs };
}
