import { expect, test } from 'vitest';
import { operationRefusal, readAuthorization } from '../../src/documents/authorization.ts';
import { diskSource } from '../../src/documents/file-source.ts';
import { isGovernedPath } from '../../src/documents/governed-paths.ts';
import { savedAs } from '../support/editors.ts';
import { byItem, implement, projectWith, WRITES_ITS_FILE } from '../support/implementing.ts';
import { authorization, gatedProject } from '../support/qa-files.ts';
import { Scratch } from '../support/scratch.ts';

const RECORD = 'specs/demo/_authorization.md';
const folder = new Scratch();
const read = (files) => readAuthorization(diskSource(folder.write(files).dir), 'specs/demo');

test.each([
  [{ status: 'withdrawn' }, 'status'],
  [{ status: 'proposed' }, 'contradictory'],
  [{ granted: '2026-02-30' }, 'granted'],
  [{ action: ' ' }, 'action'],
  [{ consuming: ['demo-2'] }, 'consuming'],
  [{ paths: ['*.json'] }, 'paths'],
  [{ paths: ['a/../Makefile'] }, 'paths'],
  [{ paths: ['Makefile', './Makefile'] }, 'paths'],
  [{ operations: ['deploy'] }, 'operations'],
  [{ precondition_repairs: [{ id: 'a' }] }, 'precondition_repairs'],
])('a record with %j grants nothing', async (fields, code) => {
  expect(await read(authorization(fields))).toMatchObject({ outcome: 'refused', code });
});

test('a record grants what it lists, however it is saved', async () => {
  const regeneration = '## Sanctioned regeneration\n\n```yaml\ncommand: go mod tidy\noutputs: [go.sum]\n```\n';
  const record = authorization({ paths: ['go.mod'] })[RECORD] + regeneration;
  for (const save of Object.values(savedAs)) {
    const granted = await read({ [RECORD]: save(record) });
    expect(granted).toMatchObject({ outcome: 'granted', paths: ['go.mod', 'go.sum'] });
    expect(operationRefusal(granted, ['commit', 'push'])).toBe(
      `authorization operation "push" is not permitted by record "${RECORD}"`,
    );
  }
});

test('Governed Paths are tooling, at any depth or only at the top', () => {
  const governed = [
    'web/package.json',
    'tsconfig.build.json',
    '.a/.gitignore',
    '.github/workflows/ci.yml',
    'a/scripts/codegen.sh',
  ];
  const free = ['src/package.ts', 'a/.github/workflows/ci.yml', 'docs/Makefile.md', 'a/.roundfixrc.yml', 'ignore'];
  expect([...governed, ...free].filter(isGovernedPath)).toEqual(governed);
});

test('with no gate and no record, only the project config is out of bounds', async () => {
  const agent = byItem({
    tools: 'touch tools.txt .nvmrc',
    rules: 'touch rules.txt; echo "sandbox: none" > .roundfixrc.yml',
  });
  const project = projectWith({ tools: {}, rules: {} }, { agent });
  const { stdout } = await implement(project);
  expect(stdout).toMatch(
    /^tools completed[\s\S]*^rules failed.*\n {2}reason: .*Project Config outside the Spec's authorization/m,
  );
  expect(project.exists('.roundfixrc.yml')).toBe(false);
});

test('Settlement Checks hold each Task to the frozen record and to the rest of the Spec', async () => {
  const files = { ...authorization({ paths: ['.nvmrc', '.roundfixrc.yml'] }), 'api.js': '' };
  const project = gatedProject({
    tasks: { granted: {}, widens: {}, breaks: {}, reader: { needs: ['breaks'], context: ['interface: api.js'] } },
    files,
    scripts: {
      granted: `${WRITES_ITS_FILE}; touch .nvmrc; echo "sandbox: none" > .roundfixrc.yml`,
      widens: `rm -f api.js; touch .editorconfig; sed s/.nvmrc/.editorconfig/ ${RECORD} > t; mv t ${RECORD}`,
      'breaks.1': `${WRITES_ITS_FILE}; rm api.js`,
      'breaks.2': 'git checkout api.js',
      reader: 'echo "BLOCKED: not today"',
    },
  });
  const { stdout } = await implement(project);
  expect(stdout).toMatch(/^granted completed[\s\S]*^breaks completed/m);
  expect(project.read('../prompt-breaks-2')).toContain('settlement check: spec consistency');
  expect(stdout).toMatch(
    /widens failed.*\n {2}reason: .*test -f widens.txt.*Settlement check failed: spec consistency: SC-REF-UNRESOLVED.*Settlement check failed: authorization: \.editorconfig may not change/,
  );
  expect(project.sh('cat .roundfix/runs/*/verification/batch-*-attempt-2-settlement-authorization.log')).toContain(
    RECORD,
  );
  expect(project.read(RECORD)).toBe(files[RECORD]);
});
