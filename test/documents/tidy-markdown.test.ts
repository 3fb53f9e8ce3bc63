import fc from 'fast-check';
import { expect, test } from 'vitest';
import { tickCriteria } from '../../src/documents/tdd/feature-doc.ts';
import { readKnownIssues, withIssueStatus, withKnownIssue } from '../../src/documents/tdd/known-issues.ts';
import { withRound } from '../../src/documents/tdd/state.ts';
import { outputFence } from '../../src/documents/tidy-markdown.ts';
import { complaintsAbout } from '../support/markdown-linters.ts';

const WORDS = [
  ...'the parser keeps every invariant - + * # ## 1. 2) > | == --- *bold* **x __init__.py snake_case a*b'.split(' '),
  ...'<T> <br> [link](x) [y] https://example.com www.example.com a@example.com &amp; & $5 ~~no~~ \\ {{x}} 日本語'.split(
    ' ',
  ),
  ...['`code`', '`npm run test`,', '`open', '``', 'done.', 'why?', 'src/a/rather/long/path/to/a/file.test.ts'],
];
const sentence = fc
  .array(fc.constantFrom(...WORDS), { minLength: 1, maxLength: 40, size: 'max' })
  .map((words) => words.join(' '));
const options = { numRuns: 60, seed: 7 };

test("whatever a builder says, its round's entry passes Prettier and markdownlint", async () => {
  const property = fc.asyncProperty(sentence, sentence, async (title, said) => {
    const round = { title, date: '2031-02-03', delivered: ['AC-01', '#3'], report: { 'public types': [said] } };
    const text = withRound(withRound('', { ...round, number: 1 }), { ...round, number: 2 });
    expect(await complaintsAbout(text)).toEqual([]);
  });
  await fc.assert(property, options);
});

test('so does a known issue, which is found again by its title', async () => {
  const property = fc.asyncProperty(sentence, sentence, async (name, output) => {
    const title = name.replace(/`+/g, 'x');
    const open = withKnownIssue('', title, outputFence(`run\n\t${output}  \n\n${output}`));
    const text = withIssueStatus(open, 1, `deferred: ${title}`);
    expect(await complaintsAbout(text)).toEqual([]);
    expect(readKnownIssues(text)).toMatchObject([{ number: 1, title, status: `deferred: ${title}` }]);
  });
  await fc.assert(property, options);
});

test('a tick with many tests keeps a tidy doc tidy', async () => {
  const doc =
    '# Cart\n\n- [ ] AC-1: it adds\n- [ ] AC-2: it takes an item away again, and leaves the others in the order that\n      they had\n';
  const names = ['cart > adds one item to a cart that is empty, and counts it', 'test_adds_`many`_items', 'a - b'];
  const ticked = tickCriteria(
    doc,
    new Map([
      ['AC-1', names],
      ['AC-2', names],
    ]),
    'cart.md',
  );
  expect(ticked).toContain(`- [x] AC-1: it adds (tests:\n      \`${names[0]}\`,`);
  expect(await complaintsAbout(ticked)).toEqual([]);
});
