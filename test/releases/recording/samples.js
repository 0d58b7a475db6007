import { INTERNET_JOBS, VPC_JOBS } from '../../../lambdas/functions/wiring/job-types.ts';
import { streamMessage } from '../../../lambdas/rules/scores/stream-message.ts';
import { FILE_RECORDS, ITEM_RECORDS, recordOfFile, recordOfItem } from '../records.js';

/** The values of these fields choose among the forms of a record. */
const CHOICES = ['type', 'stage', 'action', 'status', 'kind', 'step', 'ended', 'operator'];

/** Only release 0.1.0 writes this record, and its own fixtures have it. */
const NO_LONGER_WRITTEN = ['task of release 0.1.0'];

/** Returns the path of each field in a value. Digits are left out, because they come from ids that are used as keys. */
function fieldsOf(value, path) {
  if (typeof value !== 'object' || value === null) return [`${path}:${typeof value}`];
  return Object.entries(value).flatMap(([name, inner]) => {
    const isId = /\d|^[\w-]{22}$/.test(name);
    return CHOICES.includes(name) && typeof inner !== 'object'
      ? `${path}.${name}=${inner}`
      : fieldsOf(inner, `${path}.${isId ? '*' : name}`);
  });
}

/** Returns what kind of thing a write is, followed by all that sets it apart from others of its kind. */
function traitsOf({ item, file, message, peerRequest }) {
  const withFields = (kind, value) => [kind, ...fieldsOf(value, kind)];
  if (message) return withFields(`message ${JSON.parse(message).type}`, JSON.parse(message));
  if (peerRequest) return withFields(`peer request ${peerRequest.parcel.type}`, peerRequest);
  if (file) {
    const record = recordOfFile(file.key);
    return record ? withFields(record.name, JSON.parse(file.text)) : [/[a-z]*(?=[^/]*$)/.exec(file.key)[0]];
  }
  const record = recordOfItem(item);
  if (!record) throw new Error(`Add the item ${item.pk.S} ${item.sk.S} to test/releases/records.js`);
  const data = JSON.parse(item.data.S);
  return record.name === 'job' ? ['job', ...withFields(`job ${data.type}`, data)] : withFields(record.name, data);
}

/** Returns, of all these writes, each that is the first with some field or stage. Throws if some kind has none. */
export function samplesOf(writes) {
  const seen = new Set();
  const samples = writes.filter((write) => {
    const { size } = seen;
    for (const trait of traitsOf(write)) seen.add(trait);
    return seen.size > size;
  });
  const records = [...ITEM_RECORDS, ...FILE_RECORDS].map(([, { name }]) => name);
  const jobs = [...VPC_JOBS, ...INTERNET_JOBS].map(({ type }) => `job ${type}`);
  const messages = streamMessage.options.map((each) => `message ${(each.options?.[0] ?? each).shape.type.value}`);
  const missing = [...records, ...jobs, ...messages].filter(
    (kind) => !seen.has(kind) && !NO_LONGER_WRITTEN.includes(kind),
  );
  if (missing.length > 0) throw new Error(`The recording must also store one of each of these: ${missing.join(', ')}`);
  return samples;
}
