import { byItem } from './implementing.ts';
import { repository } from './scratch.ts';
import { specFiles } from './spec-files.ts';

export const REPORT = 'specs/demo/qa/qa-report-2026-01-02.md';

/** A QA Report. Each row is a status, or `[status, provenance]`; `counts` are its `rows_blocked_*` keys. */
export function qaReport(verdict, rows = ['pass'], counts = {}) {
  const keys = Object.entries(counts).map(([cause, count]) => `rows_blocked_${cause}: ${count}\n`);
  const lines = rows.map((row, index) => {
    const [status, provenance = 'PRD'] = [row].flat();
    return `| ${index + 1} | ${status} | ${provenance} |\n`;
  });
  return `---\nverdict: ${verdict}\n${keys.join('')}---\n\n## Results\n\n| # | Status | Provenance |\n|---|---|---|\n${lines.join('')}`;
}

export const PRD = `---
status: active # for now
---

# Demo

## Unreachable Acceptance

- criterion: AC-2: The nightly job
    sends one mail
  reason: it runs only at night
  satisfied-by: the first night in production
`;

/** The Spec `demo`: `tasks`, then the QA Task `gate`. */
export function gatedSpec(tasks = { build: {} }, gate = {}) {
  const all = { ...tasks, gate: { type: 'qa', title: 'Run QA', needs: Object.keys(tasks), ...gate } };
  return { ...specFiles(all, { manifest: 'qa: gate\n' }), 'specs/demo/_prd.md': PRD };
}

/** The same, finished, with `report` as its QA Report. */
export function finishedSpec(report = qaReport('pass'), gate = 'completed') {
  return { ...gatedSpec({ build: { status: 'completed' } }, { status: gate }), [REPORT]: report };
}

/** Shell for a QA agent that files `$SCRATCH/report` under the name that its prompt gives. */
export const FILES_REPORT =
  'mkdir -p specs/demo/qa; cp "$SCRATCH/report" "$(grep -o -m1 "specs/demo/qa/qa-report[^\\`]*" "$PROMPT")"';

/** A repository whose agent does each Task by default, and files `report` for the gate. */
export function gatedProject({ tasks, gate, report = qaReport('pass'), scripts, files } = {}) {
  const project = repository({ ...gatedSpec(tasks, gate), ...files });
  return project.write({ '../report': report }).agent(byItem({ gate: FILES_REPORT, ...scripts }));
}

export function authorization(fields = {}) {
  const record = {
    status: 'approved',
    granted: '2026-01-01',
    action: 'Change the tooling',
    consuming: 'demo',
    paths: [],
    operations: ['implement', 'commit'],
    ...fields,
  };
  const lines = Object.entries(record).map(([key, value]) => `${key}: ${JSON.stringify(value)}\n`);
  return { 'specs/demo/_authorization.md': `---\n${lines.join('')}---\n` };
}
