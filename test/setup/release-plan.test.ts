import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { commitsSince, openHistory } from '../../src/git/history.ts';
import { inProcessHistory } from '../../src/git/history-in-process.ts';
import { findRepository } from '../../src/git/repository.ts';
import { classifyCommit } from '../../src/workflows/release/classify.ts';
import { decideRelease } from '../../src/workflows/release/decide.ts';
import { startGitHub } from '../support/github/server.ts';
import { repository } from '../support/scratch.ts';

const evidence = (message, paths = ['src/a.js']) => classifyCommit({ id: 'c', message }, paths);
const decide = (tag, changes, manual) => decideRelease({ base: { tag }, target: {}, changes }, manual);

describe('the decision', () => {
  test.each([
    ['v1.2.3', 'fix: a', 'ready', 'v1.2.4'],
    ['1.2.3', 'perf(db): a', 'ready', '1.2.4'],
    ['v1.2.3', 'Feat: a', 'approval_required', 'v1.3.0'],
    ['v1.2.3', 'refactor(api)!: a', 'approval_required', 'v2.0.0'],
    ['v1.2.3', 'fix: a\r\n\r\nBREAKING-CHANGE: b', 'approval_required', 'v2.0.0'],
    ['v1.2.3', 'fix: a\n\nbreaking change avoided here', 'ready', 'v1.2.4'],
    ['v0.4.1', 'feat: a\n\nBREAKING CHANGE: b', 'approval_required', 'v0.5.0'],
    ['v1.2.3', 'chore: a', 'manual_classification_required', undefined],
    ['v1.2.3', '', 'manual_classification_required', undefined],
  ])('%s then %j is %s', (tag, message, state, proposedVersion) => {
    expect(decide(tag, [evidence(message)])).toMatchObject({ state, proposedVersion });
  });

  test('tests, plans and ordinary workflows need no release, but the release workflow does', () => {
    const paths = ['test/a.js', 'src/a.test.ts', 'x_test.go', 'docs/adr/1.md', '.github/workflows/ci.yml'];
    expect(decide('v1.0.0', [evidence('tidy', paths)]).state).toBe('no_release');
    expect(decide('v1.0.0', [evidence('ci: x', ['.github/workflows/release.yml'])]).state).toMatch(/^manual/);
  });

  test('a person may raise the impact, and never lower it', () => {
    const changes = [evidence('feat: a'), evidence('tidy')];
    expect(decide('v1.0.0', changes, { impact: 'major', reason: 'r' }).proposedVersion).toBe('v2.0.0');
    expect(() => decide('v1.0.0', changes, { impact: 'patch', reason: 'r' })).toThrow(/below what the commits/);
  });

  test('any message is classified', () => {
    const known = (message) => ['none', 'patch', 'minor', 'major'].includes(evidence(message).automaticImpact);
    fc.assert(fc.property(fc.string({ unit: 'binary' }), known), { seed: 1 });
  });
});

function merged() {
  const project = repository({ 'a.js': '0' });
  project.sh('git tag v1.9.0 && git tag -a -m ten v1.10.0 && git tag v3.0.0-rc.1 && git checkout -qb side');
  project.commit('fix: mend a', { 'a.js': '1' }).git('checkout', '-q', 'main');
  project.commit('add a test', { 'test/a.js': '' }).git('merge', '-q', '--no-ff', '-m', 'Merge side', 'side');
  project.sh('git tag v5.0.0 $(git commit-tree -m unrelated HEAD^{tree})');
  return project;
}

test('both readers of history agree with git', async () => {
  const project = merged();
  const [tip, base] = [project.git('rev-parse', 'HEAD'), project.git('rev-parse', 'v1.9.0')];
  const direct = inProcessHistory(project.path('.git'));
  const [tags, ancestry] = [await direct.tags(), await direct.ancestry(tip)];
  expect(commitsSince(ancestry, base, tip).sort()).toEqual(project.git('rev-list', 'v1.9.0..').split('\n').sort());

  // isomorphic-git cannot read borrowed objects.
  project.git('clone', '-q', '--shared', '.', '../borrower');
  project.sh('git -C ../borrower fetch -q --tags');
  await expect(inProcessHistory(project.path('../borrower/.git')).ancestry(tip)).rejects.toThrow();
  const fallback = await openHistory(await findRepository(project.path('../borrower'), project.env));
  expect(await fallback.tags()).toEqual(tags);
  expect(await fallback.ancestry(tip)).toEqual(ancestry);
});

test('plans from the highest reachable tag, in a linked worktree, whatever the config says', async () => {
  const project = merged().commit('test: x', { 'test/b.js': '' }).write({ '../home/.roundfix/config.yml': '[' });
  project.git('worktree', 'add', '-q', '--detach', '../linked');
  const id = (revision) => project.git('rev-parse', `${revision}^{commit}`).slice(0, 12);
  expect(await project.roundfix('release', 'plan', { cwd: '../linked' })).toEqual({
    code: 0,
    stderr: '',
    stdout: `Decision: ready
Base: v1.10.0 (${id('v1.10.0')})
Target: HEAD (${id('HEAD')})
Impact: patch
Breaking: false
Proposed version: v1.10.1
Approval required: no
Next action: check the build, then tag and publish v1.10.1.
Determining commits:
- ${id('side')} fix: mend a [impact=patch, type=fix]
`,
  });

  project.commit('rework a', { 'a.js': '2' });
  const { code, stdout } = await project.roundfix('release', 'plan', '--format', 'json');
  expect(code).toBe(3);
  expect(JSON.parse(stdout)).toMatchObject({
    schemaVersion: 'roundfix.release-plan/0.0.1',
    state: 'manual_classification_required',
    classification: { impact: 'patch', blockingCommits: [project.git('rev-parse', 'HEAD')] },
  });
});

test('refuses a shallow clone, two spellings of a version, and a dirty tree', async () => {
  const project = merged();
  const refusal = (text) => ({ code: 2, stdout: '', stderr: expect.stringContaining(text) });
  project.git('clone', '-q', '--depth=1', `file://${project.dir}`, '../shallow');
  expect(await project.roundfix('release', 'plan', { cwd: '../shallow' })).toEqual(refusal('git fetch --unshallow'));
  project.git('tag', '1.10.0');
  expect(await project.roundfix('release', 'plan')).toEqual(refusal('tagged both'));
  expect(await project.write({ 'a.js': '9' }).roundfix('release', 'plan')).toEqual(refusal('changed: a.js'));
  project.sh('git checkout -q a.js; git config status.showUntrackedFiles no; touch new.js');
  expect(await project.roundfix('release', 'plan')).toEqual(refusal('changed: new.js'));
});

test('--reset-to lists the version tags here and on the remote, and the releases', async () => {
  const project = repository();
  const github = await startGitHub(project);
  github.releases = [{ id: 7, name: 'First', tag_name: 'v1.0.0' }];
  project.sh('git tag -a -m one v1.0.0 && git push -q origin v1.0.0 && git tag nightly');
  const { code, stdout } = await project.roundfix('release', 'plan', '--reset-to', 'v0.1.0');
  const at = project.git('rev-parse', 'HEAD').slice(0, 12);
  expect(code).toBe(3);
  expect(stdout).toContain(
    `tags:\n- v1.0.0 at ${at} (local)\n- v1.0.0 at ${at} (origin)\nGitHub Releases:\n- v1.0.0 "First" (id 7)`,
  );
});
