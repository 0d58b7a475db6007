import type { APIGatewayProxyEventV2, Context } from 'aws-lambda';
import type { Handler, Reply } from '../../http/reply.ts';
import { MemoryCache } from '../../platform/memory-cache.ts';

const MAX_CACHED_CHARACTERS = 32_000_000;

/** Returns the key under which a request's reply may be cached, or undefined if the reply depends on who asks. */
function cacheKeyOf({ headers, requestContext, rawPath, rawQueryString }: APIGatewayProxyEventV2): string | undefined {
  const isPersonal = 'authorization' in headers || 'x-min-leaderboard-version' in headers;
  return requestContext.http.method === 'GET' && !isPersonal ? `${rawPath}?${rawQueryString}` : undefined;
}

/**
 * Repeats a reply until its `cacheUntil`. Every CloudFront location asks for a popular page once a second, and this
 * answers all but the first of them from memory.
 */
export function withReplyCache(serve: Handler) {
  const cache = new MemoryCache<string, { reply: Reply; cacheUntil: number }>({
    maxSize: MAX_CACHED_CHARACTERS,
    sizeCalculation: ({ reply: { body = '' } }, key) => body.length + key.length,
  });

  return async (event: APIGatewayProxyEventV2, context: Context): Promise<Omit<Reply, 'cacheUntil'>> => {
    const key = cacheKeyOf(event);
    const cached = key === undefined ? undefined : cache.get(key);
    if (cached && Date.now() < cached.cacheUntil) return cached.reply;
    const { cacheUntil, ...reply } = await serve(event, context);
    if (key !== undefined && cacheUntil !== undefined) cache.set(key, { reply, cacheUntil });
    return reply;
  };
}
