import { expect, test } from 'vitest';
import { startGitHub } from '../support/github/server.ts';
import { implement, projectWith } from '../support/implementing.ts';

const audit = async (project) => {
  const { code, stdout } = await project.roundfix('spec', 'audit', 'demo', '--json');
  const { survivors, undelivered } = JSON.parse(stdout);
  return { code, survivors, undelivered, kinds: survivors.map(({ kind, type }) => `${kind} ${type}`) };
};

test('follows a Spec from its branch, through a squash merge, to nothing left', async () => {
  const project = projectWith({ a: {} });
  await implement(project);
  await project.roundfix('archive', 'demo');
  project.commit('archive').git('branch', 'backup');
  expect(await audit(project)).toMatchObject({
    code: 1,
    kinds: ['pending branch', 'pending branch'],
    undelivered: [
      { artifact: 'Task a', heldBy: ['backup', 'feat/demo'] },
      { artifact: 'the archive specs/_archived/demo', heldBy: ['backup', 'feat/demo'] },
    ],
  });

  project.sh(
    'git switch -q main; git merge -q --squash feat/demo; git commit -qm squash; git worktree add -q "../side tree" backup',
  );
  project.git('config', 'status.showUntrackedFiles', 'no');
  project.commit('a later edit', { 'a.txt': 'changed since\n', '../side tree/unsaved': 'x' });
  expect((await audit(project)).kinds).toEqual(['preserved worktree', 'preserved branch', 'residue branch']);

  const { survivors, kinds, undelivered } = await audit(project.write({ '../side tree/unsaved': null }));
  expect({ kinds, undelivered }).toEqual({
    kinds: ['residue worktree', 'residue branch', 'residue branch'],
    undelivered: [],
  });
  for (const { reclaim } of survivors.slice(1)) project.sh(reclaim);
  expect(await project.roundfix('spec', 'audit', 'demo')).toEqual({
    code: 0,
    stdout: 'Spec audit demo\nNo residue or undelivered work.\n',
    stderr: '',
  });
  expect((await project.roundfix('spec', 'audit', 'nothing')).code).toBe(2);
});

test('work that is only on the local default branch is not delivered, and an unknown pull request is said to be unknown', async () => {
  const project = projectWith({ a: {} });
  project.sh('git init -q --bare ../remote; git remote add origin ../remote; git push -q origin main');
  await implement(project);
  project.sh('git push -q origin feat/demo; git switch -q main; git merge -q feat/demo');
  const { survivors, undelivered } = await audit(project);
  expect(undelivered).toEqual([{ artifact: 'Task a', heldBy: ['feat/demo', 'origin/feat/demo', 'main'] }]);
  expect(survivors[1]).toMatchObject({ kind: 'pending', evidence: expect.stringContaining('pull request is unknown') });
});

test('a branch with an open pull request is told from one without', async () => {
  const project = projectWith({ a: {} });
  await implement(project);
  const github = await startGitHub(project);
  project.sh('git push -q origin feat/demo; git fetch -q origin');
  expect((await audit(project)).kinds).toEqual(['pending branch', 'pending branch']);
  github.openPullRequest({ head: 'feat/demo' });
  expect((await audit(project)).kinds).toEqual(['pull-request branch', 'pull-request branch']);
});
