import type { APIGatewayProxyEventV2, Context } from 'aws-lambda';
import type { ReadCall, ReadCalls } from '../contract/read-calls.ts';
import { readFunctionRoutes } from '../contract/routes/read-function.ts';
import { findingReadEndpoints } from '../features/finding/read-endpoints.ts';
import { leagueReadEndpoints } from '../features/leagues/read/endpoints.ts';
import { keepStreamsOpen } from '../features/live/keep-streams-open.ts';
import { staleStream, streamEndpoint } from '../features/live/stream.ts';
import { watch } from '../features/live/watch.ts';
import { waitMsOfCall, wakeProbes } from '../features/operations/wake-probes.ts';
import { partEndpoints } from '../features/parts/list.ts';
import { teamReadEndpoints } from '../features/teams/read-endpoints.ts';
import { withCompressedStreams } from '../http/compression.ts';
import { edgeOnly } from '../http/edge-only.ts';
import { serve } from '../http/serve.ts';
import { readCalls } from '../pipeline/read/calls.ts';
import { readEndpoints } from '../pipeline/read/endpoints.ts';
import { withReadLimit } from '../pipeline/read/rate-limit.ts';
import { withReplyCache } from '../pipeline/read/reply-cache.ts';
import { createPages } from '../pipeline/read/rows/pages.ts';
import { catalogCopiesOf } from '../platform/config.ts';
import { connectDynamoDb, tablesOf } from '../platform/dynamodb/table.ts';
import { withLogging } from '../platform/log.ts';
import { connectArchive } from '../stores/archive.ts';
import { connectDeadLetters } from '../stores/dead-letters.ts';
import { connectRankings } from './wiring/rankings.ts';
import { connectReadTables } from './wiring/read-tables.ts';

const tables = connectReadTables(tablesOf(connectDynamoDb(), catalogCopiesOf('read')));
const stores = {
  ...tables,
  ...connectRankings(tables),
  deadLetters: connectDeadLetters(),
  archive: connectArchive(),
};
const pages = createPages(stores);
const endpoints = {
  ...readEndpoints(stores, pages),
  ...leagueReadEndpoints(stores, pages),
  ...partEndpoints(stores, pages.snapshots),
  getStream: streamEndpoint(stores, pages),
  ...teamReadEndpoints(stores, pages.snapshots),
  ...findingReadEndpoints(stores, pages),
};
const serveRoutes = serve(readFunctionRoutes, withReadLimit(stores, endpoints, staleStream), stores);
const serveUncached = keepStreamsOpen(async (event, context) => {
  await wakeProbes(stores);
  return serveRoutes(event, context);
});
// The cache need not know the accepted encodings, because it keeps no stream and only streams are compressed.
const serveHttp = edgeOnly(withReplyCache(withCompressedStreams(serveUncached)));
const calls: ReadCalls = {
  ...readCalls(stores),
  watch: ({ views }) => Promise.all(views.map((view) => watch(stores, pages, view))),
};
const serveCall = withLogging(async (event: ReadCall): Promise<unknown> => {
  await wakeProbes(stores, waitMsOfCall(event));
  return calls[event.call](event.request as never);
});

/** Serves HTTP requests from its own URL and from API Gateway, and direct calls from the functions that cannot reach Valkey. */
export function handler(event: APIGatewayProxyEventV2 | ReadCall, context: Context) {
  return 'call' in event ? serveCall(event, context) : serveHttp(event, context);
}
