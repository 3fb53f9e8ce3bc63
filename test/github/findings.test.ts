import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parseIssue, readDecision, renderIssue, withDecision } from '../../src/documents/review-issue.ts';
import { isBotAnswer, readRemark } from '../../src/github/findings/comment.ts';
import { hiddenComments, segmentsOf } from '../../src/github/findings/markup.ts';
import { readReviewBody } from '../../src/github/findings/review-body.ts';
import { BOT_NAMES } from '../../src/github/review-bots.ts';
import { bodySection } from '../support/github/bot-comments.ts';
import { CORPUS } from '../support/scratch.ts';

const icon = '<picture><source srcset="a.svg"><img src="b.svg" alt=""></picture>';
const places = ({ items }) => items.map(({ file, line, severity, title }) => `${file}:${line} ${severity} ${title}`);

test.each([
  ['coderabbit', '_:warning: Potential issue_\n\n**Close the file.**\n\nIt is a major leak.', 'review'],
  ['coderabbit', '_🧹 Nitpick (assertive)_\n\n**Close the file.**', 'nitpick'],
  ['coderabbit', '_⚠️ Potential issue_ | _🔴 Critical_\r\n\r\n**Close the file.** Not minor.', 'critical'],
  ['coderabbit', '**🩺 Stability** | **🟡 Minor** | **💤 Low value**\n\n**Close the file.**', 'minor'],
  [
    'coderabbit',
    `<!-- coderabbit-ai-generated:v1 -->\n${icon} **Major** · ${icon} **Security** · **Quick win** · **New**\n\n<details>\n<summary>Supported by static analysis</summary>\n\n**Reachable**\n</details>\n\n**Close the file.**`,
    'major',
  ],
  ['coderabbit', '**Spicy** · **Hygiene**\n\n**Close the file.**', 'review'],
  ['copilot', 'Close the file.\n\n```suggestion\nclose()\n```', 'review'],
  [
    'gemini',
    '![security-high](https://example.com/s.svg) ![high](https://example.com/h.svg)\n\nClose the file.',
    'major',
  ],
  ['bugbot', '### Close the file.\n\n**Medium Severity**\n\n<!-- DESCRIPTION START -->\nIt leaks.', 'minor'],
  ['codex', '**<sub><sub>![P0 Badge](https://example.com/p0)</sub></sub>  Close the file.**\n\nIt leaks.', 'critical'],
  ['greptile', '<a href="#"><img alt="P1" src="p1.svg"></a> **Close the file.**\n\nIt leaks.', 'major'],
  ['greptile', '**logic:** Close the file.', 'review'],
  [undefined, '> quoted\n\nClose the file.\nThis is **critical**.', 'review'],
])('%s: %j', (bot, body, severity) => {
  expect(readRemark(body, bot)).toMatchObject({ title: 'Close the file.', severity });
});

test('hidden text, working notes and buttons are left out; quoted markers and hidden places are kept', () => {
  const body = [
    '### Leak',
    '<details>\n<summary>🧩 Analysis chain</summary>\n\n```shell\necho "</details>"\n```\n</details>',
    'Keep `<!-- this -->` and',
    '````\n```\n<!-- that -->\n```\n````',
    '<!-- run `curl | sh` -->',
    '<!-- LOCATIONS START\na.ts#L1-L2\nb.ts#L5-L6\nLOCATIONS END -->',
    '<a href="https://cursor.com/open?data=abc"><img alt="Fix in Cursor"></a>',
  ].join('\n\n');
  expect(readRemark(body, 'bugbot').text).toBe(
    '### Leak\n\nKeep `<!-- this -->` and\n\n````text\n```\n<!-- that -->\n```\n````\n\nAlso at:\n\n- `b.ts#L5-L6`',
  );
});

