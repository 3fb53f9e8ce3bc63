import { expect, test } from 'vitest';
import { byItem, implement, landedSubjects } from '../support/implementing.ts';
import { FILES_REPORT, finishedSpec, gatedProject, gatedSpec, PRD, qaReport, REPORT } from '../support/qa-files.ts';
import { repository } from '../support/scratch.ts';
import { QA_TABLE } from './qa-table.ts';

const BUILT = { build: { status: 'completed' } };

test.each(QA_TABLE.map(([name, report, refusal]) => ({ name, report, refusal })))(
  'settlement, archive and qa-report accept agree on $name',
  async ({ report, refusal }) => {
    const says = expect.stringContaining(refusal ?? '');
    const project = gatedProject({ tasks: BUILT, report, scripts: report ? {} : { gate: 'true' } });
    expect(await implement(project)).toMatchObject({ code: refusal ? 1 : 0, stdout: says });
    expect(project.read('specs/demo/gate.md')).toContain(`status: ${refusal ? 'failed' : 'completed'}`);
    expect((await project.roundfix('archive', 'demo')).code).toBe(refusal ? 2 : 0);

    const claimed = repository(finishedSpec(report));
    expect(await claimed.roundfix('qa-report', 'accept', REPORT)).toEqual({
      code: refusal ? 1 : 0,
      stdout: '',
      stderr: says,
    });
    expect(await claimed.roundfix('archive', 'demo')).toMatchObject({ code: refusal ? 2 : 0, stderr: says });
  },
);

test('an earlier passing report does not stand in for one that was never written', async () => {
  const project = gatedProject({ tasks: BUILT, files: { [REPORT]: qaReport('pass') }, scripts: { gate: 'true' } });
  expect(await implement(project)).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('\nqa missing — no QA Report found\n'),
  });
  expect((await implement(project.agent(FILES_REPORT))).code).toBe(0);
});

test('the QA agent cannot declare its own rows unreachable', async () => {
  const project = gatedProject({
    tasks: BUILT,
    report: qaReport('partial', ['blocked (declared: AC-3)'], { declared: 1 }),
    scripts: { gate: `${FILES_REPORT}; sed s/AC-2/AC-3/ specs/demo/_prd.md > t; mv t specs/demo/_prd.md` },
  });
  expect(await implement(project)).toMatchObject({ code: 1, stdout: expect.stringContaining('matches no criterion') });
  expect(project.read('specs/demo/_prd.md')).toBe(PRD);
});

test('a gate that refuses early files a valid report, and no old report blocks the next', async () => {
  const files = { 'specs/demo/_prd.md': PRD.replace(/ {2}reason.*\n/, ''), [REPORT]: qaReport('fail', []) };
  const project = gatedProject({ tasks: BUILT, files });
  expect(await implement(project)).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/has no `reason`\nqa fail — /),
  });
  expect(project.notes('turns')).toEqual([]);
  expect((await project.roundfix('qa-report', 'accept', 'specs/demo')).stderr).toMatch(
    /verdict is "fail"; expected "pass"\n$/,
  );

  expect((await implement(project.write({ 'specs/demo/_prd.md': PRD }))).code).toBe(0);
  expect((await project.roundfix('archive', 'demo')).code).toBe(0);
});

test('a report that was kept from before the code changed is not used', async () => {
  const project = gatedProject({ tasks: BUILT, scripts: { gate: `${FILES_REPORT}; echo "BLOCKED: tired"` } });
  expect((await implement(project)).code).toBe(1);
  project.commit('change the code', { 'app.js': '1', ...gatedSpec(BUILT) });
  expect((await implement(project.agent('true'))).stdout).toContain('qa missing');
});

test('a corrective Task makes the gate stale until it is reopened', async () => {
  const project = repository(finishedSpec())
    .write({ '../report': qaReport('pass') })
    .agent(byItem({ gate: FILES_REPORT }));
  const reopen = () => project.roundfix('reopen', '--spec', 'demo');
  expect(await reopen()).toMatchObject({ code: 2, stderr: expect.stringContaining('not stale') });

  const grown = gatedSpec({ ...BUILT, mend: {} }, { status: 'completed' });
  project.write({ ...grown, 'specs/demo/gate.md': grown['specs/demo/gate.md'].replaceAll('\n', '\r\n') });
  expect(await implement(project)).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(
      /invalidated for Task "gate" because these dependencies are not completed: mend[\s\S]*roundfix reopen/,
    ),
  });
  expect((await reopen()).stdout).toBe('reopened gate pending — invalidated qa/qa-report-2026-01-02.md\n');
  expect(project.read('specs/demo/gate.md')).toMatch(
    /status: pending\r\n[\s\S]*## Invalidation\r\n\r\n- Date: `[\d-]{10}`\r\n- QA Report: `qa\/qa-report-2026-01-02.md`\r\n- Dependencies not completed: `mend`\r\n$/,
  );
  expect(await reopen()).toMatchObject({ code: 2, stderr: expect.stringContaining('not settled') });
  expect((await implement(project)).code).toBe(0);
  expect(landedSubjects(project).slice(1)).toEqual(['feat: build mend', 'docs: qa report for demo (pass)']);
});

test('so does a finished Task that the report never saw', async () => {
  const project = repository(finishedSpec()).commit(
    'add',
    gatedSpec({ ...BUILT, late: { status: 'done' } }, { status: 'completed' }),
  );
  expect(await project.roundfix('archive', 'demo')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('roundfix reopen'),
  });
  expect((await project.roundfix('reopen', '--spec', 'demo')).code).toBe(0);
  expect(project.read('specs/demo/gate.md')).toContain('- Dependencies added after the QA Report: `late`');
});

test('a pass that may rest on edits to the code is UNVERIFIED, and the edits do not land', async () => {
  const project = gatedProject({
    tasks: BUILT,
    files: { 'app.js': 'bug' },
    scripts: { gate: `${FILES_REPORT}; echo mended > app.js` },
  });
  expect((await implement(project)).stdout).toContain('note: UNVERIFIED: QA edited app.js');
  expect(project.read('app.js')).toBe('bug');
});

test('the formatter gets the new QA files, and its other edits are dropped', async () => {
  const files = {
    '.roundfixrc.yml': 'verification: { format: ./tidy }',
    tidy: '#!/bin/sh\nfor file; do echo tidied >> "$file"; done; touch litter',
    [REPORT]: qaReport('fail'),
  };
  const project = gatedProject({ tasks: BUILT, report: `${qaReport('pass')}\n`, files });
  expect((await implement(project)).code).toBe(0);
  expect(project.git('grep', '-l', '^tidied')).toMatch(/^specs\/demo\/qa\/qa-report-[\d-]+\.md$/);
  expect([project.read(REPORT), project.exists('litter')]).toEqual([qaReport('fail'), false]);
});
