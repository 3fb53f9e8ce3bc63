import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { finishedSpec, PRD, qaReport, REPORT } from '../support/qa-files.ts';
import { repository } from '../support/scratch.ts';

const NOTES = (up) =>
  `[guide](${up}/docs/a%20b.md#top "Title") ![logo](<${up}/docs/a b.md>) [self](build.md) [web](https://example.com/../x)

[ref]: ${up}/docs/

\`[code](../../docs/)\` <img src="${up}/docs/logo.png">
`.replaceAll('\n', '\r\n');

test('archiving keeps every link working and every QA byte, and can be undone', async () => {
  const report = `${qaReport('partial', ['blocked (declared: AC-2)'], { declared: 1 })}\n[log](../../../gone.log)`;
  const evidence = Buffer.from([0, 255, 13, 10]);
  const project = repository({
    ...finishedSpec(report),
    'specs/demo/qa/evidence/raw': evidence,
    'specs/demo/notes.md': NOTES('../..'),
    'docs/a b.md': 'See [the PRD](../specs/demo/_prd.md).\n',
    'docs/logo.png': '',
  });
  expect((await project.roundfix('archive', 'demo')).stdout).toBe(
    'archived demo -> specs/_archived/demo; rewrote 5 relative link(s)\n',
  );
  expect(project.read('specs/_archived/demo/notes.md')).toBe(NOTES('../../..'));
  expect(project.read('docs/a b.md')).toBe('See [the PRD](../specs/_archived/demo/_prd.md).\n');
  expect(project.read(REPORT.replace('demo', '_archived/demo'))).toBe(report);
  expect(readFileSync(project.path('specs/_archived/demo/qa/evidence/raw'))).toEqual(evidence);
  expect(project.read('specs/_archived/demo/_prd.md').replace(/"[\d-]{10}"/, 'DATE')).toBe(
    PRD.replace(
      'active # for now',
      'archived # for now\narchived: DATE\nsource_slug: demo\nunproven:\n  - the first night in production',
    ),
  );
  expect(project.git('diff', '--cached', '--name-only')).toBe('');

  expect((await project.roundfix('archive', 'demo', '--undo')).stdout).toMatch(/^restored demo -> specs\/demo;/);
  expect(project.git('status', '--porcelain', '--ignored')).toBe('');
});

test('an override is stamped in order, and changes neither the QA Task nor its report', async () => {
  const project = repository(finishedSpec(qaReport('fail', ['fail']), 'failed'));
  expect(await project.roundfix('archive', 'demo')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('Task "gate" is "failed"'),
  });
  await project.roundfix(
    'archive',
    'demo',
    '--qa-override',
    '--approval',
    'release meeting',
    '--reason',
    'cosmetic: yes',
  );
  expect(project.read('specs/_archived/demo/_prd.md').split('\n').slice(4, 10)).toEqual([
    'qa_override: true',
    'qa_override_approval: release meeting',
    'qa_override_reason: "cosmetic: yes"',
    'qa_override_qa_outcome: fail',
    'qa_override_qa_task_status: failed',
    expect.stringContaining(project.git('rev-parse', 'HEAD')),
  ]);
  project.git('add', '-A');
  expect(project.git('diff', '--cached', '--name-status').match(/^R100/gm)).toHaveLength(4);
});
