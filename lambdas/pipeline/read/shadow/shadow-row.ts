// A player under a shadow ban is in no ranking, like any banned player. Their row is read from their entry, and is added
// to the replies for their own token. Nothing that has it is cached or shared.
import { type Board, tallyRef } from '../../../rules/boards/board.ts';
import type { Caller } from '../../../rules/game.ts';
import { isOpen, type Tally } from '../../../rules/periods/tally.ts';
import { type Entry, visibleStanding } from '../../../rules/scores/entry.ts';
import { segmentsOf } from '../../../rules/scores/fold.ts';
import { openReadContext, type ReadContext, type ShadowRow, type ViewRequest } from '../request/context.ts';
import type { ReadStores } from '../stores.ts';

type ShadowEntry = Pick<Entry, 'playerId' | 'standing' | 'shadow' | 'hidden' | 'moves'>;

/** Returns the standing that only the player's own token sees. The board's settings may still hide it from them too. */
export const shadowStandingOf = (entry: ShadowEntry) =>
  entry.shadow && visibleStanding({ ...entry, banned: undefined });

export function shadowRowOf(entry: ShadowEntry | undefined): ShadowRow | undefined {
  const standing = entry && shadowStandingOf(entry);
  if (!standing) return undefined;
  const { values, achievedAt, change } = standing;
  return { playerId: entry.playerId, values, achievedAt, change, segments: segmentsOf(standing) };
}

/** Returns a player's entry if it is under a shadow ban and its tally is open. A game without such bans costs no read. */
export async function readShadowEntry(
  { games, entries }: ReadStores,
  { board, tally }: { board: Board; tally: Tally },
  playerId: string | undefined,
): Promise<Entry | undefined> {
  if (playerId === undefined || !isOpen(board, tally, Date.now())) return undefined;
  if (!(await games.find(board.gameId))?.hasShadowBans) return undefined;
  const entry = await entries.get({ ...tallyRef(board, tally.tally), playerId });
  return entry?.shadow && entry;
}

/** Returns the player whose token this is, or undefined for a key and for a caller who has neither. */
export const tokenHolderOf = (caller: Caller | undefined) => (caller?.role === 'player' ? caller.playerId : undefined);

/** Adds the caller's own row if they are under a shadow ban. Never use the result for a stream or for teams. */
export async function withShadowRow(stores: ReadStores, context: ReadContext): Promise<ReadContext> {
  const shadowRow = shadowRowOf(await readShadowEntry(stores, context, tokenHolderOf(context.caller)));
  // The tally has their score, even if a cache still says that it has none.
  return shadowRow ? { ...context, shadowRow, isEmpty: false } : context;
}

/** Opens the context of a read whose reply goes to its caller alone. */
export async function openOwnContext(stores: ReadStores, request: ViewRequest, playerId?: string) {
  return withShadowRow(stores, await openReadContext(stores, request, playerId));
}
