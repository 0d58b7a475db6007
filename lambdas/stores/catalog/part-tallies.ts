import { z } from 'zod';
import type { Table } from '../../platform/dynamodb/table.ts';
import type { PageRequest } from '../../platform/paging.ts';
import { createReadCache } from '../../platform/read-cache.ts';
import { defineRecord } from '../../platform/records/record.ts';
import { type Board, type TallyRef, tallyName, tallyRef } from '../../rules/boards/board.ts';
import { MAX_PARTS } from '../../rules/parts/setting.ts';
import type { Cause } from '../../rules/periods/causes.ts';
import { storedSeal, type Tally } from '../../rules/periods/tally.ts';
import { isPart, parentOf, parseTally, partTally } from '../../rules/periods/tally-kind.ts';
import type { BucketNotes } from './bucket-notes.ts';
import { createItemCache, type Lookup } from './item-cache.ts';

const MAX_CACHED = 10_000;
const HOUR_MS = 60 * 60_000;

/** The summary of a part's export. `amendments` says how many of the part's own amendments it includes. */
const partExport = storedSeal.pick({ total: true, digest: true, ties: true, amendments: true });
type PartExport = z.infer<typeof partExport>;

const storedPart = z.object({
  id: z.string(),
  /** How many times moderation has changed this part since its parent closed. A revision skips the other parts. */
  amendments: z.number().default(0),
  exported: partExport.optional(),
});
export type StoredPart = z.infer<typeof storedPart>;
export const partRecord = defineRecord({ name: 'part', version: 1, schema: storedPart });

const partitionOf = (parent: TallyRef) => `parts#${tallyName(parent)}`;
const parentRef = (ref: TallyRef) => tallyRef(ref, parentOf(ref.tally));
const keyOf = (ref: TallyRef) => ({ pk: partitionOf(parentRef(ref)), sk: parseTally(ref.tally).part as string });

/** A part opens, closes and is sealed with its period or tournament, so its tally is that one's with its own rows. */
export function tallyOfPart({ seal, hasParts: _, ...parent }: Tally, { id, exported }: Partial<StoredPart>): Tally {
  const own = exported && { total: exported.total, digest: exported.digest };
  return { ...parent, tally: partTally(parent.tally, id as string), seal: seal && own && { ...seal, ...own } };
}

/** Stores which parts of each period and tournament have scores. Each `ref` names the tally of a part. */
export function createPartTallies(table: Table, bucketNotes: BucketNotes) {
  const parts = table.of(partRecord);
  const cache = createItemCache(table, partRecord, { max: MAX_CACHED, convert: (part) => part });
  const cachedForLong = createReadCache<StoredPart | undefined>({ ttlMs: HOUR_MS, max: MAX_CACHED });
  const cachedRegistration = createReadCache<true>({ ttlMs: HOUR_MS, max: MAX_CACHED });

  const read = (ref: TallyRef) => parts.read(keyOf(ref));
  /** Lists a period's or tournament's parts by id. It sees every part that was stored before the call. */
  const list = (parent: TallyRef, pageRequest: PageRequest) =>
    parts.listPartition({ pk: partitionOf(parent), ...pageRequest });

  return {
    read,
    list,

    async listAll(parent: TallyRef): Promise<StoredPart[]> {
      const all: StoredPart[] = [];
      let after: string | undefined;
      do {
        const { items, next } = await list(parent, { after, limit: MAX_PARTS + 1 });
        all.push(...items.map(({ value }) => value));
        after = next;
      } while (after);
      return all;
    },

    /** Until the parent is sealed, all that matters is that the part exists, which never changes. */
    async find(ref: TallyRef, parent: Tally, lookup?: Lookup): Promise<StoredPart | undefined> {
      if (!parent.seal) return cachedForLong(tallyName(ref), () => cache.find(keyOf(ref), lookup));
      const cached = await cache.find(keyOf(ref), lookup);
      // The cache may be older than the seal.
      return cached && !cached.exported ? read(ref) : cached;
    },

    async register(ref: TallyRef): Promise<void> {
      await cachedRegistration(tallyName(ref), async () => {
        if (!(await read(ref))) {
          await bucketNotes.start(ref);
          await parts.put({ ...keyOf(ref), data: { id: keyOf(ref).sk, amendments: 0 }, version: 1 }, 'absent');
        }
        return true;
      });
    },

    /** An amendment that was counted after this call began covers its change too, which spares a mass ban the writes. */
    async amend(ref: TallyRef): Promise<void> {
      let amendmentsAtStart: number | undefined;
      await parts.update(keyOf(ref), (stored) => {
        amendmentsAtStart ??= stored?.amendments;
        if (!stored || stored.amendments !== amendmentsAtStart) return undefined;
        return { data: { ...stored, amendments: stored.amendments + 1 } };
      });
    },

    /** A worker that has stalled and lost its lease must not put the summary of an older export back. */
    async recordExport(ref: TallyRef, exported: PartExport): Promise<void> {
      await parts.update(keyOf(ref), (stored) => {
        const isOutdated = (stored?.exported?.amendments ?? 0) > exported.amendments;
        return stored && !isOutdated ? { data: { ...stored, exported } } : undefined;
      });
    },

    async remove(ref: TallyRef): Promise<void> {
      await parts.delete(keyOf(ref));
    },
  };
}

