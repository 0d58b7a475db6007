import { hash } from 'node:crypto';
import type { APIGatewayProxyEventV2 } from 'aws-lambda';
import { EDGE_HEADER } from '../contract/route.ts';
import { Problem } from '../rules/problem.ts';
import { isSameHash } from '../stores/catalog/secrets.ts';
import { type Handler, problem } from './reply.ts';

const isForFunctionUrl = ({ requestContext }: APIGatewayProxyEventV2) =>
  Boolean(requestContext.domainName?.includes('.lambda-url.'));

/**
 * Refuses a request to a function's own URL unless it came through CloudFront. Requests to API Gateway's address are
 * checked too, but only in a stack with a web ACL, which they would otherwise bypass.
 */
export function edgeOnly(handler: Handler): Handler {
  const { EDGE_SECRET, FUNCTION_URL_SECRET } = process.env;
  const secret = EDGE_SECRET || FUNCTION_URL_SECRET;
  if (!secret) return handler;
  const expected = hash('sha256', secret);
  return async (event, context) => {
    if (!EDGE_SECRET && !isForFunctionUrl(event)) return handler(event, context);
    const cameThroughEdge = isSameHash(hash('sha256', event.headers[EDGE_HEADER] ?? ''), expected);
    if (cameThroughEdge) return handler(event, context);
    return problem(new Problem('forbidden', "This address takes no requests. Use the stack's URL."));
  };
}
