import { describe, expect, test } from 'vitest';
import { implement, projectWith, WRITES_ITS_FILE, waitFor } from '../support/implementing.ts';
import { until } from '../support/scratch.ts';
import { specFiles, taskFile } from '../support/spec-files.ts';

const everything = (project) =>
  project.sh('git status --short --branch --ignored; git for-each-ref; ls -A ../home/.roundfix');

describe('implement refuses before anything is created', () => {
  const runsCode = '---js\n{ type: require("fs").writeFileSync("ran", "") }\n---\n';
  test.each([
    ['a cycle', specFiles({ a: { needs: ['b'] }, b: { needs: ['a'] } }), [], /_tasks.md.*cycle/],
    ['an unknown need', specFiles({ a: { needs: ['ghost'] } }), [], /_tasks.md:\d+.*ghost/],
    ['bad YAML', { 'specs/demo/a.md': '---\ntype: [\n---\n' }, [], /a.md:\d+/],
    ['frontmatter that is code', { 'specs/demo/a.md': runsCode }, [], /a.md:1.*js/],
    [
      'a path outside the repository',
      { 'specs/demo/a.md': taskFile('a', { context: ['interface: ../../etc'] }) },
      [],
      /a.md:\d+.*outside/,
    ],
    ['an unknown Task', {}, ['--task', 'z'], /no Task "z"/],
    ['a bad branch name', {}, ['--branch', 'a..b'], /not a valid branch name/],
    ['an unknown agent', { '../home/.roundfix/config.yml': '' }, [], /unknown agent "scripted"/],
    [
      'no git identity',
      { '../home/.gitconfig': '[user]\nuseConfigOnly = true\n' },
      [],
      /git config --global user.name/,
    ],
    ['a project that was never committed', { Makefile: 'test:\n' }, [], /not committed \(Makefile\)/],
    ['a merge in progress', { '.git/MERGE_HEAD': '' }, [], /git merge --continue/],
    ['a Run inside a Run', {}, [{ env: { ROUNDFIX_RUN_ID: 'run_1' } }], /may not start agents/],
  ])('%s', async (_name, files, args, message) => {
    const project = projectWith({ a: {} }).write(files);
    const before = everything(project);
    const { code, stdout, stderr } = await implement(project, ...args);
    expect([code, stdout]).toEqual([2, '']);
    expect(stderr).toMatch(message);
    expect(stderr).toMatch(/\n(Next action|Usage):\n {2}\S/);
    expect(everything(project)).toBe(before);
  });

  test('no agent at all', async () => {
    const project = projectWith({ a: {} }).write({ '../home/.roundfix/config.yml': '' });
    const { code, stderr } = await project.roundfix('implement', '--spec', 'demo');
    expect([code, project.exists('.roundfix')]).toEqual([2, false]);
    expect(stderr).toContain('no coding agent is installed');
  });

  test('a red repository, unless --allow-red', async () => {
    const project = projectWith({ a: {} }, { config: { defaults: { verification: 'test -f never' } } });
    const { code, stderr } = await implement(project);
    expect([code, project.git('branch'), project.notes('turns')]).toEqual([2, '* main', []]);
    expect(stderr).toMatch(/not green on entry[\s\S]*roundfix repair.*--allow-red/);
    expect((await implement(project, '--allow-red')).code).toBe(0);
  });

  test('a second Run on the same Spec or the same branch', async () => {
    const agent = `${waitFor('test -f "$SCRATCH/go"')}; ${WRITES_ITS_FILE}`;
    const project = projectWith({ a: {} }, { agent, files: specFiles({ z: {} }, { slug: 'other' }) });
    const first = implement(project);
    await until(() => project.notes('turns').length > 0);
    const rivals = [
      await implement(project, '--branch', 'elsewhere'),
      await project.roundfix('implement', '--spec', 'other'),
    ];
    project.write({ '../go': '' });

    expect(rivals.map(({ code }) => code)).toEqual([2, 2]);
    expect(rivals[0].stderr).toMatch(/another Run is active on spec:demo: run_/);
    expect(rivals[1].stderr).toMatch(/another Run is active on branch feat\/demo/);
    expect((await first).code).toBe(0);
  });
});

test('--dry-run prints the order, agents and checks, longest chain first, and changes nothing', async () => {
  const project = projectWith(
    { lone: {}, root: {}, leaf: { needs: ['root'] } },
    { files: { Makefile: 'test:\n\ttrue\n' } },
  );
  const before = everything(project);
  expect((await implement(project, '--dry-run')).stdout).toMatchInlineSnapshot(`
    "Spec demo: 3 Task(s) to do, 0 completed, 2 at a time
    Branch: feat/demo (to be created)
    Repository check: make test
    1. root — Build root
       agent: scripted
       check: test -f root.txt
    2. lone — Build lone
       agent: scripted
       check: test -f lone.txt
    3. leaf — Build leaf
       needs: root
       agent: scripted
       check: test -f leaf.txt
    Dry run: nothing was changed.
    "
  `);
  expect(everything(project)).toBe(before);
});
