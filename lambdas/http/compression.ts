import { gzipSync } from 'node:zlib';
import Negotiator from 'negotiator';
import type { Handler } from './reply.ts';

/** For a shorter body, the gzip header and the `Content-Encoding` header would use up most of the saving. */
const MIN_CHARACTERS = 400;

export function acceptsGzip(acceptEncoding = ''): boolean {
  return new Negotiator({ headers: { 'accept-encoding': acceptEncoding } }).encoding(['gzip']) === 'gzip';
}

/**
 * Compresses the replies of streams. CloudFront compresses JSON by itself and for free, but not `text/event-stream`. Its
 * cache key includes the accepted encodings, and `Vary` tells any other cache.
 */
export function withCompressedStreams(handler: Handler): Handler {
  return async (event, context) => {
    const reply = await handler(event, context);
    const { body = '' } = reply;
    if (body.length < MIN_CHARACTERS || !`${reply.headers?.['Content-Type']}`.startsWith('text/event-stream')) {
      return reply;
    }
    const headers = { ...reply.headers, Vary: 'Accept-Encoding' };
    if (!acceptsGzip(event.headers['accept-encoding'])) return { ...reply, headers };
    return {
      ...reply,
      headers: { ...headers, 'Content-Encoding': 'gzip' },
      body: gzipSync(body).toString('base64'),
      isBase64Encoded: true,
    };
  };
}
