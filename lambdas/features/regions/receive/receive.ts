import type { Acknowledgement, ReplicationBatch, ReplicationBatchOf } from '../../../contract/replication-batch.ts';
import { type Board, boardRef, tallyRef } from '../../../rules/boards/board.ts';
import type { Span } from '../../../rules/fields/time.ts';
import { parseTally, withPartTallies } from '../../../rules/periods/tally-kind.ts';
import { Problem } from '../../../rules/problem.ts';
import { differingSettings, type Regions, regionNamesOf } from '../../../rules/regions/regions.ts';
import type { PlayerMessage, ReplicatedRow } from '../../../rules/scores/stream-message.ts';
import type { Catalog } from '../../../stores/catalog/catalog.ts';
import type { Games } from '../../../stores/catalog/games.ts';
import type { Tallies } from '../../../stores/catalog/tallies.ts';
import { withBoard } from '../../../stores/catalog/tournaments.ts';
import type { Outbox } from '../../../stores/outbox.ts';
import type { ScoreStream } from '../../../stores/scores/score-stream.ts';

export interface PeerStores {
  regions: Regions;
  catalog: Catalog;
  games: Games;
  tallies: Tallies;
  outbox: Outbox;
  stream: ScoreStream;
}

/**
 * Translates a peer's replication batch to this region's board and tournaments, and puts it on the stream. Whatever is
 * refused stays in the peer's outbox and is sent again.
 */
export async function receive(stores: PeerStores, from: string, batch: ReplicationBatch): Promise<Acknowledgement> {
  if (batch.type === 'player' || batch.type === 'moves') {
    // A status or a move that arrived during a game's deletion could be stored after the job has removed the others.
    if (!(await stores.games.deletionOf(batch.gameId))) await stores.stream.put(messagesAboutPlayers(batch));
    return { refused: {} };
  }
  requireSameSetUp(stores.regions, batch);
  const board = await requireMatchingBoard(stores, batch);
  return batch.type === 'rows' ? receiveRows(stores, board, batch) : receiveEndMarker(stores, board, from, batch);
}

function messagesAboutPlayers(batch: ReplicationBatchOf<'player' | 'moves'>): PlayerMessage[] {
  if (batch.type === 'player') return [{ ...batch, type: 'copy' }];
  const { gameId, moves } = batch;
  return moves.map(({ playerId, ...move }) => ({ type: 'move', gameId, playerId, moves: [move], isFromPeer: true }));
}

/**
 * Refuses a peer that lists other regions or another announcer. Without any error, a result could otherwise be sealed
 * without some region's scores, or have its webhooks sent twice or never.
 */
function requireSameSetUp(regions: Regions, { members, announcer }: ReplicationBatchOf<'rows' | 'marker'>): void {
  const refusal = (why: string) => new Problem('conflict', `In "${regions.name}", the setting "regions" ${why}.`);
  const [ours, theirs] = [regionNamesOf(regions).join(', '), members.join(', ')];
  if (ours !== theirs) throw refusal(`names ${ours}, and the sender's names ${theirs}`);
  if (regions.announcer !== announcer)
    throw refusal(`has the announcer "${regions.announcer}", and the sender's has "${announcer}"`);
}

/** Returns this region's board of the same id, which must be replicated and have the same rules. */
async function requireMatchingBoard(
  { catalog, regions }: PeerStores,
  { gameId, board: name, rules }: ReplicationBatchOf<'rows' | 'marker'>,
) {
  const refusal = (why: string) => new Problem('conflict', `In "${regions.name}", the board ${gameId}/${name} ${why}.`);
  const board = await catalog.read({ gameId, board: name });
  if (!board) throw refusal('does not exist; create it with the same settings');
  if (!board.replicate) throw refusal('does not have replicate: true');
  const differing = differingSettings(board, rules);
  if (differing.length > 0) throw refusal(`differs in ${differing.join(', ')}`);
  return board;
}

