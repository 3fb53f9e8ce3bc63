import fc from 'fast-check';
import { expect, test } from 'vitest';
import { diskSource } from '../../src/documents/file-source.ts';
import { judgeQaReport } from '../../src/documents/qa-eligibility.ts';
import { newestReportName, nextReportName } from '../../src/documents/qa-report.ts';
import { savedAs } from '../support/editors.ts';
import { PRD, qaReport, REPORT } from '../support/qa-files.ts';
import { Scratch } from '../support/scratch.ts';
import { QA_TABLE } from './qa-table.ts';

const folder = new Scratch();
const judge = (report, prd = PRD) =>
  judgeQaReport(diskSource(folder.write({ [REPORT]: report, 'specs/demo/_prd.md': prd }).dir), REPORT);

test.each(QA_TABLE.map(([name, report, refusal]) => ({ name, report, refusal })))(
  '$name, however it is saved',
  async ({ report, refusal }) => {
    for (const [editor, save] of Object.entries(savedAs)) {
      expect((await judge(report && save(report), save(PRD))).refusal, editor).toEqual(
        refusal && expect.stringContaining(refusal),
      );
    }
  },
);

test('letter case in a report changes nothing', async () => {
  const report = qaReport('partial', ['blocked (declared: ac-2)'], { declared: 1 });
  expect(await judge(report.toUpperCase())).toEqual(await judge(report));
});

test('a finding row that lacks its words is told so once, with no count to chase', async () => {
  const { refusal } = await judge(qaReport('partial', ['blocked (finding: F-001)'], { finding: 1 }));
  expect(refusal).toBe(
    'the status "blocked (finding: F-001)" on line 10 must read "blocked (finding: <id> — waits on <failure>)"',
  );
});

test('a table inside a fence is no evidence', async () => {
  const fenced = '---\nverdict: pass\n---\n## Results\n\n```\n| Status |\n|---|\n| pass |\n```\n';
  expect((await judge(fenced)).refusal).toContain('records no QA row');
});

test('a failed row cannot hide behind a pipe, a missing column name or a broken table', async () => {
  const table = (header, row) => `${qaReport('pass')}\n${header}\n|---|---|---|\n${row}\n`;
  expect((await judge(table('| # | Steps | Status |', '| 2 | `a | b` | fail |'))).refusal).toBeDefined();
  expect((await judge(table('| # | Steps | Result |', '| 2 | a | fail |'))).refusal).toContain('"fail"');
  expect((await judge(`${qaReport('pass')}\n| 2 | fail | PRD |\n`)).refusal).toContain('line 11');
});

test('a declaration that lacks a field is named', async () => {
  const { refusal } = await judge(qaReport('partial'), PRD.replace(/ {2}reason.*\n/, ''));
  expect(refusal).toBe('specs/demo/_prd.md:9: this Unreachable Acceptance declaration has no `reason`');
});

test('reports are ordered by date and then number, and the next name outranks them all', () => {
  const oldestFirst = [
    '2026-13-01',
    'zzz',
    '2026-01-01-final',
    '2026-01-01',
    '2026-01-01-02',
    '2026-01-01-10',
    '2099-01-01',
  ];
  const names = oldestFirst.map((middle) => `qa-report-${middle}.md`);
  const property = fc.property(fc.shuffledSubarray(names, { minLength: 1 }), (some) => {
    expect(newestReportName(some)).toBe(names.findLast((name) => some.includes(name)));
    const next = nextReportName(some, '2026-01-01');
    expect(some).not.toContain(next);
    expect(newestReportName([...some, next])).toBe(next);
  });
  fc.assert(property, { seed: 1 });
});
