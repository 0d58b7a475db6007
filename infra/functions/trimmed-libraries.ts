// The parts of two libraries that the functions' bundles leave out, because they would slow every start-up.
import { list as VALKEY_COMMANDS } from '@ioredis/commands';

/**
 * The aliases that give esbuild our trimmed file in place of each library. An alias of `zod` would also redirect
 * `zod/v4`, so each path that a trimmed file imports is mapped to itself.
 */
export const TRIMMED_LIBRARIES = {
  zod: './infra/functions/zod/index.js',
  'zod/v4': 'zod/v4',
  '@ioredis/commands': './infra/functions/ioredis-commands.cjs',
  '@ioredis/commands/built': '@ioredis/commands/built',
};

/** Returns the commands that some code may call as a method of ioredis: those that it names as a property or a string. */
export function valkeyCommandsIn(code: string): string[] {
  const named = new Set(Array.from(code.matchAll(/[."'`](\w+?)(?:Buffer)?\b/g), ([, name]) => name));
  return VALKEY_COMMANDS.filter((command) => named.has(command));
}