/** Returns this region's tally for each of a peer's tournaments, or the reason why there is none. */
async function matchTournaments({ catalog, tallies, regions }: PeerStores, board: Board, spans: Record<string, Span>) {
  const localTallies = new Map<string, string>();
  const refused: Acknowledgement['refused'] = {};
  const match = async ([name, { startsAt, endsAt }]: [string, Span]) => {
    const id = parseTally(name).tournamentId ?? name;
    const refuse = (why: string) => {
      refused[name] = `In "${regions.name}", the tournament ${board.gameId}/${id} ${why}.`;
    };
    const { tournament } = (await withBoard(catalog, await tallies.readTournament({ gameId: board.gameId, id }))) ?? {};
    if (!tournament) refuse('does not exist; create it with the same times');
    else if (tournament.board !== board.board) refuse(`is of the board "${tournament.board}"`);
    // Each region closes its own tournament, so the times may differ a little. If they do not overlap, it is another one.
    else if (tournament.span.startsAt > endsAt || tournament.span.endsAt < startsAt) refuse('runs at another time');
    else localTallies.set(name, tournament.tally);
  };
  await Promise.all(Object.entries(spans).map(match));
  return { localTallies, refused };
}

async function receiveRows(
  stores: PeerStores,
  board: Board,
  batch: ReplicationBatchOf<'rows'>,
): Promise<Acknowledgement> {
  const { localTallies, refused } = await matchTournaments(stores, board, batch.tournaments);
  const messagesOf = ({ event, status, ...verdict }: (typeof batch.rows)[number], i: number): ReplicatedRow[] => {
    if (event.tallies.some((name) => refused[name])) return [];
    const tallies = withPartTallies(
      event.tallies.map((name) => localTallies.get(name) ?? name),
      event.part,
    );
    const fitsBoard = event.values.length === board.columns.length && Boolean(event.part) === Boolean(board.parts);
    if (!fitsBoard || event.tallies.some(isUnlisted))
      throw Problem.inField(
        'invalid_request',
        `parcel.rows[${i}]`,
        "does not fit the parcel's columns, parts or tournaments",
      );
    // A segment that this board never had is left out, because nothing would ever remove its keys from Valkey.
    const segments = Object.entries(event.segments ?? {}).filter(([name]) => board.segmentsEver.includes(name));
    const local = {
      ...event,
      ...boardRef(board),
      tallies,
      segments: segments.length > 0 ? Object.fromEntries(segments) : undefined,
      region: event.region === stores.regions.name ? undefined : event.region,
      copiedAt: Date.now(),
    };
    return [
      { type: 'copy', gameId: board.gameId, playerId: event.playerId, status, row: { ...verdict, event: local } },
    ];
  };
  const isUnlisted = (name: string) => parseTally(name).kind === 'tournament' && !localTallies.has(name);
  await stores.stream.put(batch.rows.flatMap(messagesOf));
  return { refused };
}

/** A peer sends an end marker only after its rows were acknowledged, so they are all in this region's stream by now. */
async function receiveEndMarker(
  stores: PeerStores,
  board: Board,
  from: string,
  endMarker: ReplicationBatchOf<'marker'>,
) {
  const { tallies, outbox } = stores;
  const named = parseTally(endMarker.tally).kind === 'tournament' ? { [endMarker.tally]: endMarker.span } : {};
  const { localTallies, refused } = await matchTournaments(stores, board, named);
  if (refused[endMarker.tally]) return { refused };

  // The tally is registered even if nobody scored here, because the peer waits for this region's end marker.
  const ref = tallyRef(board, localTallies.get(endMarker.tally) ?? endMarker.tally);
  await tallies.register(board, ref.tally);
  // A season that was removed from the board has no span here unless it had scores, so registering scheduled no seal.
  if (!(await tallies.read(ref))?.span) await tallies.scheduleSeal(ref);
  const tally = await tallies.update(ref, (stored) => ({
    ...stored,
    span: stored.span ?? endMarker.span,
    markers: { [from]: Date.now(), ...stored.markers },
  }));
  // A tally that was sealed before the peer joined has no job left that would send an end marker, so one is sent here.
  if (tally?.seal && !endMarker.isReply) await outbox.addEndMarker(ref, { to: [from], at: Date.now(), isReply: true });
  return { refused };
}
