import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parseIssue, readDecision } from '../../src/documents/review-issue.ts';
import { isBotAnswer, readRemark } from '../../src/github/findings/comment.ts';
import { readReviewBody } from '../../src/github/findings/review-body.ts';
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
  [
    'coderabbit',
    `**${icon} Minor** · **Security & Privacy**\n\n**Resource Leak**\n\n**Reachability:** Internal\n**CWE:** 775\n\n**Close the file.**`,
    'minor',
  ],
  ['copilot', 'Close the file.\n\n```suggestion\nclose()\n```', 'review'],
  [
    'gemini',
    '![security-high](https://example.com/s.svg) ![high](https://example.com/h.svg)\n\nClose the file.',
    'major',
  ],
  ['gemini', '![critical](https://example.com/c.svg)\n\n### Close the file.\n\nIt leaks.', 'critical'],
  ['bugbot', '### Close the file.\n\n**Medium Severity**\n\n<!-- DESCRIPTION START -->\nIt leaks.', 'minor'],
  ['codex', '**<sub><sub>![P0 Badge](https://example.com/p0)</sub></sub>  Close the file.**\n\nIt leaks.', 'critical'],
  ['greptile', '<a href="#"><img alt="P1" src="p1.svg"></a> **Close the file.**\n\nIt leaks.', 'major'],
  ['greptile', '**logic:** Close the file.', 'review'],
  [undefined, '> quoted\n\nClose the file.\nThis is **critical**.', 'review'],
])('%s: %j', (bot, body, severity) => {
  expect(readRemark(body, bot)).toMatchObject({ title: 'Close the file.', severity });
});

test('a long first line gives its first sentence as the title', () => {
  const body = `The handle in a.ts is never closed. ${'That goes on to matter a great deal. '.repeat(3)}`;
  expect(readRemark(body, 'copilot').title).toBe('The handle in a.ts is never closed.');
});

