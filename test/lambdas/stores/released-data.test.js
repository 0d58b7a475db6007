import { existsSync, readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { envelope } from '../../../lambdas/contract/replication-batch.ts';
import { INTERNET_JOBS, VPC_JOBS } from '../../../lambdas/functions/wiring/job-types.ts';
import { decodeItem } from '../../../lambdas/platform/dynamodb/item.ts';
import { jobRecord } from '../../../lambdas/platform/jobs/job-records.ts';
import { parseDocument } from '../../../lambdas/platform/records/record.ts';
import { decodeRecord } from '../../../lambdas/stores/scores/score-stream.ts';
import { recordOfFile, recordOfItem } from '../../releases/records.js';
import { fileOf, fixtureOf, VERSIONS } from '../../releases/versions.js';

/** Release 0.1.0 recorded no samples. */
function samplesOf(version) {
  const file = fileOf(version, 'samples.ndjson');
  const lines = existsSync(file) ? readFileSync(file, 'utf8').trim().split('\n') : [];
  return (kind) => lines.flatMap((line) => JSON.parse(line)[kind] ?? []);
}

describe.each(VERSIONS)('of what release %s stored', (version) => {
  const stored = fixtureOf(version, 'stored');
  const sampled = samplesOf(version);
  const items = [...Object.values(stored.tables).flat(), ...sampled('item')];

  it("reads every field of every item, and of each job's subject and checkpoint", () => {
    for (const item of items) {
      const { pk, sk, data, recordVersion } = decodeItem(item);
      const record = recordOfItem(item);
      expect({ data: record.parse(data, recordVersion).data }, `${pk} ${sk}`).toMatchObject({ data });
      if (record !== jobRecord) continue;

      const { type, subject, state = {} } = data;
      const job = [...VPC_JOBS, ...INTERNET_JOBS].find((each) => each.type === type);
      expect(job, type).toBeDefined();
      expect({ subject: job.subject.parse(subject), state: job.state.parse(state) }, sk).toMatchObject({
        subject,
        state,
      });
    }
  });

  it('reads every field of the files in S3', () => {
    const kept = Object.entries({ ...stored.exports, ...stored.deadLetters });
    const files = [...kept.map(([key, text]) => ({ key, text })), ...sampled('file')];
    for (const { key, text } of files.filter(({ key }) => recordOfFile(key))) {
      expect({ format: 1, ...parseDocument(recordOfFile(key), text) }, key).toEqual(JSON.parse(text));
    }
  });

  it('reads every field of the Kinesis records, and of the requests to a peer', () => {
    const queued = stored.queue.map(({ data }) => Buffer.from(data, 'base64'));
    for (const bytes of [...queued, ...sampled('message').map((text) => Buffer.from(text))]) {
      expect({ format: 1, ...decodeRecord(bytes) }).toEqual(JSON.parse(bytes));
    }
    for (const request of sampled('peerRequest')) expect(envelope.parse(request)).toEqual(request);
  });
});
