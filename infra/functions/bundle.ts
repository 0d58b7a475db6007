import { cpSync, existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { AssetHashType, DockerImage } from 'aws-cdk-lib';
import { Code } from 'aws-cdk-lib/aws-lambda';
import { buildSync, type Metafile, transformSync } from 'esbuild';
import { ROOT } from '../paths.js';
import type { FunctionName } from '../settings.ts';
import { buildPages } from './page.ts';
import { TRIMMED_LIBRARIES, valkeyCommandsIn } from './trimmed-libraries.ts';

/** The simulation's settings are compiled out, so that no environment variable can change how stored keys are made. */
const WITHOUT_SIMULATION_SETTINGS = Object.fromEntries(
  [
    'BUCKETS',
    'PARALLEL_BUCKETS',
    'ENTRIES_PER_PAGE',
    'ENTRIES_PER_SCAN',
    'ENTRIES_IN_COMMIT',
    'ROWS_PER_PAGE',
    'ROWS_PER_PART',
    'EXPORT_SLICES',
    'LANE_STRIPES',
  ].map((name) => [`process.env.SIMULATED_${name}`, 'undefined']),
);

const TARGET = { platform: 'node', target: 'node24', logLevel: 'error' } as const;

/**
 * Names are kept, so that a stack trace names its functions and an error its class. Lines are kept short, so that a
 * line number leads to the place.
 */
const MINIFY = { minifyWhitespace: true, minifySyntax: true, legalComments: 'none', lineLimit: 160 } as const;

/**
 * Bundles a function with the AWS SDK inside, so that AWS runs the same code that the tests ran. What the code imports
 * with `import()` goes into files of its own in `lazy/`, which start-up does not read.
 */
export function buildFunction(name: string, folder: string): Metafile[] {
  const { metafile, outputFiles } = buildSync({
    ...TARGET,
    absWorkingDir: ROOT,
    entryPoints: { index: `./lambdas/functions/${name}.ts` },
    outdir: folder,
    outExtension: { '.js': '.cjs' },
    chunkNames: 'lazy/[name]-[hash]',
    format: 'esm',
    bundle: true,
    splitting: true,
    mainFields: ['module', 'main'],
    alias: TRIMMED_LIBRARIES,
    loader: { '.lua': 'text' },
    define: WITHOUT_SIMULATION_SETTINGS,
    minifySyntax: true,
    write: false,
    metafile: true,
  });
  const commands = valkeyCommandsIn(outputFiles.map(({ text }) => text).join('\n'));
  // esbuild splits only ES modules. They are converted, because the CommonJS libraries inside need `require`.
  for (const { path, text } of outputFiles) {
    const { code } = transformSync(text, {
      ...TARGET,
      ...MINIFY,
      format: 'cjs',
      define: { 'process.env.COMMANDS_IN_BUNDLE': JSON.stringify(commands.join(' ')) },
      supported: { 'dynamic-import': false },
    });
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, code);
  }
  return name === 'install' ? [metafile, ...buildPages(folder)] : [metafile];
}

/** Copies a function's bundle from the cache, and builds it there first if it is missing. */
function copyFromCache(name: FunctionName, folder: string, cache: string): void {
  const cached = join(cache, name);
  if (!existsSync(cached)) {
    mkdirSync(cache, { recursive: true });
    const draft = mkdtempSync(join(cache, 'draft-'));
    buildFunction(name, draft);
    // Another synthesis may have built it in the meantime.
    if (existsSync(cached)) rmSync(draft, { recursive: true });
    else renameSync(draft, cached);
  }
  cpSync(cached, folder, { recursive: true });
}

/** A function's code, built during synth. The package has build/prebuilt.ts in place of this file. */
export function bundle(name: FunctionName): Code {
  const tryBundle = (folder: string) => {
    // Only the local stack and the tests name a cache, so a deploy always builds from the sources.
    const cache = process.env.RANKLINE_BUNDLE_CACHE;
    if (cache) copyFromCache(name, folder, cache);
    else buildFunction(name, folder);
    return true;
  };
  // CDK demands an image, and uses it only if local bundling declines.
  const image = DockerImage.fromRegistry('scratch');
  // CDK reuses an asset that has the same folder and options, so the options must name the function.
  const bundling = { local: { tryBundle }, image, environment: { FUNCTION: name } };
  return Code.fromAsset(join(ROOT, 'lambdas', 'functions'), {
    bundling,
    assetHashType: AssetHashType.OUTPUT,
  });
}