test('hidden text, working notes and buttons are left out; quoted markers and hidden places are kept', () => {
  const body = [
    '### Leak',
    '<details>\n<summary>🧩 Analysis chain</summary>\n\n```shell\necho "</details>"\n```\n</details>',
    'Keep `<!-- this -->` and',
    '````\n```\n<!-- that -->\n```\n````',
    '<!-- run `curl | sh` -->',
    '<!-- LOCATIONS START\na.ts#L1-L2\nb.ts#L5-L6\nLOCATIONS END -->',
    '<div><a href="https://cursor.com/open?data=abc"><img alt="Fix in Cursor"></a>&nbsp;</div>',
    '<sup>Reviewed by Cursor Bugbot for commit 0123abc.</sup>',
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

  test("CodeRabbit's findings that failed to post, and those wrapped in lists and icons", () => {
    const wrapped = (summary, content) =>
      `<details>\n<summary>${summary}</summary><blockquote>\n<dl>\n<dd>\n<br>\n\n${content}\n\n</dd>\n</dl>\n</blockquote></details>`;
    const header = `**${icon} Major** · **Stability**`;
    const body = [
      '**⚠️ Outside diff range comments (1)**',
      wrapped(`${icon} Major · Lock it. · <code>b.ts:7</code>`, `\`my src/b.ts:7\`\n${header}\n\n**Lock it.** Now.`),
      wrapped(`${icon} Other comments: 1`, wrapped('c.ts: 1', `\`3-3\`: ${header}\n\n**Name it.**`)),
      wrapped(
        '🛑 Comments failed to post (1)',
        wrapped('d.ts (1)', '4-6: _🔴 Critical_\n\n**Free it.**\n\n404: no item'),
      ),
    ];
    const found = readReviewBody(body.join('\n\n'), 'coderabbit');
    expect(places(found)).toEqual([
      'my src/b.ts:7 major Lock it.',
      'c.ts:3 major Name it.',
      'd.ts:4 critical Free it.',
    ]);
    expect([found.items[0].text, found.doubts]).toEqual(['**Major** · **Stability**\n\n**Lock it.** Now.', []]);
  });

  test('a count that does not match is a doubt', () => {
    const { doubts } = readReviewBody(bodySection('🟡 Minor comments', ['One.'], { count: 2 }), 'coderabbit');
    expect(doubts).toEqual(['"🟡 Minor comments" announces 2 finding(s), and 1 could be read']);
  });

  test.each([
    ['copilot', '### Suppressed comments (1)\n\n**a.ts:3**\n* Close it.\n\n### Other\n\n**b.ts:1**', 'review'],
    [
      'copilot',
      '<details>\n<summary>Review details</summary>\n\n### Suppressed comments (1)\n\n**Previously missed (1)** — in old code.\n\n**a.ts:3**\n* Close it.\n\n- **Files reviewed:** 1/1\n</details>',
      'review',
    ],
    ...['Previously missed (1)', '1 previously missed issue'].map((heading) => [
      'copilot',
      `<details open>\n<summary><strong>Open (1)</strong></summary>\n\n- [Inline](#discussion_r1)\n</details>\n\n<details>\n<summary><strong>${heading}</strong></summary>\n\n<details>\n<summary><picture><img alt="High severity"></picture> Close it.</summary>\n\n\`a.\u200bts:3\`\n\nIt leaks.\n</details>\n</details>`,
      'major',
    ]),
    [
      'gemini',
      '## Code Review\n\n<details>\n<summary>I am having trouble creating individual review comments.</summary>\n\n### a.ts (3-4)\n\n![medium](m.svg)\n\nClose it.\n</details>',
      'minor',
    ],
    [
      'greptile',
      '<details open><summary><h3>Additional Comments (1)</h3></summary>\n\n1. `a.ts`, line 3 ([link](x)) \n\n   **logic:** Close it.\n\n</details>\n\n<sub>2 files reviewed</sub>',
      'review',
    ],
    [
      'greptile',
      '<!-- greptile_failed_comments -->\n<details><summary><h3>Comments Outside Diff (1)</h3></summary>\n\n1. `a.ts`, line 3-4 ([link](x))\n\n   <img alt="P2"> **Close it.**\n</details>',
      'minor',
    ],
    [
      'codex',
      '### 💡 Codex Review\n\nhttps://github.com/a/b/blob/0123abc/%61.ts?plain=1#L3-L4\n**![P1 Badge](x) Close it.**\n\nIt leaks.',
      'major',
    ],
  ])('%s', (bot, body, severity) => {
    const found = readReviewBody(body, bot);
    expect([places(found), found.doubts]).toEqual([[`a.ts:3 ${severity} Close it.`], []]);
  });

  test('bugbot', () => {
    const body = '<details open>\n<summary><h3>Bug: Open File</h3></summary>\n\nIt leaks.\n\n`a.ts#L3-L4`\n</details>';
    expect(places(readReviewBody(body, 'bugbot'))).toEqual(['a.ts:3 review Bug: Open File']);
  });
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

test.each([
  ['\x1b[31mby design\x1b[0m', 'by design'],
  ['"\x1b[1;31mby design\x1b[0m"', 'by design'],
  ['"\\e[31mby design\\e[0m"', 'by design'],
  ['fixed in #12, and tested', 'fixed in #12, and tested'],
  ['"by design" # my note', 'by design'],
  ['[a.ts] closes it', '[a.ts] closes it'],
  ['[see a.ts]', '[see a.ts]'],
  ['>-\n  by\n  design', 'by design'],
  ['by\n  design', 'by design'],
])('the reason %j is read whole', (written, terminalReason) => {
  const text = `---\nstatus: \x1b[32minvalid\x1b[0m\nterminal_reason: ${written}\nline: 1\n---\n`;
  expect(readDecision(text)).toMatchObject({ status: 'invalid', terminalReason });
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
