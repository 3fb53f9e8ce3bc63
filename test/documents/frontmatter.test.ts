import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseFrontmatter, setFrontmatter } from '../../src/documents/frontmatter.ts';
import { RoundfixError } from '../../src/system/errors.ts';

const set = (text, key, value) => setFrontmatter(text, key, value, 'a.md');

test.each([
  ['---\nstatus:   old  # why\nb: [1,2]\n---\nbody', '---\nstatus:   new  # why\nb: [1,2]\n---\nbody'],
  ['\ufeff--- \r\nStatus: "old"\r\n---  \r\n', '\ufeff--- \r\nStatus: new\r\n---  \r\n'],
  ['---\rstatus: old\r---\rbody', '---\rstatus: new\r---\rbody'],
  ['---\nstatus:\nb: 007\n---', '---\nstatus: new\nb: 007\n---'],
  ['---\nstatus: |\n  old\n  er\nb: 1\n---\n', '---\nstatus: new\nb: 1\n---\n'],
  ['\n---\r\nb: 1\r\n\r\n---\r\n', '\n---\r\nb: 1\r\n\r\nstatus: new\n---\r\n'],
  ['---\n---\nbody', '---\nstatus: new\n---\nbody'],
  ['---\n{ status: old, b: 1 }\n---\n', '---\n{ status: new, b: 1 }\n---\n'],
  ['# Title\r\n', '---\r\nstatus: new\r\n---\r\n# Title\r\n'],
])('sets one value in %j', (before, after) => {
  expect(set(before, 'status', 'new')).toBe(after);
});

test.each([
  ['---js\n{ a: process.exit(1) }\n---\n', 'never read or run'],
  ['---JavaScript\n{}\n---\n', 'never read or run'],
  ['---\na: 1\n', 'never closed'],
  ['---\na: 1\n---foo\n', 'never closed'],
  ['---\njust words\n---\n', 'not a set of keys'],
  ['---\na: 1\na: 2\n---\n', 'duplicate key'],
  ['---\nstatus: &s old\nb: *s\n---\n', 'without disturbing'],
])('refuses %j', (text, message) => {
  expect(() => set(text, 'status', 'new')).toThrow(message);
});

test('keeps ids as they were written, and quotes what another reader would take for a date', () => {
  expect(parseFrontmatter('---\nID: 010\nneeds: [1.10]\n---\n', 'a.md').fields).toEqual({ id: '010', needs: ['1.10'] });
  expect(set('---\n---\n', 'archived', '2026-01-02')).toBe('---\narchived: "2026-01-02"\n---\n');
});

test('an edit changes one key and no other byte, and can be taken back', () => {
  const line = fc.constantFrom(
    '# note',
    '',
    'a:   007',
    "b: 'it''s' # c",
    'c: [x,y]',
    'd:\n    - 日本語',
    'e: >\n  f\n  g',
  );
  const lines = fc.uniqueArray(line).map((chosen) => chosen.map((text) => `${text}\n`));
  const text = fc.string({
    unit: fc.oneof(fc.constantFrom(...'\n-#:"\' '), fc.string({ unit: 'grapheme', maxLength: 1 })),
  });
  const value = fc.oneof(text, fc.integer(), fc.boolean(), fc.array(text));
  const property = fc.property(
    lines,
    fc.nat(),
    value,
    fc.constantFrom('\n', '\r\n'),
    text,
    (all, at, value, end, body) => {
      const saved = (parts) => parts.join('').replaceAll('\n', end);
      const cut = at % (all.length + 1);
      const [head, tail] = [saved(['---\n', ...all.slice(0, cut)]), saved([...all.slice(cut), '---\n']) + body];
      const edited = set(`${head}key: old${end}${tail}`, 'key', value);
      expect(parseFrontmatter(edited, 'a.md').data.key).toEqual(value);
      expect(edited.startsWith(head) && edited.endsWith(tail)).toBe(true);
      expect(set(edited, 'key', undefined)).toBe(head + tail);
    },
  );
  fc.assert(property, { seed: 1, numRuns: 200 });
});

test('any text is read, or refused with a message', () => {
  const piece = fc.constantFrom(
    '---',
    '\n',
    '\r\n',
    'a',
    ': ',
    '- ',
    '[',
    '{',
    '&x ',
    '*x',
    '"',
    '#',
    '|',
    ' ',
    '\t',
    '? ',
  );
  const property = fc.property(fc.array(piece, { maxLength: 20 }), (pieces) => {
    try {
      expect(parseFrontmatter(set(`---\n${pieces.join('')}\n---\n`, 'a', 'b'), 'a.md').data.a).toBe('b');
    } catch (error) {
      expect(error).toBeInstanceOf(RoundfixError);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
