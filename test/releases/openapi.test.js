import { expect, it } from 'vitest';
import { connect } from '../support/client.js';
import { breakingChanges } from './breaking-changes.js';
import { fixtureOf, VERSIONS } from './versions.js';

/** A tier lacks `topPercent` only on a board whose owner has chosen a kind of tier that the first release refused. */
const isNewKindOfTier = (change) => change.endsWith('.tiers[].topPercent can now be missing');

it.each(VERSIONS)('keeps all that the API of %s promised', async (version) => {
  const today = await connect().ok('GET', '/v1/openapi.json');
  const changes = breakingChanges(fixtureOf(version, 'openapi'), today);
  expect(changes.filter((change) => version !== '0.1.0' || !isNewKindOfTier(change))).toEqual([]);
});

function changesAfter(edit) {
  const document = fixtureOf('0.1.0', 'openapi');
  const { paths, components } = document;
  const keyBody = paths['/v1/keys'].post.requestBody.content['application/json'].schema;
  edit({ paths, keyBody, list: paths['/v1/leaderboards/global'].get, row: components.schemas.Row });
  return breakingChanges(fixtureOf('0.1.0', 'openapi'), document);
}

it.each([
  ['POST /v1/scores is gone', ({ paths }) => delete paths['/v1/scores']],
  [
    'input.query:limit is gone',
    ({ list }) => (list.parameters = list.parameters.filter(({ name }) => name !== 'limit')),
  ],
  ['input.query:new is now required', ({ list }) => list.parameters.push({ in: 'query', name: 'new', required: true })],
  ['input.body.name is now required', ({ keyBody }) => keyBody.required.push('name')],
  ['input.body.role no longer takes admin', ({ keyBody }) => (keyBody.properties.role.enum = ['read', 'write'])],
  ['global 200 is gone', ({ list }) => delete list.responses[200]],
  ['200.players[].score is gone', ({ row }) => delete row.properties.score],
  ['200.players[].rank can now be missing', ({ row }) => (row.required = [])],
  ['200.players[].rank can now be null', ({ row }) => (row.properties.rank = { type: ['integer', 'null'] })],
])('notices that %s', (change, edit) => {
  expect(changesAfter(edit)).toContainEqual(expect.stringContaining(change));
});

it('allows additions', () => {
  const changes = changesAfter(({ paths, list, keyBody, row }) => {
    paths['/v1/new'] = paths['/v1/scores'];
    list.parameters.push({ in: 'query', name: 'new', schema: { type: 'string' } });
    keyBody.properties.new = { type: 'object', properties: { part: { type: 'string' } }, required: ['part'] };
    keyBody.properties.role.enum.push('new');
    row.properties.new = { type: 'string' };
    row.required.push('new');
  });
  expect(changes).toEqual([]);
});
