import { hash } from 'node:crypto';
import type { APIGatewayProxyEventV2, APIGatewayProxyStructuredResultV2, Context } from 'aws-lambda';
import { logFailure } from '../platform/log.ts';
import { Problem } from '../rules/problem.ts';

export interface Reply extends APIGatewayProxyStructuredResultV2 {
  /**
   * Until this time, the function may repeat the reply to anonymous requests for the same URL. `withReplyCache` reads
   * the field and removes it, so that it never reaches the client.
   */
  cacheUntil?: number;
}

export type Handler = (event: APIGatewayProxyEventV2, context: Context) => Promise<Reply>;

/**
 * Without this, CloudFront answers with an expired reply, which still says `fresh`, for as long as the API fails. Its
 * guide says so even of replies that are marked `no-store`.
 */
const NEVER_STALE = 'stale-if-error=0';
const NOT_SHARED = { 'Cache-Control': `private, no-store, ${NEVER_STALE}` };
export const SHARED_FOR_A_SECOND = { 'Cache-Control': `public, s-maxage=1, ${NEVER_STALE}` };

/** Lambda's limit of 6 MB, less room for the headers. A larger reply would reach the caller as a bare 500. */
const MAX_REPLY_BYTES = 6 * 1024 * 1024 - 8192;
/** A character takes at most this many bytes once it is escaped. */
const MAX_ESCAPED_BYTES = 6;

export function withBody(statusCode: number, body: string, headers: Record<string, string>): Reply {
  const mayBeTooLarge = body.length * MAX_ESCAPED_BYTES > MAX_REPLY_BYTES;
  if (mayBeTooLarge && Buffer.byteLength(JSON.stringify(body)) > MAX_REPLY_BYTES) {
    throw Problem.inField('invalid_request', 'limit', 'makes a reply of over 6 MB. Ask for fewer rows');
  }
  return {
    statusCode,
    headers: { ...NOT_SHARED, 'X-Content-Type-Options': 'nosniff', ...headers },
    body,
  };
}

export function json(statusCode: number, body: unknown, headers: Record<string, string> = {}): Reply {
  return withBody(statusCode, JSON.stringify(body), { 'Content-Type': 'application/json', ...headers });
}

export function problem(failure: Problem, headers: Record<string, string> = {}): Reply {
  return json(failure.status, failure, {
    'Content-Type': 'application/problem+json',
    ...(failure.status === 401 && { 'WWW-Authenticate': 'Bearer' }),
    ...(failure.retryAfterSeconds && { 'Retry-After': `${failure.retryAfterSeconds}` }),
    ...headers,
  });
}

/**
 * Lets CloudFront share a reply for a second. The ETag is weak, because it covers `content` but not the reply's
 * timestamps. Only CloudFront answers `If-None-Match`: after a 304 from here it would keep serving the old timestamps.
 */
export function sharedCacheHeaders(content: unknown): Record<string, string> {
  const tag = hash('sha1', JSON.stringify(content), 'base64url');
  return { ...SHARED_FOR_A_SECOND, ETag: `W/"${tag}"` };
}

/** Returns the problem to send for an error, and logs every error that is not the caller's fault. */
export function asProblem(error: unknown): Problem {
  if (error instanceof Problem && error.status < 500) return error;
  logFailure('A request failed', error);
  if (error instanceof Problem) return error;
  // `beforeDeadline` throws this just before Lambda's own timeout, which leaves time to send a reply.
  if (error instanceof Error && error.name === 'TimeoutError') {
    return new Problem('unavailable', 'The request timed out. Send the same request again.');
  }
  return new Problem('internal_error', "Something went wrong on our side. The function's log has the cause.");
}
