import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { readReviewAnswer } from '../../src/documents/review-answer.ts';
import { findingLine, mergeFindings } from '../../src/workflows/review/findings.ts';

const verdicts = {
  approved: [
    'APPROVED',
    '\u001b[32mAPPROVED\u001b[0m',
    'After the fixes, every finding is resolved. Final answer:\nAPPROVED',
    'If you like, add a comment later.\nAPPROVED',
    'All is well.\r\n\r\n**APPROVED**\r\n',
    '## Verdict\n\nVerdict: APPROVED.',
    'I ran the tests.\n```\nok\n```\nMy verdict:\nAPPROVED',
    '- [note] a.js:1 could be shorter\nAPPROVED',
    'APPROVED with notes\n- [note] a.js:1 could be shorter',
    'I found no issues. APPROVED',
    'APPROVED - no issues found.',
    '**Result:** Approved ✅\n\n---',
    '- [fixed] a.js:1 the leak is gone\n- [info] a.js:2 fine\nAPPROVED',
    '- Critical: none\n- High: 0\nNothing needs to change before merging.\nAPPROVED',
    'An order is approved when its manager signs, and the test shows it.\nAPPROVED',
    'Last round I said NOT APPROVED, and all of that is mended.\nAPPROVED',
  ],
  'not-approved': [
    'NOT APPROVED',
    '**NOT APPROVED** with findings:\n- [low] a.js:1 typo',
    '- [low] a.js:1 typo\nAPPROVED',
    '- [whatever] a.js:1 typo\nAPPROVED',
    '```\n- [high] a.js:1 leak\n```\nAPPROVED',
    'APPROVED if you add a test',
    'APPROVED, provided the leak is fixed',
    'APPROVED (conditionally)',
    'APPROVED?',
    'Once the leak is fixed:\nAPPROVED',
    'This is a conditional approval.\nAPPROVED',
    'I approve once the leak is fixed.\nAPPROVED',
    'NOT APPROVED\nAPPROVED',
    'NOT\nAPPROVED',
    'Verdict: Not approved',
    'For those reasons this is `NOT APPROVED`.',
    '```\n- [high] a.js:1 leak\nNOT APPROVED\n```',
    '- **High:** SQL is built from input\nAPPROVED',
    '- [warning] there is no test\nAPPROVED',
    'Looks good, provided you add a test. APPROVED',
    'The leak must be fixed before merging.\n\nThe rest is fine.\nAPPROVED',
    '- [note] a.js:1 please fix this before you merge\nAPPROVED',
    'I cannot approve this.\nAPPROVED',
    'Approved, but fix the leak',
  ],
  none: [
    '',
    'Looks good to me.',
    'I cannot say APPROVED',
    'I cannot say\nAPPROVED',
    'The README says:\nAPPROVED',
    '> APPROVED',
    '"APPROVED"',
    '`APPROVED`',
    '    APPROVED',
    '```\nAPPROVED\n```',
    '```\nAPPROVED',
    'APPROVED\nThat was last round. I have not looked again.',
    'End with APPROVED or NOT APPROVED, after your findings.',
    'UNAPPROVED',
    'End with APPROVED or NOT APPROVED',
    '> No issues. APPROVED',
    'He wrote "No issues. APPROVED"',
    'If it had tests I would answer:\nAPPROVED',
    'Previous verdict:\nAPPROVED',
  ],
};

describe.each(Object.entries(verdicts))('%s', (verdict, answers) => {
  it.each(answers)('%j', (answer) => expect(readReviewAnswer(answer).verdict).toBe(verdict));
});

it('reads findings as models write them', () => {
  const { findings } = readReviewAnswer(
    [
      '- [critical] src/a.js:3 SQL is built from input',
      '  Use a parameter.',
      '2. **[Major]** `./src/my file.js:10-12` — 競合状態',
      '* [low] No changelog entry',
      '### 🔴 **High**: src/b.js#L4 leaks',
      '| Medium | `src/c.js:5` | is slow |',
      '- src/d.js:6 [low] typo',
      'Note: I ran nothing.',
      '- [x] I ran the tests',
      '- [docs](https://example.com/a:1) were read',
      'NOT APPROVED',
    ].join('\n'),
  );
  expect(findings.map(findingLine)).toEqual([
    '[critical] src/a.js:3 SQL is built from input Use a parameter.',
    '[high] src/my file.js:10 競合状態',
    '[low] No changelog entry',
    '[high] src/b.js:4 leaks',
    '[medium] src/c.js:5 is slow',
    '[low] src/d.js:6 typo',
  ]);
});

it('merges what reviewers found on one line, and ranks by severity and agreement', () => {
  const opinion = (reviewer, ...lines) => ({ reviewer, ...readReviewAnswer(lines.join('\n')) });
  const merged = mergeFindings([
    opinion('a', '- [low] x:1 naming', '- [low] x:2 typo', '- [low] x:3 slow', '- [note] x:3 old'),
    opinion('b', '- [critical] x:3 never ends', '- [low] x:2 Typo.'),
  ]);
  expect(merged.map((finding) => `${finding.id} ${findingLine(finding)} ${finding.reviewers}`)).toEqual([
    'F1 [critical] x:3 never ends | slow a,b',
    'F2 [low] x:2 typo a,b',
    'F3 [low] x:1 naming a',
    'F4 [note] x:3 old a',
  ]);
});

it('never approves beside a finding, and always gives a refusal something to fix', () => {
  const line = fc.constantFrom(
    'APPROVED',
    'NOT APPROVED',
    '```',
    '~~~',
    '  more',
    '- [high] a:1 b',
    '- [note] a:1 b',
    'x:',
    '',
  );
  const property = fc.property(fc.array(fc.oneof(line, fc.string())), (lines) => {
    const { verdict, findings } = readReviewAnswer(lines.join('\n'));
    if (lines.includes('- [high] a:1 b') || !lines.includes('APPROVED')) expect(verdict).not.toBe('approved');
    if (verdict === 'not-approved') expect(findings.some(({ severity }) => severity !== 'note')).toBe(true);
  });
  fc.assert(property, { seed: 7, numRuns: 500 });
});
