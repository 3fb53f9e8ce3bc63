import fc from 'fast-check';
import { expect, test } from 'vitest';
import { codeSpan, codeSpans } from '../../src/documents/code-spans.ts';
import { blocksOf, parseMarkdown, sectionText, withSection } from '../../src/documents/markdown.ts';
import { rewriteLinks } from '../../src/documents/markdown-links.ts';

const fragment = fc.constantFrom(
  ...[
    '',
    '',
    'words',
    '- item',
    '  - inner',
    '    indented',
    '1. first',
    '- [x] done',
    '> quote',
    '   ',
    '\t- tabbed',
    '-',
  ],
  ...['```\n## hidden\n```', '[a]: b', '<!-- note -->', '| a | b |\n|---|---|\n| 1 | 2 |', '***', '### Deeper'],
);
const markdown = fc.array(fragment, { maxLength: 12 }).map((lines) => lines.join('\n'));

test('every section is found on its own line, whatever stands before it', () => {
  const property = fc.property(markdown, fc.constantFrom('\n', '\r\n'), (before, end) => {
    const text = `---\na: 1\n---\n${before}\n\n## Last\n`.replaceAll('\n', end);
    const last = blocksOf(parseMarkdown(text, 'a.md'), 'heading').at(-1);
    expect(last).toMatchObject({ text: 'Last', line: text.split('\n').length - 1 });
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test('a replaced section leaves its neighbours alone, whatever it holds', () => {
  const content = fc.tuple(markdown, fc.constantFrom('', '\n## Verification\n- `true`', '\n```', '\n<!--', '\nx\n==='));
  const property = fc.property(content, (parts) => {
    const edited = withSection(
      '# T\r\n\r\n## result \r\nold\r\n## Verification\r\n- `make`',
      'Result',
      parts.join(''),
      'a.md',
    );
    expect(edited).toMatch(/^# T\r\n\r\n## Result\r\n/);
    expect(edited).not.toMatch(/[^\r]\n/);
    expect(sectionText(edited, 'Verification', 'a.md')).toBe('- `make`');
    expect(parseMarkdown(edited, 'a.md').filter(({ level, depth }) => level <= 2 && depth === 0)).toHaveLength(3);
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});

test('a section is appended after a blank line, even with no final newline', () => {
  expect(withSection('# T\r\nwords', 'Result', 'a\nb', 'a.md')).toBe('# T\r\nwords\r\n\r\n## Result\r\n\r\na\r\nb\r\n');
});

test('code reads back from its span', () => {
  const code = fc
    .string({ unit: fc.constantFrom(...'`a \\$') })
    .map((text) => text.trim())
    .filter(Boolean);
  const property = fc.property(code, (text) => codeSpans(`run ${codeSpan(text)} now`)[0].code === text);
  fc.assert(property, { seed: 1 });
});

test('links are rewritten there and back, and no other byte moves', () => {
  const link = fc.constantFrom(
    '[a](x.md)',
    '![b](<x y.png> "t")',
    '[`c`](x%20y.md#z)',
    '\n[d]: x.md',
    '`[e](x)`',
    '<a href="x">',
  );
  const property = fc.property(markdown, link, markdown, fc.constantFrom('\n', '\r\n'), (before, link, after, end) => {
    const text = `${before}\n\nsee ${link}\n\n${after}`.replaceAll('\n', end);
    const there = rewriteLinks(text, 'a.md', (path) => (path.startsWith('x') ? `../${path}` : path));
    expect(there.includes('../x')).toBe(!link.startsWith('`'));
    expect(there.replace('../x', 'x')).toBe(text);
    expect(rewriteLinks(there, 'a.md', (path) => path.replace('../', ''))).toBe(text);
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});

test('a long list keeps every item, with its depth and line', () => {
  const items = parseMarkdown(`- ${'outer '.repeat(9)}\n  - inner\n\n`.repeat(2500), 'a.md');
  expect(items).toHaveLength(5000);
  expect(items.every(({ depth, line }, at) => depth === at % 2 && line === 1 + 3 * (at >> 1) + depth)).toBe(true);
});

test('lists past the limits are refused', () => {
  expect(() => parseMarkdown(`- ${'a long line of words\n'.repeat(4000)}`, 'a.md')).toThrow('limit of 64 KiB');
  expect(() => parseMarkdown(`${'- '.repeat(5000)}x`, 'a.md')).toThrow('limit of 64');
});