/** The methods of the store of periods and tournaments that can be given a part too. */
interface TallyMethods {
  read(ref: TallyRef): Promise<Tally | undefined>;
  find(ref: TallyRef, lookup?: Lookup): Promise<Tally | undefined>;
  findIncarnation(ref: TallyRef): Promise<Tally | undefined>;
  isClosed(ref: TallyRef): Promise<boolean>;
  sealSoon(ref: TallyRef): Promise<void>;
  register(board: Board, tally: string): Promise<void>;
  amend(ref: TallyRef, cause?: Cause): Promise<void>;
  remove(ref: TallyRef): Promise<void>;
}

/** Returns methods that take the tally of a part as well as any other. */
export function withParts(parents: TallyMethods, parts: ReturnType<typeof createPartTallies>): TallyMethods {
  async function join(finding: Promise<Tally | undefined>, partOf: (parent: Tally) => Promise<StoredPart | undefined>) {
    const parent = await finding;
    const part = parent && (await partOf(parent));
    return part && tallyOfPart(parent, part);
  }

  return {
    read: (ref) => (isPart(ref.tally) ? join(parents.read(parentRef(ref)), () => parts.read(ref)) : parents.read(ref)),
    find: (ref, lookup) =>
      isPart(ref.tally)
        ? join(parents.find(parentRef(ref), lookup), (parent) => parts.find(ref, parent, lookup))
        : parents.find(ref, lookup),
    findIncarnation: (ref) =>
      isPart(ref.tally)
        ? join(parents.findIncarnation(parentRef(ref)), (parent) => parts.find(ref, parent))
        : parents.findIncarnation(ref),
    isClosed: (ref) => parents.isClosed(parentRef(ref)),
    sealSoon: (ref) => parents.sealSoon(parentRef(ref)),
    remove: (ref) => (isPart(ref.tally) ? parts.remove(ref) : parents.remove(ref)),

    /** The parent comes first, because its seal and its purge are what find a part. */
    async register(board, tally) {
      await parents.register(board, parentOf(tally));
      if (isPart(tally)) await parts.register(tallyRef(board, tally));
    },

    /** The part comes first, so that an export which knows of the parent's amendment knows of the part's too. */
    async amend(ref, cause) {
      if (isPart(ref.tally)) {
        if (!(await parents.read(parentRef(ref)))?.closedAt) return;
        await parts.amend(ref);
      }
      await parents.amend(parentRef(ref), cause);
    },
  };
}
