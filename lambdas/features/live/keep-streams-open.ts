import { createPathMatcher } from '../../contract/paths.ts';
import { isStream, pathsOf } from '../../contract/route.ts';
import { readFunctionRoutes } from '../../contract/routes/read-function.ts';
import type { Handler } from '../../http/reply.ts';
import { staleStream } from './stream.ts';

/** Only a failed request gets here, so the matcher is not made at start-up. */
function isPathOfStream(rawPath: string): boolean {
  const paths = pathsOf(readFunctionRoutes);
  const pattern = createPathMatcher(paths.map(({ path }) => path))(rawPath)?.pattern;
  return paths.some(({ path, route }) => path === pattern && isStream(route));
}

/**
 * Turns a stream's 503 into a stale watermark, because an EventSource never reconnects after any status but 200. The
 * endpoint does this for its own failures, but the check of a key or a game can fail before it, and so can a timeout.
 */
export function keepStreamsOpen(serve: Handler): Handler {
  return async (event, context) => {
    const reply = await serve(event, context);
    if (reply.statusCode !== 503 || !isPathOfStream(event.rawPath)) return reply;
    const stale = staleStream({ headers: { 'Last-Event-ID': event.headers['last-event-id'] } });
    // The failed reply has the CORS headers, and forbids caching.
    const { 'Retry-After': _, ...headers } = reply.headers ?? {};
    return { ...stale, headers: { ...headers, 'Content-Type': `${stale.headers?.['Content-Type']}` } };
  };
}
