import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { errorEnding } from '../../src/agents/faults.ts';
import { Lines } from '../../src/agents/lines.ts';
import { resetTime } from '../../src/agents/reset-time.ts';
import { Tail } from '../../src/agents/tail.ts';

const NOW = Date.parse('2026-03-10T12:00:00Z');

describe('when a limit lifts', () => {
  test.each([
    ['Please try again in 1m30.5s.', '2026-03-10T12:01:30.500Z'],
    ['try again in 2 days 3 hours and 4 minutes', '2026-03-12T15:04:00.000Z'],
    ['retry in 250ms', '2026-03-10T12:00:00.250Z'],
    ['Retry-After: 30', '2026-03-10T12:00:30.000Z'],
    ['usage limit reached|1773150000', '2026-03-10T13:40:00.000Z'],
    ['resets at 2026-03-11T01:00:00+01:00', '2026-03-11T00:00:00.000Z'],
    ['limit reached · resets 3pm (Europe/Paris)', '2026-03-10T14:00:00.000Z'],
    ['resets 12:30am (UTC)', '2026-03-11T00:30:00.000Z'],
    ['resets Jan 2, 9am (Asia/Tokyo)', '2027-01-02T00:00:00.000Z'],
    ['try again at Mar 12th, 2026 3:45 PM UTC', '2026-03-12T15:45:00.000Z'],
    ['You will regain access on 2026-03-10 at 14:00 UTC.', '2026-03-10T14:00:00.000Z'],
    ['Please wait 2 hours', '2026-03-10T14:00:00.000Z'],
    ['try again later', undefined],
    ['retry 3 of 5', undefined],
    ['resets 3pm (Middle/Earth)', undefined],
  ])('%s', (text, expected) => {
    const time = resetTime(text, NOW);
    expect(time && new Date(time).toISOString()).toBe(expected);
  });

  test('is a real time or unknown, whatever the words', () => {
    const word = fc.constantFrom(
      'resets',
      'try again',
      'in',
      'at',
      'Feb',
      '31,',
      '99',
      '3pm',
      '25:61',
      '(UTC)',
      '9'.repeat(400),
      'h',
      '0s',
    );
    const isSound = (words) => Number.isFinite(resetTime(words.join(' '), NOW) ?? 0);
    fc.assert(fc.property(fc.array(word), isSound), { seed: 1, numRuns: 500 });
  });
});

test.each([
  ['You exceeded your current quota', 429, 'quota'],
  ['litellm.RateLimitError: later', undefined, 'rate-limit'],
  ['RESOURCE_EXHAUSTED', undefined, 'rate-limit'],
  ['ContextWindowExceededError', undefined, 'context'],
  ['getaddrinfo EAI_AGAIN', undefined, 'service'],
  ['Connection closed mid-response', undefined, 'service'],
  ['Daily quota used up', undefined, 'quota'],
  ['Too many requests', 403, 'rate-limit'],
  ['Forbidden', 403, 'login'],
  ['Slow down', 429, 'rate-limit'],
  ['unexpected status 401', undefined, 'login'],
  ['API Error: 529 busy', undefined, 'service'],
  ['The model `x` does not exist', 404, 'selection'],
  ['Prompt is too long: 500 pages', 400, 'context'],
  ['Request too large for gpt-4o on tokens per min (TPM): Limit 30000, Requested 36278.', 429, 'context'],
  ['litellm.RateLimitError: Request too large for o3', undefined, 'context'],
  ['the request exceeds the available context size', 500, 'context'],
  ['This request would exceed the rate limit. Reduce the prompt length, or try again later.', 429, 'rate-limit'],
  ['Malformed tool call: 500 pages', 400, undefined],
])("a client's error %j with status %s is the fault %s", (message, status, kind) => {
  expect(errorEnding('a', message, { status }).fault?.kind).toBe(kind);
});

test.each([
  ['402 This request requires more credits', false],
  ['API Error: 402 no', false],
  ['429 Weekly limit reached', true],
])('whether waiting helps with %j: %s', (message, passes) => {
  expect(errorEnding('a', message).fault).toMatchObject({ kind: 'quota', passes });
});

test('lines and tails do not depend on how a stream is cut', () => {
  const pieces = fc.array(fc.string({ unit: fc.constantFrom('a', 'b', '\n') }));
  const agrees = (stream) => {
    const found = [];
    const [lines, tail] = [new Lines((line) => found.push(line)), new Tail(7)];
    for (const piece of stream) for (const reader of [lines, tail]) reader.add(piece);
    lines.flush();
    expect([found, tail.text]).toEqual([stream.join('').split('\n').filter(Boolean), stream.join('').slice(-7)]);
  };
  fc.assert(fc.property(pieces, agrees), { seed: 1 });
});
