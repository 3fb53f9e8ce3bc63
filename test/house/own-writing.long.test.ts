import { join } from 'node:path';
import { expect, test } from 'vitest';
import { branchWith, READS_THE_SUM } from '../review/reviewing.ts';
import { implement, projectWith } from '../support/implementing.ts';
import { PACKAGE, repository } from '../support/scratch.ts';
import { DOC, featureDoc, featureWith, green, PLAN, planOf, red, tdd } from '../tdd/building.ts';

const tool = (name) => join(PACKAGE, 'node_modules/.bin', name);
const linters = (paths) => `${tool('prettier')} --check ${paths} && ${tool('markdownlint-cli2')} '${paths}/**/*.md'`;
const SAYS =
  "echo 'Public types: Sum<T>, *which* adds as https://example.com/sums says, and __never__ overflows at all'";

function featureJudgedBy(check) {
  const plan = planOf({ title: 'Sums', acs: ['AC-01'], skills: ['tdd'] });
  const files = { [DOC]: featureDoc('add two numbers, however large either of them may be'), '.plan': plan };
  const script = { '1.red': red('add'), '1.green': `${green('add')}; ${SAYS}` };
  const repo = featureWith(files, script, { defaults: { verification: `sh run-tests.sh && ${check}` } });
  repo.sh(`${tool('prettier')} --parser markdown .plan > ${PLAN}; echo '\n# Plan' >> ${PLAN}`);
  return repo.commit('Plan');
}

test('a round is recorded in documents that Prettier and markdownlint accept', async () => {
  const repo = featureJudgedBy(linters('docs'));
  expect((await tdd(repo)).code).toBe(0);
  expect(repo.read('docs/STATE.md')).toContain('`Sum<T>,`');
  expect(repo.read(DOC)).toMatch(/\[x\] AC-01.*\(tests:\s+`test\/add.test.sh`\)/s);
});

test('a check that refuses our prose gets the tick alone, and stays green', async () => {
  const check = "! grep -rq -e 'tests:' -e Delivered docs";
  const repo = featureJudgedBy(check);
  const { code, stderr } = await tdd(repo);
  expect([code, repo.exists('docs/STATE.md')]).toEqual([0, false]);
  expect(stderr).toContain('round 1 is left out of docs/STATE.md');
  expect(repo.sh(`${check} && cat ${DOC}`)).toContain('[x] AC-01');
});

test("an agent's Result is judged, even where it is all that the Task changes", async () => {
  const project = projectWith(
    { a: { verify: 'true', frontmatter: 'expect: no-change\n' } },
    {
      config: { defaults: { verification: '! grep -r colour specs' } },
      agent: `printf '\\n## Result\\n\\nThe %s is right.\\n' $([ $ROUNDFIX_ATTEMPT = 1 ] && echo colour || echo hue) >> specs/demo/a.md`,
    },
  );
  expect((await implement(project)).code).toBe(0);
  expect(project.notes('turns')).toEqual(['a 1', 'a 2']);
  expect(project.read('specs/demo/a.md')).toContain('The hue is right.');
});

test("a new Spec passes the project's linters", async () => {
  const repo = repository();
  expect((await repo.roundfix('spec', 'new', 'search')).code).toBe(0);
  expect(repo.sh(linters('.'))).toContain('0 error(s)');
});

test("the skills and the baseline pass the project's linters", async () => {
  const scripts = { test: 'node --test', lint: 'eslint .' };
  const repo = repository({ 'package.json': `${JSON.stringify({ scripts }, null, 2)}\n` });
  expect((await repo.roundfix('skills', 'install')).code).toBe(0);
  expect((await repo.roundfix('baseline', '--yes')).code).toBe(0);
  expect(repo.sh(`${linters('.')} '.agents/**/*.md'`)).toContain('0 error(s)');
});

test("the state folder turns none of the project's linters red", async () => {
  const files = { '.roundfixrc.yml': null, 'biome.json': '{ "formatter": { "indentStyle": "tab" } }\n' };
  const repo = branchWith(
    { picky: `echo "- [low] sum.txt:1 *  odd <b> ${'long '.repeat(30)}"; ${READS_THE_SUM}` },
    files,
  );
  await repo.roundfix('review', '--reviewers', 'picky');
  await repo.roundfix('runs', 'show', repo.sh('ls .roundfix/runs'), '--html');
  expect(repo.sh('find .roundfix -type f')).toMatch(/(?=.*\.md$)(?=.*\.json$)(?=.*\.html$)/ms);
  expect(repo.sh(`${linters('.')} && ${tool('biome')} ci .`)).toContain('Linting: 3 file(s)');
  expect(repo.git('status', '--porcelain')).toBe('');
});

test("doctor finds this repository's own check, and verify reads a config that is a link", async () => {
  const repo = repository({ 'config/roundfix.yml': 'defaults:\n  verification: test ! -e broken\n' });
  repo.sh('ln -s config/roundfix.yml .roundfixrc.yml');
  repo.commit('Link the config').commit('Break it', { broken: '' });
  expect(await repo.roundfix('verify', '--diff', 'HEAD^')).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('test ! -e broken'),
  });
  repo.sh(
    `rm .roundfixrc.yml; mkdir -p .roundfix; cp -P ${PACKAGE}/.roundfixrc.yml .; cp ${PACKAGE}/.roundfix/config.yml .roundfix`,
  );
  expect((await repo.roundfix('doctor')).stdout).toContain('npm run lint && npm run typecheck && npm test');
});