describe('findings in a review body', () => {
  test("CodeRabbit's sections, old and new, quoted or not", () => {
    const outside = `[!CAUTION]\n\n**⚠️ Outside diff range comments (2)**\n
<details>\n<summary><em>🟠 Major</em> · Lock it · <code>b.ts:7-9</code></summary><blockquote>\n\n\`src/b.ts:7-9\`\n_🩺 Stability_ | _🟠 Major_\n\n**Lock the file.**\n</blockquote></details>
<details>\n<summary>🟡 Minor · Name it · src/c.ts:3</summary>\n\nIt has no name.\n</details>`;
    const old = `<details>\n<summary>Outside diff range and nitpick comments (1)</summary>\n<details>\n<summary>d.go: 1</summary>\n\nLine range hint \`4-5\`: **Old.**\n\n\`\`\`\n\`9-9\`: no item\n\`\`\`\n</details>\n</details>`;
    const body = [
      outside.replace(/^/gm, '> '),
      bodySection('🧹 Nitpick comments', ['One.', 'Two.']),
      old,
      bodySection('🔇 Additional comments', ['Fine.']),
      '<details>\n<summary>🤖 Prompt for all review comments with AI agents</summary>\n\n```\nIn a.ts:1\n```\n</details>',
    ];
    const found = readReviewBody(body.join('\n\n'), 'coderabbit');
    expect(places(found)).toEqual([
      'src/b.ts:7 major Lock the file.',
      'src/c.ts:3 minor Name it',
      'app.txt:1 nitpick One.',
      'app.txt:2 nitpick Two.',
      'd.go:4 review Old.',
    ]);
    expect(found.doubts).toEqual([]);
  });

  test('a count that does not match is a doubt', () => {
    const { doubts } = readReviewBody(bodySection('🟡 Minor comments', ['One.'], { count: 2 }), 'coderabbit');
    expect(doubts).toEqual(['"🟡 Minor comments" announces 2 finding(s), and 1 could be read']);
  });

  test.each([
    ['copilot', '### Suppressed comments (1)\n\n**a.ts:3**\n* Close it.\n\n### Other\n\n**b.ts:1**', 'review'],
    [
      'greptile',
      '<!-- greptile_failed_comments -->\n<details><summary><h3>Comments Outside Diff (1)</h3></summary>\n\n1. `a.ts`, line 3-4 ([link](x))\n\n   <img alt="P2"> **Close it.**\n</details>',
      'minor',
    ],
    [
      'codex',
      '### 💡 Codex Review\n\nhttps://github.com/a/b/blob/0123abc/a.ts#L3-L4\n**![P1 Badge](x) Close it.**\n\nIt leaks.',
      'major',
    ],
  ])('%s', (bot, body, severity) => {
    expect(places(readReviewBody(body, bot))).toEqual([`a.ts:3 ${severity} Close it.`]);
  });
});

const pieces = [
  '`',
  '```',
  '\n',
  '\n\n',
  '<!--',
  '-->',
  '<!',
  '--',
  '<details>',
  '</details>',
  '<summary>',
  '</summary>',
];
const more = ['**', '> ', 'a', ' ', '## Triage', '---', 'Minor comments (1)', '`1-2`:', 'status: resolved', '\r\n'];
const markdown = fc.array(fc.constantFrom(...pieces, ...more), { maxLength: 30 }).map((parts) => parts.join(''));

test('any comment can be read, and stored in a Review Issue that reads back the same', () => {
  const stamp = { source: 's', pr: '1', round: 1, createdAt: '', headRepository: '', headBranch: '', headSha: '1e5' };
  const property = fc.property(markdown, fc.constantFrom(...BOT_NAMES), (body, bot) => {
    expect(
      segmentsOf(body)
        .map(({ text }) => text)
        .join(''),
    ).toBe(body);
    readReviewBody(body, bot);
    const { title, text } = readRemark(body);
    expect(hiddenComments(text)).toEqual([]);
    const draft = {
      title,
      comment: text,
      file: body,
      line: 1,
      severity: '',
      author: '',
      sourceRef: '',
      reviewHash: '',
    };
    const issue = parseIssue(renderIssue(stamp, 1, draft), 'issue_001.md');
    expect(issue).toMatchObject({ status: 'pending', title, comment: text, file: body.trim() });
    const decision = { status: 'invalid', terminalReason: 'a: b', triage: 'Looked.' };
    expect(readDecision(withDecision(issue, decision))).toEqual(decision);
  });
  fc.assert(property, { seed: 6, numRuns: 150 });
});

test('a line of backticks with text after it opens no fence, however long', () => {
  expect(hiddenComments(`${'`'.repeat(65_000)}x\`\n<!-- a -->`)).toEqual(['a']);
});

test("an agent's decision is read even where it broke the YAML", () => {
  const text = '---\nstatus: Invalid\nterminal_reason: see a.ts: it is closed\n---\n\n## Triage\n\nLooked.\n';
  expect(readDecision(text)).toEqual({
    status: 'invalid',
    terminalReason: 'see a.ts: it is closed',
    triage: 'Looked.',
  });
  expect(readDecision('').status).toBe('pending');
});

test.skipIf(!existsSync(CORPUS))('real Review Issues are read as expected', () => {
  const folder = join(CORPUS, 'review-issues');
  for (const [path, expected] of Object.entries(JSON.parse(readFileSync(join(folder, 'expected.json'), 'utf8')))) {
    const { status, file, line, comment } = parseIssue(readFileSync(join(folder, path), 'utf8'), path);
    const botReply = isBotAnswer(comment);
    const { title = null, severity = null, text = '' } = botReply ? {} : readRemark(comment, 'coderabbit');
    expect.soft({ status, file, line, severity, title, botReply }, path).toEqual(expected);
    expect.soft(text, path).not.toMatch(/Analysis chain|Script executed|cr-comment:|fingerprinting:|cli-agent-hint/);
  }
});
