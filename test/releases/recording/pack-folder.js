import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';

/**
 * Packs a stopped stack's data folder, without what every start makes anew: the pages, which would be most of it, and
 * Valkey's folder. LevelDB's text logs are left out too, because they may name this machine's paths.
 */
export function packFolder(folder, file) {
  const s3 = new DatabaseSync(join(folder, 's3', 'fauxqs.db'));
  s3.exec("DELETE FROM s3_objects WHERE bucket LIKE '%pagebucket%'; VACUUM");
  s3.close();
  const excluded = ['./valkey', 'LOG', 'LOG.old'].map((name) => `--exclude=${name}`);
  const anonymous = ['--owner=0', '--group=0', '--numeric-owner'];
  execFileSync('tar', ['-czf', file, ...excluded, ...anonymous, '-C', folder, '.']);
}
