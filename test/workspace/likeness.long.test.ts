import { statSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { implement, projectWith, waitFor } from '../support/implementing.ts';
import { broken, FIX, repair } from '../support/repairing.ts';
import { hasProgram, until } from '../support/scratch.ts';

const checkedBy = (verification, more = {}) => ({ config: { defaults: { verification } }, ...more });
const CLONE = 'git config uploadpack.allowFilter true; cd ..; mv project origin; git clone -q';

async function expectToLand(project) {
  const { code, stdout, stderr } = await implement(project);
  expect(code, stdout + stderr).toBe(0);
}

describe('the default location', () => {
  test('is in the home folder, private, and under no dot-folder', async () => {
    const project = projectWith({ a: {} }, checkedBy('pwd -P >> "$SCRATCH/places"'));
    await expectToLand(project);
    const [place] = project.notes('places');
    expect(place.slice(project.home.length)).toMatch(/^\/roundfix-workspaces(\/[^./][^/]*)+$/);
    expect(statSync(project.path('../home/roundfix-workspaces')).mode & 0o777).toBe(0o700);
  });

  test('gives up the work that a crash left in the former one, which gc then empties', async () => {
    const agent = `test -f half.txt && { touch a.txt; exit; }; touch half.txt "$SCRATCH/held"; ${waitFor('false')}`;
    const project = projectWith({ a: {} }, { agent });
    const settings = project.read('../home/.roundfix/config.yml');
    const former = JSON.stringify({ ...JSON.parse(settings), worktree: { location: '~/.roundfix/worktrees' } });
    project.write({ '../home/.roundfix/config.yml': former });
    const run = project.start('implement', '--spec', 'demo', '--agent', 'scripted');
    await until(() => project.exists('../held'));
    run.child.kill('SIGKILL');
    await run.done;
    await expectToLand(project.write({ '../home/.roundfix/config.yml': settings }));
    expect(project.git('ls-files', 'half.txt')).toBe('half.txt');
    project.sh('find ~/.roundfix/worktrees -exec touch -h -t 200001010000 {} +');
    expect((await project.roundfix('gc')).code).toBe(0);
    expect(project.sh('find ~/.roundfix -name half.txt')).toBe('');
  });
});

describe('git in a workspace', () => {
  const NAMES = 'git rev-parse main origin/main origin/HEAD @{upstream} && git merge-base HEAD origin/main';

  test('knows the branches by name, and cannot move or push them', async () => {
    const agent = `${NAMES} && touch a.txt; git branch -f main HEAD~1; ! git push origin HEAD:evil`;
    const project = projectWith({ a: {} }, checkedBy(NAMES, { agent })).commit('second');
    project.sh(`${CLONE} origin project; cd project; git switch -qc work --track origin/main`);
    const main = project.git('rev-parse', 'main');
    await expectToLand(project);
    expect(project.git('rev-parse', 'main')).toBe(main);
    expect(project.git('-C', '../origin', 'branch', '--list', 'evil')).toBe('');
  });

  const SUBMODULES = `git config --global protocol.file.allow always
    for name in inner lib; do git init -q ../$name; echo $name > ../$name/v; done
    (cd ../inner; git add v; git commit -qm v)
    (cd ../lib; git submodule -q add ../inner inner; git add v; git commit -qm v; git tag v1)
    git submodule -q add ../lib lib; git submodule -q update --init --recursive; git commit -qm lib`;
  const USES_THEM = [
    'git submodule update --init --recursive',
    'test "$(git submodule status --recursive | grep -c "^ ")" = 2',
    'git submodule foreach --recursive git diff --exit-code',
    'git -C lib describe --tags | grep -x v1',
    'grep -x inner lib/inner/v',
  ].join(' && ');

  test('runs submodule commands, with the remotes out of reach', async () => {
    const project = projectWith({ a: {} }, checkedBy(USES_THEM, { agent: `${USES_THEM} && touch a.txt` }));
    project.sh(`${SUBMODULES}; rm -rf ../lib ../inner`);
    await expectToLand(project);
  });

  test('runs them in a repair too', async () => {
    const project = broken();
    project.sh(`${SUBMODULES}; rm -rf ../lib ../inner`);
    const result = await repair(project, '--agent', 'scripted', '--cmd', `${USES_THEM} && sh test/check.sh`);
    expect(result, result.stderr).toMatchObject({ code: 0, label: 'VERIFIED' });
  });

  test.skipIf(!hasProgram('git-crypt'))('has the key of git-crypt, and what lands stays encrypted', async () => {
    const agent = 'echo more >> vault.txt; git status -s | grep -q vault && touch a.txt';
    const project = projectWith({ a: {} }, checkedBy('grep -q plain vault.txt', { agent }));
    project.sh('git-crypt init');
    project.commit('vault', {
      '.gitattributes': 'vault.txt filter=git-crypt diff=git-crypt\n',
      'vault.txt': 'plain\n',
    });
    await expectToLand(project);
    expect(project.read('vault.txt')).toBe('plain\nmore\n');
    expect(project.git('cat-file', '-p', 'HEAD:vault.txt')).toMatch(/^.GITCRYPT/);
  });

  test('gets the old blobs of a partial clone', async () => {
    const project = projectWith({ a: {} }, { agent: 'git show HEAD~1:old.txt > a.txt || rm a.txt' });
    project.commit('old', { 'old.txt': 'gone\n' }).commit('new', { 'old.txt': null });
    project.sh(`${CLONE} --filter=blob:none "file://$PWD/origin" project`);
    await expectToLand(project);
    expect(project.read('a.txt')).toBe('gone\n');
  });

  test('bisects a partial clone', async () => {
    const project = broken();
    project.sh(`${FIX}; git commit -qam right`);
    project.commit('wrong', { 'add.js': 'module.exports = (a, b) => a * b;\n' }).commit('later', { 'b.txt': 'b\n' });
    project.sh(`${CLONE} --filter=blob:none "file://$PWD/origin" project`);
    const result = await repair(project, '--bisect');
    expect(result, result.stderr).toMatchObject({ label: 'VERIFIED', reverts: { subject: 'wrong' } });
  });
});
