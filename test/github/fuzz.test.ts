import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseIssue, readDecision, renderIssue, withDecision } from '../../src/documents/review-issue.ts';
import { markersOf } from '../../src/github/comments.ts';
import { defuse } from '../../src/github/defuse.ts';
import { readRemark } from '../../src/github/findings/comment.ts';
import { hiddenComments, segmentsOf } from '../../src/github/findings/markup.ts';
import { readReviewBody } from '../../src/github/findings/review-body.ts';
import { hasFixCommand } from '../../src/github/fix-command.ts';
import { BOT_NAMES } from '../../src/github/review-bots.ts';
import { bodySection } from '../support/github/bot-comments.ts';

const PIECES = [
  '`|```|~~~|\n|\n\n|\r\n| |a|**|_|> |---|![|](|<!--|-->|<!|--|\x1b[31m|@|## Triage|status: resolved',
  '<details>|</details>|<summary>|</summary>|<img>|<dd>|<a href="https://cursor.com/x">|</a>|<file>',
  'Minor comments (1)|Suppressed comments (1)|Previously missed (1)|Additional Comments (1)|Bug: ',
  '`1-2`:|1: **|**a.ts:1**|1. `a.ts`, line 1|### a.ts (1)|https://h/o/r/blob/0/a%#L1|/roundfix fix|roundfix:',
].flatMap((group) => group.split('|'));
const markdown = fc.array(fc.constantFrom(...PIECES), { maxLength: 40 }).map((parts) => parts.join(''));
const bots = fc.constantFrom(...BOT_NAMES);
const holds = (...parts) => fc.assert(fc.property(...parts), { seed: 6, numRuns: 300 });

test('the segments of any comment join up to it again', () => {
  holds(markdown, (body) => {
    const pieces = segmentsOf(body).map(({ text }) => text);
    expect(pieces.join('')).toBe(body);
  });
});

test('any comment has a title, hides nothing, and reads back the same from its Review Issue', () => {
  const stamp = { source: 's', pr: '1', round: 1, createdAt: '', headRepository: '', headBranch: '', headSha: '1e5' };
  const rest = { line: 1, severity: '', author: '', sourceRef: '', reviewHash: '' };
  holds(markdown, fc.option(bots, { nil: undefined }), (body, bot) => {
    const { title, text } = readRemark(body, bot);
    expect([title, hiddenComments(text)]).toEqual([expect.stringMatching(/^.+$/), []]);
    const issue = parseIssue(renderIssue(stamp, 1, { title, comment: text, file: body, ...rest }), 'issue_001.md');
    expect(issue).toMatchObject({ status: 'pending', title, comment: text, file: body.trim() });
    const decision = { status: 'invalid', terminalReason: 'a: b #1', triage: 'Looked.' };
    expect(readDecision(withDecision(issue, decision))).toEqual(decision);
  });
});

test('any review body gives findings with a title and a line', () => {
  holds(markdown, markdown, bots, (summary, content, bot) => {
    const { items } = readReviewBody(`<details><summary>${summary}</summary>\n${content}\n</details>${content}`, bot);
    expect(items.filter(({ title, line }) => title === '' || !(line >= 0))).toEqual([]);
  });
});

test("whatever stands in a section of CodeRabbit's, its findings are all read or there is a doubt", () => {
  holds(markdown, (noise) => {
    const body = bodySection('Minor comments', ['One.', 'Two.']).replace('Some explanation.', () => noise);
    const { items, doubts } = readReviewBody(body, 'coderabbit');
    expect(items.length === 2 || doubts.length > 0).toBe(true);
  });
});

test('defused text mentions nobody, and holds no command and no marker', () => {
  holds(markdown, (text) => {
    const body = defuse(text);
    expect([/@\w|<[!a-z]/.test(body), hasFixCommand(body), markersOf({ body })]).toEqual([false, false, []]);
  });
});

test("a comment of GitHub's greatest length, all of one piece, is read to its end", () => {
  for (const piece of PIECES) {
    const body = piece.repeat(65_536 / piece.length);
    for (const bot of ['coderabbit', 'copilot']) expect(readRemark(body, bot).text.length).toBeLessThan(50_000);
  }
  expect(hiddenComments(`${'`'.repeat(65_000)}x\`\n<!-- a -->`)).toEqual(['a']);
});
