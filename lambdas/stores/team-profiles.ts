import { crc32 } from 'node:zlib';
import { z } from 'zod';
import { stripedList } from '../platform/dynamodb/striped-list.ts';
import type { Table } from '../platform/dynamodb/table.ts';
import type { PageRequest } from '../platform/paging.ts';
import { defineRecord } from '../platform/records/record.ts';
import type { ListNotes } from './catalog/list-notes.ts';

const STRIPES = 4;

const teamProfile = z.object({
  teamId: z.string(),
  displayName: z.string().optional(),
  avatarUrl: z.string().optional(),
});
export type TeamProfile = z.infer<typeof teamProfile>;

export const teamProfileRecord = defineRecord({ name: "team's profile", version: 1, schema: teamProfile });

interface TeamRef {
  gameId: string;
  teamId: string;
}

/** A player's id is percent-encoded in its key, so no key of a player has two `#`. */
const keyOf = ({ gameId, teamId }: TeamRef) => ({ pk: `${gameId}#team#${teamId}`, sk: 'team' });
const listOf = (gameId: string) => stripedList(`${gameId}#teams`, STRIPES);

/** Stores teams' names and pictures. Like a player's, a team's profile belongs to the game and not to one board. */
export function createTeamProfiles(table: Table, listNotes: ListNotes) {
  const profiles = table.of(teamProfileRecord);

  return {
    get: (team: TeamRef) => profiles.read(keyOf(team)),

    /** A field that is left out stays as it is, and `null` clears it. */
    async save(team: TeamRef, changes: { displayName?: string | null; avatarUrl?: string | null }) {
      const { gameId, teamId } = team;
      const byGame = { list: listOf(gameId).stripeFor(crc32(teamId)), position: teamId };
      await listNotes.add(gameId, 'teams');
      const { after } = await profiles.update(keyOf(team), (stored) => {
        const { displayName = stored?.displayName, avatarUrl = stored?.avatarUrl } = changes;
        const data = { teamId, displayName: displayName ?? undefined, avatarUrl: avatarUrl ?? undefined };
        return { data, listedIn: { byGame } };
      });
      return after as TeamProfile;
    },

    remove: (team: TeamRef) => table.delete(keyOf(team)),

    list: (gameId: string, pageRequest: PageRequest) =>
      profiles.list({ index: 'byGame', lists: listOf(gameId).all(), ...pageRequest }),
  };
}
export type TeamProfiles = ReturnType<typeof createTeamProfiles>;
