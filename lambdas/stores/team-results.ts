import { crc32 } from 'node:zlib';
import pMap from 'p-map';
import { z } from 'zod';
import { MemoryCache } from '../platform/memory-cache.ts';
import { defineRecord, parseDocument, toDocument } from '../platform/records/record.ts';
import type { S3Bucket } from '../platform/s3-bucket.ts';
import type { TallyRef } from '../rules/boards/board.ts';
import type { RankedTeam, RankedTeams, TeamRequest } from '../rules/teams/team-total.ts';

const TEAMS_PER_FILE = 5000;
const CONCURRENT_FILES = 16;
const MAX_CACHED_TEAMS = 100_000;

/** The file `index.json`, which has the sort key of the last team in each page. */
export const teamIndexRecord = defineRecord({
  name: "export's index of teams",
  version: 1,
  schema: z.object({ total: z.int(), teamsPerFile: z.int(), lastKeys: z.array(z.string()) }),
});
type Index = ReturnType<typeof readIndex>;
const readIndex = (text: string) => parseDocument(teamIndexRecord, text);

/** What the manifest says of a result's teams. */
export interface ExportedTeams {
  teamTotal: number;
  teamFiles: string[];
}

/** One revision of a sealed result. */
interface Revision {
  tally: TallyRef;
  digest: string;
}

const publicName = (file: number) => `teams-${String(file).padStart(5, '0')}.ndjson`;
const fileOfTeam = (teamId: string, files: number) => crc32(teamId) % files;

/**
 * Stores the teams of sealed results, beside their players. Besides the files that the manifest lists, each revision
 * has a folder from which reads are served: pages in rank order, and the same rows by a hash of the team's id. That
 * folder is named after the revision's digest, so its files never change and can be cached.
 */
export function createTeamResults(
  bucket: S3Bucket,
  folderOf: (tally: TallyRef) => string,
  teamsPerFile = TEAMS_PER_FILE,
) {
  const cache = new MemoryCache<string, Index | RankedTeam[]>({
    maxSize: MAX_CACHED_TEAMS,
    sizeCalculation: (file) => 10 + (Array.isArray(file) ? file : file.lastKeys).length,
  });
  const pagesFolderOf = (tally: TallyRef) => `${folderOf(tally)}team-pages/`;
  const revisionFolderOf = ({ tally, digest }: Revision) => `${pagesFolderOf(tally)}${digest || 'empty'}/`;

  async function readFile<File extends Index | RankedTeam[]>(key: string, parse: (text: string) => File) {
    const file = (cache.get(key) as File | undefined) ?? parse(await bucket.get(key));
    cache.set(key, file);
    return file;
  }

  async function removeUnless(prefix: string, isKept: (key: string) => boolean): Promise<void> {
    for (let keys = await bucket.keys(prefix, 1000); keys.length > 0; ) {
      const unwanted = keys.filter((key) => !isKept(key));
      await pMap(unwanted, bucket.delete, { concurrency: CONCURRENT_FILES });
      keys = await bucket.keys(prefix, 1000, keys.at(-1));
    }
  }

  return {
    /**
     * Writes a revision's teams. The pages of the revision that reads are still using, `previousDigest`, are kept until
     * the next one.
     */
    async put(revision: Revision, rows: RankedTeam[], previousDigest = revision.digest): Promise<ExportedTeams> {
      const [folder, own] = [folderOf(revision.tally), revisionFolderOf(revision)];
      const files = Math.ceil(rows.length / teamsPerFile);
      const pages = Array.from({ length: files }, (_, i) => rows.slice(i * teamsPerFile, (i + 1) * teamsPerFile));
      const byId = Map.groupBy(rows, ({ standing }) => fileOfTeam(standing.teamId, files));
      const putFile = async (page: RankedTeam[], i: number) => {
        const lines = page.map(({ standing }) => `${JSON.stringify(standing)}\n`).join('');
        await bucket.put(folder + publicName(i), lines, { ContentType: 'application/x-ndjson' });
        await bucket.put(`${own}page-${i}.json`, JSON.stringify(page));
        if (files > 1) await bucket.put(`${own}by-id-${i}.json`, JSON.stringify(byId.get(i) ?? []));
      };
      await pMap(pages, putFile, { concurrency: CONCURRENT_FILES });
      const index = { total: rows.length, teamsPerFile, lastKeys: pages.map((page) => page.at(-1)?.sortKey ?? '') };
      await bucket.put(`${own}index.json`, JSON.stringify(toDocument(teamIndexRecord, index)));

      const names = pages.map((_, i) => publicName(i));
      const previous = revisionFolderOf({ ...revision, digest: previousDigest });
      await removeUnless(pagesFolderOf(revision.tally), (key) => key.startsWith(own) || key.startsWith(previous));
      await removeUnless(`${folder}teams-`, (key) => names.includes(key.slice(folder.length)));
      return { teamTotal: rows.length, teamFiles: names };
    },

    /** Reads the index and one or two more files, however many teams there are. */
    async read(revision: Revision, request: TeamRequest): Promise<RankedTeams> {
      const folder = revisionFolderOf(revision);
      const { total, teamsPerFile, lastKeys } = await readFile(`${folder}index.json`, readIndex);
      const rowsIn = (name: string) => readFile<RankedTeam[]>(`${folder}${name}.json`, JSON.parse);
      if (total === 0) return { total, rows: [] };

      if ('teamId' in request) {
        const files = lastKeys.length;
        const rows = await rowsIn(files > 1 ? `by-id-${fileOfTeam(request.teamId, files)}` : 'page-0');
        return { total, rows: rows.filter(({ standing }) => standing.teamId === request.teamId) };
      }

      async function indexAfter(sortKey: string): Promise<number> {
        const file = lastKeys.findIndex((last) => last > sortKey);
        const next = file < 0 ? undefined : (await rowsIn(`page-${file}`)).find((row) => row.sortKey > sortKey);
        return next?.index ?? total;
      }
      const first = 'after' in request ? await indexAfter(request.after.toString('hex')) : request.fromRank - 1;
      const end = Math.min(total, first + request.count);
      const rows: RankedTeam[] = [];
      for (let next = first; next < end; next = first + rows.length) {
        const page = await rowsIn(`page-${Math.floor(next / teamsPerFile)}`);
        rows.push(...page.slice(next % teamsPerFile, (next % teamsPerFile) + end - next));
      }
      return { total, rows };
    },
  };
}
