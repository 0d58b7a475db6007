import type { APIGatewayProxyEventV2, Context } from 'aws-lambda';
import type { z } from 'zod';
import { createPathMatcher } from '../contract/paths.ts';
import { pathsOf, type Route } from '../contract/route.ts';
import { withLogging } from '../platform/log.ts';
import { DEFAULT_GAME } from '../rules/boards/board.ts';
import { type Caller, type Game, hasRole, type Role } from '../rules/game.ts';
import { Problem } from '../rules/problem.ts';
import type { Games } from '../stores/catalog/games.ts';
import { requireOwnPlayer, requireRole, resolveGame } from './access.ts';
import { type AuditStores, withAuditEntry } from './audit.ts';
import { authenticate } from './auth.ts';
import { type BoardFields, requireAllBoards, requireNamedBoardsAllowed } from './board-limits.ts';
import { preflightReply, withCors } from './cors.ts';
import { beforeDeadline } from './deadline.ts';
import { accessTokenIn, bodyOf, checkBodySize, parseRequest, restorePercentSigns } from './parse.ts';
import { asProblem, problem, type Reply } from './reply.ts';

export type Request<R extends Route> = {
  [Part in 'params' | 'query' | 'headers' | 'body']: R[Part] extends z.ZodType ? z.output<R[Part]> : undefined;
} & { caller: R['access'] extends Role ? Caller : Caller | undefined; game: Game; query: { gameId: string } };

/** Every place where a request can name a game. */
interface GameIdFields {
  query: { gameId?: string };
  params?: { receipt?: { gameId: string } };
  body?: { gameId?: string | null; events?: { gameId?: string | null }[] };
}

/** Every place where a request to a route with `takesOwnToken` can name a player. */
interface PlayerFields {
  params?: { playerId?: string; receipt?: { playerId: string } };
  body?: { playerId?: string; events?: { playerId: string }[] };
}

function requireOnlyOwnPlayer(caller: Caller, { params, body }: PlayerFields): void {
  const playerId = params?.playerId ?? body?.playerId;
  if (playerId !== undefined) requireOwnPlayer(caller, playerId);
  if (params?.receipt) requireOwnPlayer(caller, params.receipt.playerId, 'receipt');
  for (const [i, event] of body?.events?.entries() ?? [])
    requireOwnPlayer(caller, event.playerId, `events[${i}].playerId`);
}

export type Endpoints<Routes extends Record<string, Route>> = {
  [Name in keyof Routes]: (request: Request<Routes[Name]>) => Promise<Reply>;
};

/**
 * Returns the Lambda handler for a function's routes. API Gateway only chooses the function. The route is matched here,
 * by the path alone, so it does not matter which of the gateway's routes a request took.
 */
export function serve<Routes extends Record<string, Route>>(
  routes: Routes,
  endpoints: Endpoints<Routes>,
  stores: AuditStores & { games: Games },
) {
  const byPath = Map.groupBy(pathsOf(routes), ({ path }) => path);
  const matchPath = createPathMatcher(byPath.keys());

  async function dispatch(event: APIGatewayProxyEventV2): Promise<Reply> {
    const match = matchPath(event.rawPath);
    const { method } = event.requestContext.http;
    const routesOfPath = match && byPath.get(match.pattern);
    if (!routesOfPath) {
      throw new Problem(
        'route_not_found',
        `No route has the path ${restorePercentSigns(event.rawPath)}. See /v1/openapi.json.`,
      );
    }
    const routeMethod = method === 'HEAD' ? 'GET' : method;
    const { name, route } = routesOfPath.find(({ route }) => route.method === routeMethod) ?? {};
    if (!name || !route) {
      const Allow = routesOfPath.map(({ route }) => route.method).join(', ');
      return problem(new Problem('method_not_allowed', `This path takes ${Allow}, not ${method}.`), { Allow });
    }
    checkBodySize(event);
    const run = (request: object) => endpoints[name as keyof Routes](request as Request<Routes[string]>);
    if (route.access === 'open') return run(parseRequest(route, event, match.parameters));
    const request = await admit(route, route.access, event, match.parameters);
    const { caller } = request;
    if (typeof route.audit !== 'object' || !caller || !hasRole(caller, 'moderator')) return run(request);
    return withAuditEntry(stores, route.audit, { ...request, caller }, () => run(request));
  }

  /** The role, the boards and the game are checked here for every route, so that an endpoint cannot forget them. */
  async function admit(
    route: Route,
    access: Role | 'if-private',
    event: APIGatewayProxyEventV2,
    inPath: Record<string, string>,
  ) {
    // On a route that does not accept `access_token`, `parseRequest` refuses it below.
    const accessToken = accessTokenIn(event.rawQueryString);
    const caller = await authenticate(stores, { headers: event.headers, readBody: () => bodyOf(event), accessToken });
    const isOwnToken = route.takesOwnToken && caller?.role === 'player';
    if (access !== 'if-private' && !isOwnToken) requireRole(caller, access);
    if (!route.boardLimit) requireAllBoards(caller);
    const request = parseRequest(route, event, inPath);
    if (isOwnToken) requireOnlyOwnPlayer(caller, request as PlayerFields);
    if (caller?.boards) requireNamedBoardsAllowed(route, caller, request as BoardFields);
    const { query, params, body } = request as GameIdFields;
    const requestGameIds = [query, params?.receipt, body].map((each) => each?.gameId);
    // An event without a game id belongs to the request's game, and not to one that another event in the batch names.
    const impliedGameId = requestGameIds.find(Boolean) ?? caller?.gameId ?? DEFAULT_GAME;
    const eventGameIds = body?.events?.map((event) => event.gameId ?? impliedGameId) ?? [];
    const game = await resolveGame(stores.games, caller, [...requestGameIds, ...eventGameIds]);
    query.gameId = game.id;
    return Object.assign(request, { game, caller });
  }

  return withLogging(async (event: APIGatewayProxyEventV2, context: Context): Promise<Reply> => {
    if (event.requestContext.http.method === 'OPTIONS') return preflightReply();
    try {
      return withCors(await beforeDeadline(dispatch(event), context));
    } catch (error) {
      return withCors(problem(asProblem(error)));
    }
  });
}
