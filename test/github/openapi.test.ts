import { expect, test } from 'vitest';
import { faultsOfAnswer, faultsOfRequest } from '../support/github/openapi.ts';

// Every test that starts the GitHub server has its REST traffic checked. This shows that the check can fail.

const request = (method, path, rest = {}) => ({ method, path: `/repos/a/b${path}`, query: {}, body: {}, ...rest });

test.each([
  ['no such route', request('POST', '/pulls/1/merge')],
  ['"sha"', request('GET', '/actions/runs', { query: { sha: 'abc' } })],
  ['/per_page must be integer', request('GET', '/pulls', { query: { per_page: 'all' } })],
  ["required property 'base'", request('POST', '/pulls', { body: { head: 'x' } })],
  ['/merge_method', request('PUT', '/pulls/1/merge', { body: { merge_method: 'fast-forward' } })],
])('a request is refused for: %s', (fault, sent) => {
  expect(faultsOfRequest(sent)).toEqual([expect.stringContaining(fault)]);
});

test.each([
  ['"is_merged"', '/pulls/1', { body: { is_merged: true } }],
  ['/head/sha must be string', '/pulls/1', { body: { head: { sha: 1 } } }],
  ['no such answer', '/pulls/1', { status: 201, body: {} }],
  ['/0 must match', '/rules/branches/a/b', { body: [{ type: 'merge_queue', parameters: { method: 'SQUASH' } }] }],
])('an answer is refused for: %s', (fault, path, answer) => {
  expect(faultsOfAnswer(request('GET', path), answer)).toEqual([expect.stringContaining(fault)]);
});
