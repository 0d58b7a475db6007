import { PutItemCommand, paginateScan } from '@aws-sdk/client-dynamodb';
import { PutRecordCommand } from '@aws-sdk/client-kinesis';
import { GetObjectCommand, PutObjectCommand, paginateListObjectsV2 } from '@aws-sdk/client-s3';
import { openDataFolder } from '../../emulator/data-folder.ts';
import { startDynamoDb } from '../../emulator/stores/dynamodb.ts';
import { startKinesis } from '../../emulator/stores/kinesis.ts';
import { startS3 } from '../../emulator/stores/s3.ts';
import { synthesize } from '../../emulator/synth.ts';
import { openTemplate } from '../../emulator/template.ts';

/**
 * The stores of a stopped stack, to copy as they are, through no code of the service. Each goes by its logical id in
 * lower case. The folder stays locked until this process ends.
 */
export async function openStores(folder) {
  const data = await openDataFolder(folder);
  const template = openTemplate(await synthesize(() => {}), data.id);
  const [tables, [stream], allBuckets] = ['DynamoDB::Table', 'Kinesis::Stream', 'S3::Bucket'].map((type) =>
    template.all(`AWS::${type}`),
  );
  const dynamoDb = await startDynamoDb(tables, data.pathOf('dynamodb'));
  const kinesis = await startKinesis([stream], data.pathOf('kinesis'));
  const bucketNames = allBuckets.map(({ name }) => name);
  const s3 = await startS3(bucketNames, data.pathOf('s3'));
  data.markProvisioned();
  const suffix = `-${data.id}`;
  const bucketOf = (word) => bucketNames.find((name) => name.includes(word));
  const buckets = { exports: bucketOf('exports'), deadLetters: bucketOf('deadletters') };

  /** Reading the queue waits for a record, so a folder that may have none must be read without it. */
  async function read({ withQueue = true } = {}) {
    const stored = { tables: {}, exports: {}, deadLetters: {} };
    for (const { name: TableName } of tables) {
      const pages = await Array.fromAsync(paginateScan({ client: dynamoDb.client }, { TableName }));
      stored.tables[TableName.replace(suffix, '')] = pages.flatMap(({ Items }) => Items);
    }
    for (const [name, Bucket] of Object.entries(buckets)) {
      const pages = await Array.fromAsync(paginateListObjectsV2({ client: s3.client }, { Bucket }));
      for (const { Key } of pages.flatMap(({ Contents = [] }) => Contents)) {
        const { Body } = await s3.client.send(new GetObjectCommand({ Bucket, Key }));
        stored[name][Key] = await Body.transformToString();
      }
    }
    if (!withQueue) return stored;
    const queued = await kinesis.shards.get(stream.name)[0].next(1000);
    stored.queue = queued.map(({ event: { kinesis } }) => ({ partitionKey: kinesis.partitionKey, data: kinesis.data }));
    return stored;
  }

  async function write(stored) {
    for (const [table, items] of Object.entries(stored.tables)) {
      for (const Item of items) await dynamoDb.client.send(new PutItemCommand({ TableName: table + suffix, Item }));
    }
    for (const [name, Bucket] of Object.entries(buckets)) {
      for (const [Key, Body] of Object.entries(stored[name] ?? {})) {
        await s3.client.send(new PutObjectCommand({ Bucket, Key, Body }));
      }
    }
    for (const { partitionKey: PartitionKey, data } of stored.queue) {
      const record = { StreamName: stream.name, PartitionKey, Data: Buffer.from(data, 'base64') };
      await kinesis.client.send(new PutRecordCommand(record));
    }
  }

  return { read, write };
}
