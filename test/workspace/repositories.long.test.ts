import { describe, expect, test } from 'vitest';
import { implement, projectWith } from '../support/implementing.ts';
import { hasProgram, repository } from '../support/scratch.ts';
import { changesIn, inside, leased } from '../support/workspaces.ts';

describe('a workspace of a repository', () => {
  test.each([
    [
      'that is shallow',
      'git commit -q --allow-empty -m x; git clone -q --depth 1 "file://$PWD" ../s; rm -rf .git; mv ../s/.git .',
    ],
    ['that is sparse', 'git sparse-checkout set --sparse-index other'],
    ['with a split index and ignoreStat', 'git config core.splitIndex true; git config core.ignoreStat true'],
    ['with autocrlf', 'git config core.autocrlf true'],
    ['with SHA-256', 'rm -rf .git; git init -q --object-format=sha256; git add -A; git commit -qm x'],
  ])('%s is whole, clean, and can commit', async (_, arrange) => {
    const project = repository({ 'dir/a.txt': 'one\ntwo\n', b: 'b\n' });
    project.sh(arrange);
    const workspace = await leased(project);
    expect(inside(workspace, 'git status --porcelain; git log >/dev/null; grep -c . dir/a.txt')).toBe('2');
    expect(await changesIn(project, workspace)).toEqual([]);
    inside(workspace, 'echo three >> dir/a.txt; git commit -qam more');
    expect(await changesIn(project, workspace)).toEqual(['100644 dir/a.txt']);
  });

  test('with a submodule has its files at the recorded commit', async () => {
    const project = repository();
    project.sh(`git init -q ../lib; (cd ../lib; echo 0 > v; git add v; git commit -qm v)
      git -c protocol.file.allow=always submodule -q add ../lib lib; git commit -qm lib; echo dirty > lib/v`);
    const workspace = await leased(project);
    expect(inside(workspace, 'cat lib/v; git status --porcelain; echo 1 > lib/v; touch lib/marker')).toBe('0');
    expect(await changesIn(project, workspace)).toEqual([]);
    await workspace.checkout({ base: project.git('rev-parse', 'HEAD') });
    expect(inside(workspace, 'cat lib/*; ls lib')).toBe('0\nv');
    expect(project.read('lib/v')).toBe('dirty\n');
  });

  test.skipIf(!hasProgram('git-lfs'))('with LFS has the content, and snapshots the pointer', async () => {
    const project = repository();
    project.sh('git lfs install --local; git lfs track "*.bin"; echo big > a.bin; git add -A; git commit -qm lfs');
    const workspace = await leased(project);
    expect(inside(workspace, 'cat a.bin; git status --porcelain; echo bigger > a.bin')).toBe('big');
    const tree = await workspace.snapshot();
    expect(project.git('cat-file', '-p', `${tree}:a.bin`)).toContain('oid sha256:');
    expect(project.git('cat-file', '--filters', `${tree}:a.bin`)).toBe('bigger');
  });
});

describe('dependencies', () => {
  test("are installed again for a Task that changes them, once, and never in the user's checkout", async () => {
    const manifest = (version) => JSON.stringify({ name: 'app', dependencies: { dep: `file:dep-${version}.0.0.tgz` } });
    const is = (version) => `node -e "process.exitCode = Number(require('dep') !== ${version})"`;
    const project = projectWith(
      { bump: { verify: is(2) }, use: { needs: ['bump'], verify: ['test -f use.txt', is(2)] } },
      {
        files: { 'package.json': manifest(1), '.gitignore': 'node_modules\n', '.npmrc': 'offline=true\n' },
        agent: `if [ $ROUNDFIX_WORK_ITEM = bump ]; then echo '${manifest(2)}' > package.json; else touch use.txt; fi`,
      },
    );
    for (const version of [1, 2]) {
      project.write({
        '../dep/package.json': JSON.stringify({ name: 'dep', version: `${version}.0.0` }),
        '../dep/index.js': `module.exports = ${version};`,
      });
      project.sh('npm pack --silent ../dep');
    }
    project.sh('npm install --no-audit --no-fund; git add -A; git commit -qm deps');
    const { code, stderr } = await implement(project);
    expect(code, stderr).toBe(0);
    expect(stderr.match(/npm install/g)).toHaveLength(1);
    project.sh(is(1));
    // The user has not installed the bump yet, and a later Run gets it all the same.
    inside(await leased(project), is(2));
  });

  test.skipIf(!hasProgram('python3'))("of an editable install import the workspace's code", async () => {
    const project = projectWith(
      { a: { verify: '.venv/bin/python -c "import app; assert app.VALUE == 2"' } },
      { files: { 'src/app.py': 'VALUE = 1\n', '.gitignore': '.venv\n' }, agent: 'echo "VALUE = 2" > src/app.py' },
    );
    project.sh('python3 -m venv --without-pip .venv; echo "$PWD/src" > $(echo .venv/lib/*/site-packages)/app.pth');
    const { code, stdout } = await implement(project);
    expect(code, stdout).toBe(0);
    expect(project.git('log', '-1', '--format=%B')).toContain('Roundfix-Verdict: VERIFIED');
  });
});
