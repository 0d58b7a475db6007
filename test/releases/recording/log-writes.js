// Loaded into a local stack, this appends what the functions write to its stores to WRITES_FILE, one thing on each line.
import { subscribe } from 'node:diagnostics_channel';
import { appendFileSync } from 'node:fs';

function writesIn({ method, url, headers }, body) {
  const operation = headers['x-amz-target']?.split('.')[1];
  if (operation === 'PutItem') return [{ item: JSON.parse(body).Item }];
  if (operation === 'PutRecords') return JSON.parse(body).Records.map(({ Data }) => ({ message: textOf(Data) }));
  if (operation === 'PutRecord') return [{ message: textOf(JSON.parse(body).Data) }];
  if (operation === 'BatchWriteItem') {
    const requests = Object.values(JSON.parse(body).RequestItems).flat();
    return requests.flatMap(({ PutRequest }) => (PutRequest ? { item: PutRequest.Item } : []));
  }
  const key = /^\/[^/]*(?:exports|deadletters)[^/]*\/([^?]+)/.exec(url)?.[1];
  return method === 'PUT' && key ? [{ file: { key: decodeURIComponent(key), text: body } }] : [];
}

const textOf = (data) => Buffer.from(data, 'base64').toString();

// The chunks are taken as they enter the request, because a listener for `data` would take them from the store.
subscribe('http.server.request.start', ({ request }) => {
  const chunks = [];
  const push = request.push.bind(request);
  request.push = (chunk) => {
    if (chunk) chunks.push(chunk);
    const writes = chunk ? [] : writesIn(request, Buffer.concat(chunks).toString());
    for (const write of writes) appendFileSync(process.env.WRITES_FILE, `${JSON.stringify(write)}\n`);
    return push(chunk);
  };
});
