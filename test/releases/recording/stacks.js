import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { buildSync } from 'esbuild';
import { synthesize } from '../../../emulator/synth.ts';
import { launchAt } from '../launch-at.js';

const mappingsOf = (resources) =>
  Object.keys(resources).filter((id) => resources[id].Type === 'AWS::Lambda::EventSourceMapping');

/** Jobs are then scheduled, and never run. */
export function withoutJobs(resources) {
  const readsQueue = (id) => JSON.stringify(resources[id].Properties.EventSourceArn).includes('Queue');
  for (const id of mappingsOf(resources).filter(readsQueue)) delete resources[id];
}

/** Messages then stay in the stream. */
export function withoutCommit(resources) {
  delete resources[mappingsOf(resources).find((id) => id.includes('CommitSource'))];
}

/** A few players are then enough for the work that only a large board or a long history needs. */
export function withTinyLimits(resources, assembly) {
  const limits = { ROWS_PER_PART: 2, EXPORT_SLICES: 2, ROWS_PER_PAGE: 2, ENTRIES_PER_PAGE: 16 };
  for (const { Properties } of Object.values(resources)) {
    const name = /^Rankline (commit|worker|notify)\b/.exec(Properties?.Description)?.[1];
    if (!name) continue;
    const { Variables } = Properties.Environment;
    for (const [limit, value] of Object.entries(limits)) Variables[`SIMULATED_${limit}`] = `${value}`;
    // A release's bundles ignore those variables, so these functions are bundled again.
    buildSync({
      entryPoints: [`lambdas/functions/${name}.ts`],
      outfile: join(assembly, `asset.${basename(Properties.Code.S3Key, '.zip')}`, 'index.cjs'),
      bundle: true,
      platform: 'node',
      loader: { '.lua': 'text' },
      logLevel: 'error',
    });
  }
}

/**
 * Returns a function that runs a stack on the data in `folder`, from a given time and with edits to its assembly, for
 * as long as `use` takes. All that the stack writes to its stores is appended to `writesFile`.
 */
export function stacksOn(folder, { writesFile, settings, env }) {
  return async (time, edits, use) => {
    const assembly = `${folder}-assembly`;
    cpSync(await synthesize(() => {}, settings), assembly, { recursive: true });
    const file = join(assembly, 'Rankline.template.json');
    const template = JSON.parse(readFileSync(file, 'utf8'));
    for (const edit of edits) edit(template.Resources, assembly);
    writeFileSync(file, JSON.stringify(template));
    const stack = await launchAt(time, {
      assembly,
      env: { ...env, RANKLINE_DATA: folder, WRITES_FILE: writesFile },
      nodeOptions: [`--import=${import.meta.resolve('./log-writes.js')}`],
    });
    try {
      return await use(stack);
    } catch (error) {
      throw new Error(`The stack of ${time} printed:\n${stack.output()}`, { cause: error });
    } finally {
      await stack.stop();
      rmSync(assembly, { recursive: true });
    }
  };
}
