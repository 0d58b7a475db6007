import type { APIGatewayProxyEventV2 } from 'aws-lambda';
import { z } from 'zod';
import { gameQuery, type Route } from '../contract/route.ts';
import { changedNumberIn } from '../rules/fields/json-numbers.ts';
import { type FieldError, Problem } from '../rules/problem.ts';

const MAX_BODY_BYTES = 1024 * 1024;
const MAX_JSON_DEPTH = 16;
const MAX_ECHOED_PATH = 200;

/** A route without a body of its own still accepts a body that only names the game. */
const ONLY_THE_GAME = gameQuery.nullish();

const utf8 = new TextDecoder('utf-8', { fatal: true });

export function checkBodySize({ body = '', isBase64Encoded }: APIGatewayProxyEventV2): void {
  const bytes = Buffer.byteLength(body, isBase64Encoded ? 'base64' : 'utf8');
  if (bytes > MAX_BODY_BYTES) {
    throw Problem.inField('too_large', 'body', `is ${bytes} bytes, over the limit of 1 MB (${MAX_BODY_BYTES} bytes)`);
  }
}

export function parseRequest(route: Route, event: APIGatewayProxyEventV2, inPath: Record<string, string> = {}) {
  const { text, json } = decodeBody(event);
  const request = {
    params: route.params && validate(route.params, readParams(inPath), 'path'),
    query: validate(route.query, readQuery(event.rawQueryString), 'query'),
    headers: route.headers && validate(route.headers, readHeaders(route.headers, event), 'headers'),
    body: validate(route.narrowBody?.(json) ?? route.body ?? ONLY_THE_GAME, json, 'body'),
  };
  const changed = text && changedNumberIn(text);
  if (changed) throw Problem.inField('invalid_request', shorten(z.core.toDotPath(changed.path)), changed.message);
  return request;
}

/** A body may repeat the id in the path, so that a reply can be edited and sent back. */
export function requireSameAsPath(inPath: string, inBody: Record<string, string | undefined>): void {
  const field = Object.keys(inBody).find((name) => inBody[name] !== undefined && inBody[name] !== inPath);
  if (field) throw Problem.inField('invalid_request', field, `disagrees with "${inPath}" in the path`);
}

/**
 * API Gateway decodes a path before it routes it, which would split a player id at `/` and cut it at `?`. So
 * CloudFront forwards paths with `~` in place of `%`, and they are decoded here, once.
 */
export const restorePercentSigns = (path: string) => path.replaceAll('~', '%');

function readParams(inPath: Record<string, string>) {
  const params: Record<string, string> = {};
  for (const name in inPath) params[name] = decode(restorePercentSigns(`${inPath[name]}`), name);
  return params;
}

function readHeaders({ shape }: z.ZodObject, event: APIGatewayProxyEventV2) {
  const headers: Record<string, string | undefined> = {};
  for (const name in shape) headers[name] = event.headers[name.toLowerCase()];
  return headers;
}

/** Parses the query only if it can name `access_token`, either plainly or with percent escapes. */
export function accessTokenIn(rawQueryString: string): string | undefined {
  if (!/access_token|%/.test(rawQueryString)) return undefined;
  return new URLSearchParams(rawQueryString).get('access_token') ?? undefined;
}

function decode(encoded: string, name: string): string {
  try {
    return decodeURIComponent(encoded);
  } catch {
    throw Problem.inField('invalid_request', shorten(name), 'must be percent-encoded UTF-8');
  }
}

export function readQuery(rawQueryString: string): Record<string, string> {
  // Escapes that are not UTF-8 are refused first. URLSearchParams would replace them with U+FFFD, which could turn one
  // player's id into another's.
  for (const pair of rawQueryString.includes('%') ? rawQueryString.split('&') : []) {
    for (const escapes of pair.match(/(%[\da-f]{2})+/gi) ?? []) decode(escapes, `${pair.split('=')[0]}`);
  }
  const query = new Map<string, string>();
  for (const [name, value] of new URLSearchParams(rawQueryString)) {
    if (query.has(name)) throw Problem.inField('invalid_request', shorten(name), 'is given more than once');
    query.set(name, value);
  }
  return Object.fromEntries(query);
}

type WithBody = { body?: string; isBase64Encoded: boolean };

export const bodyOf = ({ body = '', isBase64Encoded }: WithBody) =>
  Buffer.from(body, isBase64Encoded ? 'base64' : 'utf8');

function decodeBody(event: WithBody): { text?: string; json?: unknown } {
  if (!event.body) return {};
  let text: string;
  let json: unknown;
  try {
    // The decoder leaves out a byte order mark, and throws if the body is not UTF-8.
    text = utf8.decode(bodyOf(event));
    json = JSON.parse(text);
  } catch (error) {
    throw Problem.inField('invalid_request', 'body', `is not JSON in UTF-8: ${(error as Error).message}`);
  }
  if (isDeeperThan(MAX_JSON_DEPTH, json)) {
    throw Problem.inField('invalid_request', 'body', `is nested more than ${MAX_JSON_DEPTH} levels deep`);
  }
  return { text, json };
}

export const readJson = (event: WithBody): unknown => decodeBody(event).json;

function isDeeperThan(levels: number, json: unknown): boolean {
  if (typeof json !== 'object' || json === null) return false;
  return levels === 0 || Object.values(json).some((child) => isDeeperThan(levels - 1, child));
}

export function validate<Output>(schema: z.ZodType<Output>, input: unknown, part: string): Output {
  const result = schema.safeParse(input, { error: describeIssue });
  if (result.success) return result.data;
  const unknownName = `is not a known ${part === 'query' ? 'query parameter' : 'field'}`;
  const pathOf = (path: PropertyKey[]) => shorten(part === 'body' ? z.core.toDotPath(path) : path.join('.')) || part;
  const errors = result.error.issues.flatMap((issue): FieldError[] =>
    issue.code === 'unrecognized_keys'
      ? issue.keys.map((key) => ({ path: pathOf([...issue.path, key]), message: unknownName }))
      : [{ path: pathOf(issue.path), message: issue.message }],
  );
  throw Problem.inFields('invalid_request', errors);
}

/** Rewords zod's built-in messages so that each makes a sentence after the field's name, as in "score is required". */
function describeIssue(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === 'invalid_value') return `must be one of ${issue.values.join(', ')}`;
  if (issue.code === 'invalid_key') return `is not a valid name: it ${issue.issues[0]?.message}`;
  if (issue.code !== 'invalid_type') return undefined;
  if (issue.input === undefined) return 'is required';
  return `must be a JSON ${issue.expected === 'record' ? 'object' : issue.expected}`;
}

/** An error repeats names that the caller sent, which can be of any length. */
const shorten = (text: string) => text.slice(0, MAX_ECHOED_PATH);
