import fc from 'fast-check';
import { expect, test } from 'vitest';
import { RoundfixError } from '../../src/system/errors.ts';
import { readEvent } from '../../src/workflows/feedback/address/event.ts';
import { Scratch } from '../support/scratch.ts';

const EVENT = {
  action: 'created',
  repository: { full_name: 'acme/widgets' },
  issue: { number: 12, pull_request: {} },
  comment: { id: 4866751340, body: 'café' },
};
const JSON_TEXT = JSON.stringify(EVENT, null, 2);
const read = (content, scratch = new Scratch()) =>
  readEvent('event.json', scratch.write({ 'event.json': content }).dir);

test.each([
  ['with a byte order mark and CRLF', `\ufeff${JSON_TEXT.replaceAll('\n', '\r\n')}`],
  ['as UTF-16, by PowerShell', Buffer.from(`\ufeff${JSON_TEXT}`, 'utf16le')],
  ['as Latin-1', Buffer.from(JSON_TEXT, 'latin1')],
  ['with its numbers quoted', JSON_TEXT.replace(/\d+/g, '"$&"')],
  ["inside a workflow's context", JSON.stringify({ repository: 'acme/widgets', action: 'step', event: EVENT })],
  ['as a webhook delivery', JSON.stringify({ event: 'issue_comment', action: 'created', request: { payload: EVENT } })],
  ['from the Events API', JSON.stringify({ type: 'IssueCommentEvent', payload: EVENT })],
])('an event saved %s is read', (_, content) => {
  expect(read(content)).toEqual({ pr: 12, repository: 'acme/widgets', list: 'comments', post: { id: 4866751340 } });
});

test.each([
  [null, 'there is no such file'],
  ['\n', 'the file is empty'],
  [JSON_TEXT.slice(0, -9), 'JSON'],
  [`[${JSON_TEXT}]`, 'no JSON object'],
  [JSON_TEXT.replace('12', '"twelve"'), 'issue.number'],
  [JSON_TEXT.replace('"id"', '"key"'), 'its comment has no id'],
])('a file that is no event is refused by its fault: %#', (content, why) => {
  expect(() => read(content)).toThrow(why);
});

test('any JSON is an event, a skip or a refusal', () => {
  const scratch = new Scratch();
  const key = fc.constantFrom(...Object.keys(EVENT), 'pull_request', 'review', 'event', 'payload', 'number', 'id');
  const property = fc.property(fc.object({ key, maxDepth: 2 }), (saved) => {
    try {
      const event = read(JSON.stringify(saved), scratch);
      expect('skipped' in event || event.pr >= 1).toBe(true);
    } catch (error) {
      expect(error).toBeInstanceOf(RoundfixError);
    }
  });
  fc.assert(property, { seed: 6, numRuns: 200 });
});
