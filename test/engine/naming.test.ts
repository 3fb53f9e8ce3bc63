import conventional from '@commitlint/config-conventional';
import lint from '@commitlint/lint';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { formatMessage } from '../../src/engine/committer.ts';
import { branchName, subjectFor, ticketIn, ticketOfTitle } from '../../src/engine/naming.ts';

test.each([
  ['feat: Add search', 'feat: add search'],
  ['feat: API route for vouchers.', 'feat: implement API route for vouchers'],
  ['docs: README.md mentions OAuth', 'docs: update README.md mentions OAuth'],
  ['feat: A user can sign in', 'feat: a user can sign in'],
  ['feat: Re-run the S3 upload', 'feat: re-run the S3 upload'],
  ['feat: Fix(cart): Round totals', 'fix(cart): round totals'],
  ['feat: Éviter les doublons', 'feat: éviter les doublons'],
  ['R2: Totals', 'R2: Totals'],
])('the subject %j is written %j', (written, subject) => {
  expect(subjectFor(written, undefined, undefined)).toBe(subject);
});

test.each([
  ['{{ticket}} {{title}}', 'feat/SHOP-12-vouchers', 'SHOP-12 Add search'],
  ['{{type}}({{ticket}}): {{title}}', 'ann/shop-12-vouchers', 'feat(SHOP-12): add search'],
  ['{{type}}: {{title}} ({{ticket}})', 'fix/481-totals', 'feat: add search (#481)'],
  ['{{type}}({{ticket}}): {{title}}', 'feat/search', 'feat: add search'],
  ['[{{ticket}}] {{title}}', 'feat/search', 'Add search'],
])('the template %j on %s gives %j', (template, branch, subject) => {
  expect(subjectFor('feat: Add search', template, ticketIn(branch))).toBe(subject);
});

test('a long title gives way, and its ticket does not', () => {
  const subject = subjectFor(`feat: ${'very '.repeat(40)}long`, '{{type}}: {{title}} [{{ticket}}]', 'AB-1', 100);
  expect([subject.length <= 100, subject]).toEqual([true, expect.stringMatching(/ very \[AB-1]$/)]);
});

test('a branch is named by its template, whatever the slug holds', () => {
  expect(branchName('{{type}}/{{slug}}', { slug: 'a b..c.lock' })).toBe('feat/a-b-c-');
  expect(branchName('{{ticket}}/{{slug}}', { slug: 'shop-12-vouchers', ticket: 'SHOP-12' })).toBe('SHOP-12/vouchers');
  expect(branchName('ai/{{ticket}}-{{slug}}', { slug: 'vouchers', ticket: 'SHOP-12' })).toBe('ai/SHOP-12-vouchers');
  expect(branchName('ai/{{ticket}}-{{slug}}', { slug: 'vouchers' })).toBe('ai/vouchers');
});

test('a version, a date, the number of a Spec and a number in a sentence are no tickets', () => {
  expect(ticketIn('feat/oauth2-login', 'hotfix/2026-12-31', 'feat/0001-search')).toBeUndefined();
  expect(['Return 404', 'Read UTF-8', '[PAY-7] Refund'].map(ticketOfTitle)).toEqual([undefined, undefined, 'PAY-7']);
  expect(subjectFor('feat: [PAY-7] Refund', '{{ticket}}: {{title}}', 'PAY-7')).toBe('PAY-7: Refund');
});

test('a version that ends the name of an upkeep branch is no ticket', () => {
  expect(ticketIn('chore/node-20', 'deps/react-19', 'renovate/eslint-9', 'release/sprint-4')).toBeUndefined();
  const kept = [
    'ann/shop-12-vouchers',
    'ann/shop-12',
    'chore/shop-12-tidy',
    'chore/SHOP-12',
    'chore/issue-12',
    'ci/12',
  ];
  expect(kept.map((name) => ticketIn(name))).toEqual(['SHOP-12', 'SHOP-12', 'SHOP-12', 'SHOP-12', '#12', '#12']);
});

test("any title makes a message that commitlint's conventional rules accept", async () => {
  const words = [
    'Add',
    'API',
    'the',
    'Über',
    'iOS',
    'S3',
    '`Cart`',
    '"Big"',
    'src/a.ts',
    'etc.',
    '...',
    'I',
    '搜索',
    '#12',
    'A-B',
    '(x)',
    'X',
    '42',
    'fix:',
    '😀',
  ];
  const titles = fc.array(fc.constantFrom(...words), { minLength: 1, maxLength: 45, size: 'max' });
  await fc.assert(
    fc.asyncProperty(titles, async (title) => {
      const text = title.join(' ');
      const message = formatMessage({ subject: `feat: ${text}`, body: text, trailers: { 'Roundfix-Task': 'a' } });
      expect((await lint(message, conventional.rules)).errors, message).toEqual([]);
    }),
    { numRuns: 500 },
  );
});
