import { createPathMatcher } from '../../contract/paths.ts';
import { isStream, pathsOf } from '../../contract/route.ts';
import { readFunctionRoutes } from '../../contract/routes/read-function.ts';
import type { Handler } from '../../http/reply.ts';
import { staleStream } from './stream.ts';

const matchPath = createPathMatcher(pathsOf(readFunctionRoutes).map(({ path }) => path));
const STREAM_PATHS = pathsOf(readFunctionRoutes).flatMap(({ path, route }) => (isStream(route) ? path : []));

/**
 * Turns a stream's 503 into a stale watermark, because an EventSource never reconnects after any status but 200. The
 * endpoint does this for its own failures, but the check of a key or a game can fail before it, and so can a timeout.
 */
export function keepStreamsOpen(serve: Handler): Handler {
  return async (event, context) => {
    const reply = await serve(event, context);
    if (reply.statusCode !== 503 || !STREAM_PATHS.includes(matchPath(event.rawPath)?.pattern ?? '')) return reply;
    const stale = staleStream({ headers: { 'Last-Event-ID': event.headers['last-event-id'] } });
    // The failed reply has the CORS headers, and forbids caching.
    const { 'Retry-After': _, ...headers } = reply.headers ?? {};
    return { ...stale, headers: { ...headers, 'Content-Type': `${stale.headers?.['Content-Type']}` } };
  };
}
