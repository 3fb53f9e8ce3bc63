import { expect, test } from 'vitest';
import { shorten } from '../../src/agents/shorten.ts';

const CAVEAT = "I didn't update the index.";
const filler = (count, gap) => Array.from({ length: count }, (_, index) => `Step ${index} is done.`).join(gap);
const message = (gap) => ['Added search.', filler(300, gap), CAVEAT, filler(300, gap), 'Anything else?'].join(gap);

test.each([
  ['lines', '\n'],
  ['paragraphs', '\n\n'],
  ['one line', ' '],
])('a caveat in the middle of %s outlasts the cut', (_, gap) => {
  const short = shorten(message(gap), 2400, 40);
  expect(short).toMatch(/^Added search\.[\s\S]*\[…\]\nI didn't update the index\. \[…\][\s\S]*Anything else\?$/);
  expect(short.length).toBeLessThan(2450);
  expect(short.split('\n').length).toBeLessThanOrEqual(40);
});

test('with room for one line, that is the caveat, or else the opening', () => {
  expect(shorten(message('\n'), 160, 1)).toBe(`[…] ${CAVEAT} […]`);
  expect(shorten(filler(9, '\n'), 160, 1)).toBe('Step 0 is done. […]');
});

test('text with no space in it is cut between characters', () => {
  const short = shorten('😀'.repeat(50_000), 2400, 40);
  expect([short.isWellFormed(), short.length > 1200, short.length < 2450]).toEqual([true, true, true]);
});
