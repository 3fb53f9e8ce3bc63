import { describe, expect, test } from 'vitest';
import { readReviewBody } from '../../src/github/findings/review-body.ts';
import { verdictOf } from '../../src/github/findings/verdict.ts';
import { BOTS } from '../support/github/accounts.ts';
import { reviewedProject } from '../support/github/reviewed-project.ts';

const overview = (verdict, rest = '') => `<!-- ccr-overview-v2 -->\n\n### ${verdict}\n\n${rest}`;
const codexState = (reviews) => `<!-- codex-review-state:v1 ${JSON.stringify(reviews)} -->\n\n## Codex Review Summary`;

describe('one reader for every bot', () => {
  test.each([
    '<h3>Comments Outside Diff</h3>\n\nNot inline.\n\n- <img alt="P2">&nbsp;**Close it** `a.ts:3` <a href="x">▶</a>\n\n  It leaks.\n  - twice',
    '<!-- greptile_outside_diff -->\n\n- <img alt="P2">&nbsp;**Close it** `a.ts:3`',
    '## Review\n\nFine overall.\n\n### 🐛 Bugs found\n\n1. **Close it** (a.ts:3)\n\n### Strengths\n\n- Short',
    '## Findings\n\n### 🔴 Critical\n\n#### Close it\n\nSee `a.ts`, line 3.\n\n- one\n- two\n\n### Resolved issues\n\n- Old',
    '**Found 1 issue:**\n\n* Close it\n  https://github.com/a/b/blob/0123abc/a.ts#L3',
    '<details><summary>Report</summary>\n<details><summary>Security concerns (1)</summary>\n\n- Close it\n  `a.ts#L3`\n</details></details>',
    'Found 1 issue:\n\n1. Close it\n\nhttps://github.com/a/b/blob/0123abc/a.ts#L3-L5',
    'Bugs\n----\n\n- **Close it** `a.ts:3`',
    '> [!WARNING]\n> ### Errors (1)\n> - **Close it** `a.ts:3`',
    'Mostly fine.\n\nAction items:\n- **Close it** in a.ts:3',
  ])('reads %j', (body) => {
    const { items, doubts } = readReviewBody(body, 'other');
    expect([items.map(({ file, line, title }) => `${file}:${line} ${title}`), doubts]).toEqual([
      ['a.ts:3 Close it'],
      [],
    ]);
  });

  test.each([
    '<h3>Comments Outside Diff</h3>\n\nNo findings outside the diff remain.',
    '### Issues\n\n- None found\n\n### Changes\n\n- Adds `a.ts:3`',
    '## Quality gate passed\n\n**Issues**\n\n[0 New issues](x)',
    '### Related issues\n\n- #12\n\n```md\n### Bugs\n- quoted\n```',
    overview(
      '🟡 Changes recommended',
      '<details><summary>1 open issue</summary>\n\n- [Close it](#discussion_r7)\n</details>',
    ),
    '**0 open findings**\n\n🧠 **Review effort:** Balanced',
    '<details><summary>What changed in this PR</summary>\n\n**Errors:**\n- Now have codes\n</details>',
    'This fixes two bugs:\n- The leak\n- The lock',
    '<details><summary>Bug fixes</summary>\n\n- The leak\n</details>',
    '> ### Bugs\n> - Quoted from an earlier comment\n\nAll of that is mended.',
  ])('finds nothing in %j', (body) => {
    expect(readReviewBody(body, 'other')).toMatchObject({ items: [], doubts: [] });
  });

  test.each([
    ['**[P1] Close it** `a.ts:3`\n\nIt leaks.', 'major'],
    [
      '<table><tr><td><details><summary><b>Possible Bug</b>\n\nIt leaks.</summary></details></td></tr></table>',
      'review',
    ],
  ])('reads a finding that is in no section: %j', (body, severity) => {
    expect(readReviewBody(body, 'other').items).toMatchObject([{ severity }]);
  });

  test.each([
    '### Problems\n\n| Where | What |\n|---|---|\n| a.ts | It leaks |',
    '### Potential issues\n\nNo lock is taken before the write.',
    '<details><summary>3 findings</summary>\n\n- Close it\n</details>',
  ])('doubts %j', (body) => {
    expect(readReviewBody(body, 'other').doubts).toHaveLength(1);
  });

  test.each([
    [overview('🟢 Approval recommended', 'No changes requested.'), false],
    [overview('🔵 Needs a closer look'), true],
    [overview('🟣 Words never seen before'), true],
    ['**Verdict:** request changes', true],
    ['## Verdict\r\n\r\nReject. It leaks.', true],
    ['## Verdict\n\nApprove.', false],
    ['> [!CAUTION]\n> Changes requested', true],
    ['## [![Quality Gate Failed](a.png)](b) **Quality Gate failed**', true],
    ['**Lintbird** found 3 potential issues. See them on our site.', true],
    ['## Looks good\n\n**2 vulnerabilities detected** in 5 files', true],
    [overview('🟢 Approval recommended', 'It addresses the 2 bugs found in review.'), false],
    ['No new issues were found.', false],
    ['## No changes needed', false],
    ['<h2>Confidence Score: 2/5</h2>', true],
    ['<h2>Confidence Score: 5/5</h2>', false],
    [
      codexState({ security_review: { commit_sha: '0123abc', status: 'completed', has_unresolved_findings: true } }),
      true,
    ],
    ['This adds the label for changes requested.\n\n`## Needs work`', undefined],
  ])('the verdict of %j asks for changes: %s', (body, asks) => {
    expect(verdictOf({ body })?.asksForChanges).toBe(asks);
  });
});

