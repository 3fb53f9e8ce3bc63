import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { authorization, gatedSpec, PRD } from '../support/qa-files.ts';
import { CORPUS, repository, Scratch } from '../support/scratch.ts';
import { specFiles } from '../support/spec-files.ts';

const codes = ({ stdout }) => stdout.match(/^\[\w+\] [A-Z-]+/gm);

test('gaps pass, unless --strict', async () => {
  const project = repository(specFiles({ a: { verify: 'npm test' } }));
  const lenient = await project.roundfix('spec', 'check');
  const strict = await project.roundfix('spec', 'check', '--strict');
  expect([lenient.code, codes(lenient)]).toEqual([0, ['[gap] SC-VERIFY-WORK-INDEPENDENT']]);
  expect([strict.code, codes(strict)]).toEqual([1, ['[error] SC-VERIFY-WORK-INDEPENDENT']]);
});

test('each stage checks only what is written by then', async () => {
  const project = repository({
    ...specFiles({ a: { needs: ['a'] } }),
    'specs/demo/_prd.md': '## Core Features\n\n1. One\n1. Two\n',
    'specs/demo/_techspec.md':
      '## Design\n\n### Coverage Map\n\n- Core Feature 1: a.js\n\n## Risks\n\nCore Feature 2\n',
  });
  const at = (stage) => project.roundfix('spec', 'check', 'demo', '--stage', stage);
  expect(await at('prd')).toMatchObject({
    code: 0,
    stdout: 'Spec demo\nNo findings.\nVerification: not run (use --run-verification).\n',
  });
  expect(codes(await at('techspec'))).toEqual(['[error] SC-COVERAGE-UNMAPPED']);
  expect(codes(await at('tasks'))).toEqual(['[error] SC-GRAPH-INVALID', '[error] SC-COVERAGE-UNMAPPED']);
  expect((await at('later')).code).toBe(2);
});

test('the gate, the declarations, the reference index and the record are checked too', async () => {
  const project = repository({
    ...gatedSpec({ a: {} }, { status: 'completed' }),
    ...authorization({ precondition_repairs: ['nobody'] }),
    'specs/demo/_prd.md': PRD.replace(/ {2}reason.*\n/, ''),
    'specs/demo/references/_index.md': '| source | path |\n|---|---|\n| one | `here.md` |\n| two | [two](gone.md) |\n',
    'specs/demo/references/here.md': '',
  });
  expect(codes(await project.roundfix('spec', 'check'))).toEqual([
    '[error] SC-QA-STALE',
    '[error] SC-DOCUMENT-INVALID',
    '[error] SC-REF-UNRESOLVED',
    '[error] SC-AUTHORIZATION-INVALID',
  ]);
});

test('a chain of 5,000 Tasks is checked, and only its one unordered pair is named', async () => {
  const shares = { context: ['creates: shared.js'] };
  const chain = Array.from({ length: 5000 }, (_, n) => [`t${n}`, { ...shares, needs: n > 0 ? [`t${n - 1}`] : [] }]);
  const project = new Scratch().write(specFiles({ ...Object.fromEntries(chain), stray: shares }));
  const checked = await project.roundfix('spec', 'check');
  expect(codes(checked)).toEqual(['[gap] SC-TASK-COLLISION']);
  expect(checked.stdout).toContain('t4999 and stray both change shared.js');
});

test.skipIf(!existsSync(CORPUS))('spec show gives the expected reading of Specs that other people wrote', async () => {
  const anywhere = new Scratch();
  for (const [slug, { tasks }] of Object.entries(
    JSON.parse(readFileSync(join(CORPUS, 'specs/expected.json'), 'utf8')),
  )) {
    const { stdout } = await anywhere.roundfix('spec', 'show', join(CORPUS, 'specs', slug), '--json');
    expect(JSON.parse(stdout).tasks, slug).toEqual(tasks);
  }
});
