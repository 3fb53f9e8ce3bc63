import { expect, test } from 'vitest';
import { implement, landedSubjects, leftoverRefs } from '../support/implementing.ts';
import { FILES_REPORT, gatedProject, qaReport } from '../support/qa-files.ts';

test('a failed gate lands its report and nothing else, and no old report or authored command can save it', async () => {
  const project = gatedProject({
    tasks: { build: { status: 'completed' } },
    gate: { verify: 'grep -r "verdict: pass" specs/demo/qa' },
    report: qaReport('fail', ['fail']),
    files: { 'specs/demo/qa/qa-report-2099-01-01.md': qaReport('pass') },
    scripts: {
      gate: 'cp "$SCRATCH/report" specs/demo/qa/qa-report-2026-01-02.md; echo x > mended.js; echo "{}" > .roundfixrc.yml',
    },
  });
  const { code, stdout, stderr } = await implement(project);
  expect(code).toBe(1);
  expect(stdout).toContain(
    'gate failed — Run QA\n  reason: newest QA Report verdict is "fail"; expected "pass"\nqa fail — specs/demo/qa/qa-report-2099-01-01-01.md\nUnresolved:',
  );
  expect(stderr).toMatch(/\.roundfixrc\.yml, mended\.js .* left out/);
  expect(project.notes('turns')).toEqual(['gate 1']);
  expect(landedSubjects(project)).toEqual(['docs: qa report for demo (fail)']);
  expect(project.git('diff', '--name-only', 'main')).toBe(
    'specs/demo/gate.md\nspecs/demo/qa/qa-report-2099-01-01-01.md',
  );
  expect(project.read('specs/demo/gate.md')).toContain('status: failed');
  expect(project.git('status', '--porcelain') + leftoverRefs(project)).toBe('');

  project.write({ '../report': qaReport('pass') }).agent(FILES_REPORT);
  expect((await implement(project)).stdout).toContain('qa pass — specs/demo/qa/qa-report-2099-01-01-02.md\nClean');
});

test('binaries and nested repositories are refused as evidence, and a screenshot is kept', async () => {
  const litter = [
    FILES_REPORT,
    'mkdir -p specs/demo/qa/evidence; cd specs/demo/qa/evidence',
    String.raw`printf '\177ELF\0\0' > tool; printf '\211PNG\r\n\032\n\0\0' > screen.png`,
    'git init -q scratch; git -C scratch commit -q --allow-empty -m x',
  ];
  const project = gatedProject({
    tasks: { build: { status: 'completed' } },
    scripts: {
      gate: `if [ $ROUNDFIX_ATTEMPT = 1 ]; then ${litter.join('; ')}; else cd specs/demo/qa/evidence; rm -rf tool scratch; fi`,
    },
  });
  expect((await implement(project)).code).toBe(0);
  expect(project.read('../prompt-gate-2')).toMatch(/scratch is a nested git repository, .*tool is a binary/);
  expect(project.git('ls-files', 'specs/demo/qa/evidence')).toBe('specs/demo/qa/evidence/screen.png');
});