test("any bot's thread, verdict and unreadable section are named, and are Review Issues under all", async () => {
  const { pull, run } = await reviewedProject();
  pull.thread('@Override is missing.', { author: BOTS.unknown });
  pull.thread('Done with.', { author: BOTS.unknown, isResolved: true });
  pull.comment('### Problems\n\nThe cache is never emptied.', { author: BOTS.unknown });
  pull.review('', { author: BOTS.gemini, state: 'CHANGES_REQUESTED' });
  pull.review('', { author: BOTS.gemini, state: 'APPROVED' });
  const spokenFor = pull.review('', { author: BOTS.bugbot, state: 'CHANGES_REQUESTED' });
  pull.thread('Done with too.', { author: BOTS.bugbot, isResolved: true, comment: { review: spokenFor } });
  pull.review(overview('🟡 Changes recommended', 'An earlier worry.'), { author: BOTS.copilot });
  pull.review(overview('🟡 Changes recommended', 'The lock is never released.'), { author: BOTS.copilot });
  pull.review('Reviewed.');

  expect((await run('watch')).stdout).toContain(
    'Left out: 3 open finding(s) by lintbird[bot] (2), copilot-pull-request-reviewer[bot] (1); --source all takes them.',
  );
  const { issues, leftOut, outcome } = JSON.parse((await run('watch', '--source', 'all', '--json')).stdout);
  expect([outcome, leftOut, ...issues.map(({ title }) => title)]).toEqual([
    'Clean',
    [],
    '@Override is missing.',
    'Changes recommended: The lock is never released.',
    'Findings that could not be told apart: the section "Problems" could not be read',
  ]);
  expect((await run('fetch')).stdout).not.toContain('Left out');
});

test("a count of findings stands until threads or a later count speak for it, but not another workflow's", async () => {
  const { pull, run } = await reviewedProject();
  const review = pull.review('Bugbot found 1 potential issue.', { author: BOTS.bugbot });
  pull.thread('Done with.', { author: BOTS.bugbot, isResolved: true, comment: { review } });
  const author = { ...BOTS.unknown, login: 'github-actions' };
  for (const body of ['## Lint\n2 errors found', '## Audit\n1 secret found', '## Lint\nNo errors found'])
    pull.comment(body, { author });
  const { issues } = JSON.parse((await run('fetch', '--source', 'all', '--json')).stdout);
  expect(issues.map(({ title }) => title)).toEqual(['1 secret found']);
});

test("Codex's summary comment is a review of the commit that it names, and of no other", async () => {
  const { pull, run, start } = await reviewedProject({ config: { watch: { review_timeout: '1ms' } } });
  const summary = pull.comment('', { author: BOTS.codex });
  const outcomeFor = async (commit_sha, status) => {
    summary.body = codexState({ code_review: { commit_sha, status }, security_review: { commit_sha: null } });
    return JSON.parse((await run('watch', '--source', 'codex', '--json')).stdout).outcome;
  };
  expect(await outcomeFor('0'.repeat(40), 'completed')).toBe('TimedOut');
  expect(await outcomeFor(start, 'failed')).toBe('Failed');
  expect(await outcomeFor(start, 'completed')).toBe('Clean');
});
