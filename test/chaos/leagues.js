import { deepEqual, equal, ok } from 'node:assert/strict';
import { withRanks } from '../support/model.js';
import { nameOf, plainRow } from './history.js';
import { DIVISIONS } from './modes.js';

const [LOWER, UPPER] = DIVISIONS.map(({ name }) => name);
/** This long after its first score is ranked, every function knows that a round has scores. */
const OPENING_MS = 5000;

/** Who shares a group depends on who came first. All else about a league follows from the groups and the standings. */
export function createLeague({ scenario, client, history, tally }, { waitForJobs }) {
  const board = scenario.boards.find(({ league }) => league);
  const rounds = history.tallies.filter((each) => each.board === board && each.period !== 'all-time');
  /** Each player's division for their next round. */
  const divisions = new Map(scenario.players.map((playerId, i) => [playerId, i % 3 === 1 ? UPPER : LOWER]));
  const idsOf = (rows) => rows.map(({ playerId }) => playerId);
  const wasErased = (playerId) => history.erasuresOf(playerId).length > 0;

  const read = (path, { period }, params) =>
    client.insist('GET', `/v1/leagues/{board}/${path}`, {
      params: { board: board.id, ...params },
      query: { period },
      allowed: [409],
    });

  async function groupsOf(round) {
    const groups = [];
    for (const listed of (await read('groups', round)).groups) {
      groups.push({ ...listed, ...(await read('groups/{groupId}', round, { groupId: listed.id })) });
    }
    return groups;
  }

  /**
   * A round without scores counts as settled. So a player may get their group in the second round before any score of
   * the first is committed, and then gets none in the first.
   */
  function mayHaveSkipped(round, playerId) {
    const [first, second] = rounds.map((each) => history.events.filter((event) => history.countsIn(event, each)));
    const openedBy = Math.min(...first.map(({ rankedAt = Infinity }) => rankedAt)) + OPENING_MS;
    return round === rounds[0] && second.some((event) => event.playerId === playerId && event.sentAt < openedBy);
  }

  /** An erasure that ends after the first round is settled takes away the player's seat, and no new one can be given. */
  const mayHaveLostSeat = (round, playerId) =>
    round === rounds[0] &&
    history.events.some(
      (event) => event.playerId === playerId && history.isErased(event) && history.isFor(event, round),
    );

  async function checkGroups(round) {
    const standings = history.standingsOf(round);
    let groups;
    const seated = () => idsOf(groups.flatMap(({ players }) => players)).sort();
    const mayLackGroup = (id) => mayHaveSkipped(round, id) || mayHaveLostSeat(round, id);
    const due = () => idsOf(standings).filter((id) => seated().includes(id) || !mayLackGroup(id));
    await waitForJobs(async () => {
      groups = await groupsOf(round);
      return seated().length >= due().length;
    });
    deepEqual(seated(), due().sort(), `In ${nameOf(round)}, not every player is in one group`);

    for (const { id, size, division, players } of groups) {
      ok(Math.max(size, players.length) <= board.league.groupSize, `The group ${id} of ${nameOf(round)} is overfull`);
      const unranked = (rows) => rows.map(({ rank: _, ...row }) => row);
      deepEqual(
        unranked(players.map((row) => plainRow(row, board))),
        unranked(standings.filter(({ playerId }) => idsOf(players).includes(playerId))),
        `The group ${id} of ${nameOf(round)} is not the plain sort of its players`,
      );
      for (const playerId of idsOf(players).filter((each) => !wasErased(each))) {
        equal(division, divisions.get(playerId), `In ${nameOf(round)}, ${playerId} is in the wrong division`);
      }
      tally('league groups');
    }
    return groups;
  }

  /** Settling is final, so a player who is moderated may be in the results as they were before or after that. */
  async function checkResults(round, groups) {
    await waitForJobs(async () => (await read('results', round)).results);
    const { results } = await read('results', round);
    ok(results, `${nameOf(round)} was never settled`);
    equal(new Set(idsOf(results)).size, results.length, `A player has two results in ${nameOf(round)}`);
    const unmoderated = (rows) => rows.filter(({ playerId }) => !history.moderated.has(playerId));
    const shown = (rows) => unmoderated(rows).map(({ playerId, columns }) => ({ playerId, columns }));

    for (const { id, division, players } of groups) {
      const own = results.filter(({ group }) => group === id);
      deepEqual(shown(own), shown(players), `The results of the group ${id} are not its standings`);
      // An erasure takes a row out of the results, and leaves the other places as they were.
      if (scenario.suspects.some(wasErased)) continue;
      // Tied players may share a rank, and still only one of them moves.
      const rows = own.map((result) => plainRow(result, board));
      const movesBy = (rules) =>
        withRanks(rows, rules).map(({ rank }, i) => {
          const isLeaving = i === (division === LOWER ? 0 : own.length - 1);
          return { rank, from: division, to: (division === LOWER) === isLeaving ? UPPER : LOWER };
        });
      history.settings.confirm(
        round,
        own.map(({ rank, from, to }) => ({ rank, from, to })),
        movesBy,
        `The group ${id} moved the wrong players`,
      );
    }
    for (const { playerId, to } of results) divisions.set(playerId, to);
    tally('league results', results.length);
  }

  return {
    async setUp() {
      for (const [playerId, division] of board ? divisions : []) {
        const options = { params: { board: board.id, playerId }, body: { division } };
        if (division !== LOWER) await client.insist('PUT', '/v1/leagues/{board}/players/{playerId}', options);
      }
    },

    async check() {
      if (!board) return;
      const [first, second] = rounds;
      await checkResults(first, await checkGroups(first));
      await checkGroups(second);
    },
  };
}
