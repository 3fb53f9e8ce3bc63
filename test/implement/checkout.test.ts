import { describe, expect, test } from 'vitest';
import { withRoundfixOnPath } from '../setup/terminal.ts';
import {
  byItem,
  implement,
  landedSubjects,
  leftoverRefs,
  projectWith,
  WRITES_ITS_FILE,
} from '../support/implementing.ts';
import { repository, Scratch } from '../support/scratch.ts';
import { specFiles, taskFile } from '../support/spec-files.ts';

const inCheckout = (script) => `${WRITES_ITS_FILE}; cd "$SCRATCH/project"; ${script}`;
const commandIn = (stdout) => /; integrate with (.*)/.exec(stdout)[1];

describe("the user's checkout is theirs", () => {
  test('an untracked Spec is committed alone, and other edits stay as they were', async () => {
    const project = repository({ 'edited.txt': 'old', 'staged.txt': 'old' }).agent(WRITES_ITS_FILE);
    project
      .write({ ...specFiles({ a: {} }), 'edited.txt': 'new', 'staged.txt': 'new', 'loose.txt': '' })
      .git('add', 'staged.txt');
    const { code, stderr } = await implement(project);

    expect(code, stderr).toBe(0);
    expect(stderr).toContain('will not see your uncommitted changes to edited.txt, staged.txt, loose.txt\n');
    expect(landedSubjects(project)).toEqual(['docs: add spec demo', 'feat: build a']);
    expect(project.git('show', '--name-only', '--format=', 'HEAD^')).toBe('specs/demo/_tasks.md\nspecs/demo/a.md');
    expect(project.git('status', '--short')).toBe(' M edited.txt\nM  staged.txt\n?? loose.txt');
  });

  test('an uncommitted edit to a Task is what runs, on the current branch', async () => {
    const project = projectWith({ a: { verify: 'false' } }).write({ 'specs/demo/a.md': taskFile('a') });
    project.git('switch', '-qc', 'topic');
    expect((await implement(project)).code).toBe(0);
    expect(landedSubjects(project, 'main..topic')).toEqual(['docs: update spec demo', 'feat: build a']);
  });

  test('a linked worktree shares the state of the main checkout', async () => {
    const project = projectWith({ a: {} });
    project.git('worktree', 'add', '-qb', 'side', '../side');
    expect((await implement(project, { cwd: '../side' })).code).toBe(0);
    expect([project.exists('../side/a.txt'), project.exists('a.txt')]).toEqual([true, false]);
    expect([project.exists('../side/.roundfix'), project.exists('.roundfix/runs')]).toEqual([false, true]);
  });

  test('--branch leaves the checkout alone, and --task brings what it needs', async () => {
    const project = repository()
      .write(specFiles({ a: {}, b: { needs: ['a'] }, c: {} }))
      .agent(WRITES_ITS_FILE);
    const first = await implement(project, '--branch', 'work', '--task', 'b');
    expect(first.stdout, first.stderr).toContain('a completed — Build a\nb completed — Build b\nClean: all 2 Task(s)');
    expect((await implement(project, '--branch', 'work')).code).toBe(0);

    expect(landedSubjects(project, 'main..work')).toEqual([
      'docs: add spec demo',
      'feat: build a',
      'feat: build b',
      'feat: build c',
    ]);
    expect(project.git('status', '--short', '--branch')).toBe('## main\n?? specs/');
    expect(project.read('specs/demo/a.md')).toContain('status: pending');
  });

  test('an ignored file in the way is kept, and the next Run finishes without an agent', async () => {
    const project = projectWith({ a: {} }, { agent: inCheckout('echo mine > a.txt; echo a.txt > .gitignore') });
    const { code, stdout } = await implement(project);
    expect(code).toBe(1);
    expect(stdout).toMatch(
      /IntegrationPending: 1 completed, 0 failed, 0 skipped, 0 pending; integrate with git merge --ff-only roundfix\/run-run_\w+\n/,
    );
    expect([project.read('a.txt'), landedSubjects(project)]).toEqual(['mine\n', []]);

    expect((await implement(project.write({ 'a.txt': null }))).stdout).toContain('Clean: all 1 Task(s)');
    expect([project.notes('turns'), landedSubjects(project), leftoverRefs(project)]).toEqual([
      ['a 1'],
      ['feat: build a'],
      '',
    ]);
  });

  test('a commit of theirs in the way is kept, and the reported command finishes the job', async () => {
    const project = projectWith(
      { a: {} },
      { agent: inCheckout('touch mine.txt; git add mine.txt; git commit -qm mine') },
    );
    const { stdout } = await implement(project);
    expect(landedSubjects(project)).toEqual(['mine']);

    withRoundfixOnPath(project).sh(commandIn(stdout));
    expect([project.exists('a.txt'), project.exists('mine.txt')]).toEqual([true, true]);
    expect((await implement(project)).stdout).toContain('already completed');
    expect(leftoverRefs(project)).toBe('');
  });

  test('or the next Run judges the same work on top of that commit', async () => {
    const project = projectWith(
      { a: {}, b: { needs: ['a'] } },
      { agent: byItem({ b: inCheckout('git commit -q --allow-empty -m mine') }) },
    );
    await implement(project);
    expect((await implement(project)).code).toBe(0);
    expect(landedSubjects(project)).toEqual(['mine', 'feat: build a', 'feat: build b']);
    expect([project.notes('turns'), leftoverRefs(project)]).toEqual([['a 1', 'b 1'], '']);
  });

  test("an agent's stash and config stay in its workspace", async () => {
    const project = projectWith(
      { a: {} },
      { files: { 'x.txt': 'old' }, agent: `git stash clear; git config user.name Agent; ${WRITES_ITS_FILE}` },
    );
    project.write({ 'x.txt': 'new' }).git('stash');
    expect((await implement(project)).code).toBe(0);
    expect(project.git('stash', 'list')).toContain('stash@{0}');
    expect(project.git('log', '-1', '--format=%an')).toBe('Test');
  });

  test('a first Task creates the project in an empty repository, whose check binds the next', async () => {
    const project = new Scratch().write(specFiles({ a: {}, b: { needs: ['a'] } }));
    project.git('init', '-q');
    project.agent(
      byItem({ a: `printf 'test:\\n\\ttest -f a.txt\\n' > Makefile; touch a.txt`, b: 'touch b.txt; rm -f a.txt' }),
    );
    const { stdout, stderr } = await implement(project);

    expect(stdout, stderr).toMatch(/^a completed — Build a\nb failed — Build b\n {2}reason: .*make test/);
    expect(landedSubjects(project, 'feat/demo')).toEqual(['docs: add spec demo', 'feat: build a']);
  });

  test('implement.auto_push pushes a Clean Run to the remote that its branch follows', async () => {
    const project = projectWith({ a: {} }, { config: { implement: { auto_push: true } } });
    project.sh(`git init -q --bare ../remote.git; git remote add origin ../theirs.git; git remote add fork ../remote.git
      git switch -qc feat/demo; git push -qu fork feat/demo`);
    expect((await implement(project)).stdout).toMatch(/\npushed fork\/feat\/demo\n$/);
    expect(project.git('-C', '../remote.git', 'rev-parse', 'feat/demo')).toBe(project.git('rev-parse', 'HEAD'));
  });
});
