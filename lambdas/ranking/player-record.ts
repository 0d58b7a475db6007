import type { Segments } from '../rules/profile.ts';
import { type Entry, visibleStanding } from '../rules/scores/entry.ts';
import type { Standing } from '../rules/scores/fold.ts';
import type { Column } from '../rules/scores/score.ts';
import { decodeSortKey, prefixLength, writePrefix } from '../rules/scores/sort-order.ts';

const VERSION_BYTES = 6;
const LENGTH_BYTES = 2;

function detailsOf({ change, segments }: Standing): string {
  let details = `${change}`;
  for (const name in segments) details += ` ${name}=${segments[name]?.[0]}`;
  return details;
}

/**
 * Encodes each entry's player id and player record, as lua/write/apply-entries.lua takes them. They share one buffer,
 * because allocating a buffer for each costs far more.
 */
export function encodePlayerRecords(entries: Entry[], columns: Column[]): Buffer {
  const details = entries.map((entry) => {
    const standing = visibleStanding(entry);
    return standing ? detailsOf(standing) : '';
  });
  const fixedBytes = 2 * LENGTH_BYTES + VERSION_BYTES + prefixLength(columns);
  // A UTF-16 unit of an id takes at most 3 bytes in UTF-8.
  const maxBytes = entries.reduce(
    (sum, { playerId }, i) => sum + fixedBytes + 3 * playerId.length + `${details[i]}`.length,
    0,
  );
  const packed = Buffer.allocUnsafe(maxBytes);
  let at = 0;
  for (const [i, entry] of entries.entries()) {
    const idLength = packed.write(entry.playerId, at + LENGTH_BYTES);
    const recordAt = packed.writeUInt16BE(idLength, at) + idLength + LENGTH_BYTES;
    const standing = visibleStanding(entry);
    at = packed.writeUIntBE(entry.version, recordAt, VERSION_BYTES);
    if (standing) {
      at = writePrefix(packed, at, standing, columns);
      at += packed.write(`${details[i]}`, at, 'latin1');
    }
    packed.writeUInt16BE(at - recordAt, recordAt - LENGTH_BYTES);
  }
  return packed.subarray(0, at);
}

/**
 * A player record is what a ranking stores under a player's id: the entry's version, and what is needed to find and
 * show their rows. lua/includes/open-shard.lua describes the bytes.
 */
export function encodePlayerRecord(entry: Entry, columns: Column[]): Buffer {
  return encodePlayerRecords([{ ...entry, playerId: '' }], columns).subarray(2 * LENGTH_BYTES);
}

/** Returns 0 for an empty record, which stands for a player whom the ranking does not know. */
export const versionIn = (record: Buffer) => (record.length < VERSION_BYTES ? 0 : record.readUIntBE(0, VERSION_BYTES));
/** A hidden player's record has only a version. */
export const isShown = (record: Buffer) => record.length > VERSION_BYTES;

export function sortKeyIn(record: Buffer, playerId: string, columns: Column[]): Buffer {
  return Buffer.concat([record.subarray(VERSION_BYTES, VERSION_BYTES + prefixLength(columns)), Buffer.from(playerId)]);
}

export function decodeRecordDetails(record: Buffer | null, columns: Column[]): { change: number; segments: Segments } {
  const details = record?.toString('latin1', VERSION_BYTES + prefixLength(columns)) ?? '';
  const segments: Segments = {};
  // The details are the change and then the segments, as in "5 country=DE". `split` is avoided because it is slow for
  // something that runs for every row.
  for (let start = details.indexOf(' ') + 1; start > 0; ) {
    const [equalsAt, end] = [details.indexOf('=', start), details.indexOf(' ', start)];
    segments[details.slice(start, equalsAt)] = details.slice(equalsAt + 1, end < 0 ? undefined : end);
    start = end + 1;
  }
  return { change: Number.parseFloat(details) || 0, segments };
}

export function decodePlayerRecord(record: Buffer, playerId: string, columns: Column[]) {
  const prefix = record.subarray(VERSION_BYTES, VERSION_BYTES + prefixLength(columns));
  const { values, achievedAt } = decodeSortKey(prefix, columns);
  const { change, segments } = decodeRecordDetails(record, columns);
  return { playerId, values, achievedAt, change, segments };
}
