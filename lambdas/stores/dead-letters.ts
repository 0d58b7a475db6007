import { z } from 'zod';
import { logFailure } from '../platform/log.ts';
import type { PageRequest } from '../platform/paging.ts';
import { defineRecord, parseDocument, toDocument } from '../platform/records/record.ts';
import { connectS3Bucket, type S3Bucket } from '../platform/s3-bucket.ts';

/** The prefix under which Lambda stores a discarded batch, followed by the id of its event source mapping. */
const DISCARDED = 'aws/lambda/';
const MALFORMED = 'malformed/';
/** With this many blocked records in a game, each of its boards is assumed to be among theirs. */
const MAX_CHECKED_RECORDS = 1000;

/** What a blocked record is about. A ban or an erasure has no board, since it concerns all of them. */
type Scope = { gameId: string; board?: string };

const folderOfGame = (gameId: string) => `${MALFORMED}commit/${gameId}/`;
/** No board's id starts with an underscore. */
const folderOf = ({ gameId, board = '_all' }: Scope) => `${folderOfGame(gameId)}${board}/`;

export const malformedLetterRecord = defineRecord({
  name: 'dead letter',
  version: 1,
  schema: z.object({ consumer: z.string(), reason: z.string(), record: z.unknown() }),
});

/** Lambda writes a discarded batch, so it has no version of ours. `payload` is the JSON text of the invocation. */
const discardedLetter = z.object({ payload: z.string() });
const discardedPayload = z.object({ Records: z.array(z.unknown()) });

export interface DeadLetter {
  key: string;
  kind: 'discarded' | 'malformed';
  /** The id of the event source mapping, or for a malformed record the consumer's name. */
  source: string;
  at: number;
  bytes: number;
}

/**
 * Stores malformed records, and batches that failed until the stream was about to drop them. Setting them aside means
 * that they neither block a stream shard nor get lost.
 */
export function createDeadLetters(bucket: S3Bucket) {
  /** A record is stored under its own id, so a second delivery overwrites the same object. */
  async function store(folder: string, consumer: string, record: { eventID?: string }, error: unknown): Promise<void> {
    const key = `${folder}${record.eventID}.json`;
    await bucket.put(
      key,
      JSON.stringify(toDocument(malformedLetterRecord, { consumer, reason: String(error), record })),
    );
    logFailure(`A record was moved to the dead letters, as ${key}`, undefined);
  }

  const hasDiscarded = async () => (await bucket.keys(DISCARDED, 1)).length > 0;

  async function hasBlocked(gameId: string, boards: string[] | undefined): Promise<boolean> {
    const keys = await bucket.keys(folderOfGame(gameId), MAX_CHECKED_RECORDS);
    if (!boards) return keys.length > 0;
    const folders = [folderOf({ gameId }), ...boards.map((board) => folderOf({ gameId, board }))];
    return keys.length === MAX_CHECKED_RECORDS || keys.some((key) => folders.some((folder) => key.startsWith(folder)));
  }

  return {
    /** Stores a record that is malformed itself. */
    put: (consumer: string, record: { eventID?: string }, error: unknown) =>
      store(`${MALFORMED}${consumer}/`, consumer, record, error),

    /** Stores a valid record that commit cannot apply, because an item that it needs is malformed or of a later version. */
    putBlocked: (scope: Scope, record: { eventID?: string }, error: unknown) =>
      store(folderOf(scope), 'commit', record, error),

    hasDiscarded,

    /** Returns whether a discarded batch or a blocked record may hold accepted changes of a board. */
    mayHoldChangesOf: async ({ gameId, board }: Required<Scope>) =>
      (await hasDiscarded()) || hasBlocked(gameId, [board]),

    /** The same for some of a game's boards, or for all of them. */
    mayHoldChangesIn: async (gameId: string, boards?: string[]) => (await hasDiscarded()) || hasBlocked(gameId, boards),

    discardedBy: (source: string, limit: number) => bucket.keys(`${DISCARDED}${source}/`, limit),

    async list({ after, limit, prefix = '' }: PageRequest & { prefix?: string }): Promise<DeadLetter[]> {
      return (await bucket.list(prefix, limit, after)).map((object) => {
        const kind = object.key.startsWith(MALFORMED) ? 'malformed' : 'discarded';
        return { ...object, kind, source: object.key.split('/')[kind === 'malformed' ? 1 : 2] ?? '' };
      });
    },

    /**
     * Returns the records as Lambda delivered them, and for a malformed record why it was refused. Throws if the object
     * is not a dead letter.
     */
    async read(key: string): Promise<{ records: unknown[]; reason?: string }> {
      const text = await bucket.get(key);
      if (!key.startsWith(MALFORMED)) {
        const { payload } = discardedLetter.parse(JSON.parse(text));
        return { records: discardedPayload.parse(JSON.parse(payload)).Records };
      }
      const { record, reason } = parseDocument(malformedLetterRecord, text);
      return { records: [record], reason };
    },

    remove: (key: string) => bucket.delete(key),
  };
}
export type DeadLetters = ReturnType<typeof createDeadLetters>;

export const connectDeadLetters = () => createDeadLetters(connectS3Bucket('DEAD_LETTER_BUCKET'));
