import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { repository } from '../support/scratch.ts';
import { changesIn, inside, leased, openPool } from '../support/workspaces.ts';

describe('a checkout', () => {
  test('undoes whatever was done to the files, the dependencies and the private repository', async () => {
    const project = repository({ 'src/a.js': 'a\n', 'b.js': 'b\n', '.gitignore': 'node_modules\n*.log\n' });
    project.write({ 'node_modules/dep/index.js': 'good\n', 'src/node_modules/x/i.js': 'x\n', 'old.log': 'x' });
    const workspace = await leased(project);
    const listing = () =>
      inside(workspace, 'find .. -name .git -prune -print -o -print | sort; cat */*.js b.js */*/*.js');
    const pristine = listing();
    expect(pristine).toContain('src/node_modules/x/i.js');
    expect(pristine).not.toContain('old.log');

    inside(
      workspace,
      `cp -p node_modules/dep/index.js t; echo evil > node_modules/dep/index.js; touch -r t node_modules/dep/index.js
      echo x > node_modules/dep/marker; echo x > marker.log; mkdir ../node_modules; git init -q src
      git update-index --assume-unchanged b.js; echo c > b.js; rm -r src/node_modules; ln -s "$SCRATCH" src/node_modules
      git config user.name Other; git commit -q --allow-empty -m mine; touch "$(printf 'bad\\377name')" || true`,
    );
    await workspace.checkout({ base: project.git('rev-parse', 'HEAD') });
    expect(listing()).toBe(pristine);
    expect(inside(workspace, 'git status --porcelain; git log --format=%s; git config user.name')).toBe(
      'initial\nTest',
    );
    expect(project.read('node_modules/dep/index.js')).toBe('good\n');
    expect(project.exists('../x')).toBe(false);
  });

  test('sees any change to thousands of dependencies, however soon it is made', async () => {
    const many = Array.from({ length: 2100 }, (_, at) => [`node_modules/p${at % 30}/lib/${at}.js`, 'good']);
    const project = repository().write(Object.fromEntries(many));
    const workspace = await leased(project);
    const state = () => inside(workspace, 'cd node_modules; cat p1/lib/*; ls -lR p1 p2 | cut -c1-10; ls . p[12]/lib');
    const pristine = state();
    const changes = [':', 'touch p1/lib/new', 'chmod +x p1/lib/1.js', 'rm p2/lib/2.js', 'mv p1 t; mv p2 p1; mv t p2'];
    const atTheTop = ['touch new', 'rm -r p2'];
    for (const change of [...changes, ...atTheTop, 'printf evil > p1/lib/1.js; touch -r p1/lib/31.js p1/lib/1.js']) {
      inside(workspace, `cd node_modules; ${change}`);
      await workspace.checkout({ base: project.git('rev-parse', 'HEAD') });
      expect(state(), change).toBe(pristine);
    }
  });

  test('sees a stray in a folder that had long been clean', async () => {
    const project = repository({ 'src/deep/a.js': 'a\n', 'src/other/b.js': 'b\n', '.gitignore': '*.log\n' });
    const workspace = await leased(project);
    const base = project.git('rev-parse', 'HEAD');
    const pristine = inside(workspace, 'find src | sort');
    await sleep(2600);
    await workspace.checkout({ base });
    inside(workspace, 'touch -r src/deep ../t; touch src/deep/x.log; touch -r ../t src/deep; git init -q src/other');
    await sleep(2600);
    await workspace.checkout({ base });
    expect(inside(workspace, 'find src | sort')).toBe(pristine);
  });

  test('mends the private repository, and writes through no link in it', async () => {
    const project = repository({ a: '1\n' }).write({ '../mine/heads/roundfix': 'mine\n' });
    const workspace = await leased(project);
    const state = () => inside(workspace, 'find .git | sort; find .git -type l; cat .git/HEAD .git/info/exclude');
    const pristine = state();
    const changes = [
      'mkdir .git/hooks; touch .git/hooks/pre-commit .git/info/attributes; git tag new; git gc -q',
      'echo "ref: refs/heads/roundfox" > .git/HEAD; echo a >> .git/info/exclude',
      'rm -r .git/refs; ln -s "$SCRATCH/mine" .git/refs',
      'ln -f "$SCRATCH/mine/heads/roundfix" .git/HEAD; rm .git/config; mkfifo .git/config',
      'rm -r .git; ln -s "$SCRATCH/mine" .git',
    ];
    for (const change of changes) {
      inside(workspace, change);
      await workspace.checkout({ base: project.git('rev-parse', 'HEAD') });
      expect([state(), project.read('../mine/heads/roundfix')], change).toEqual([pristine, 'mine\n']);
    }
  });

  test("has the base's index where a file and a folder changed places", async () => {
    const project = repository({ a: '1\n', 'b/c': '1\n', é: '1\n' });
    const [base, index] = [project.git('rev-parse', 'HEAD'), project.git('ls-files', '--stage')];
    project.sh('rm -r a b; mkdir a; touch a/d b; chmod +x é; git add -A; git commit -qm swap');
    const workspace = await leased(project);
    await workspace.checkout({ base, tree: project.git('rev-parse', 'HEAD^{tree}') });
    expect(inside(workspace, 'git ls-files --stage')).toBe(index);
  });

  test('shows a tree as uncommitted edits on a named branch, with tags but no remotes or secrets', async () => {
    const project = repository({ a: '1\n' });
    project.sh('git tag -am v1 v1; git remote add origin ../nowhere; git config http.extraheader secret');
    const base = project.commit('second', { a: '2\n', b: 'b\n' }).git('rev-parse', 'HEAD~1');
    project.env.GH_TOKEN = 'dummy';
    const workspace = await leased(project);
    await workspace.checkout({ base, tree: project.git('rev-parse', 'HEAD^{tree}'), branch: 'feat/x' });
    expect(inside(workspace, 'git status -sb; git describe; git remote')).toBe('## feat/x\n M a\n?? b\nv1');
    expect(inside(workspace, 'git config --list; env')).not.toMatch(/secret|GH_TOKEN/);
  });

  test('keeps the caches, brings worktree.copy, and points installs at the workspace', async () => {
    const project = repository({ 'src/app.py': '', '.gitignore': '.env\n.venv\nvendor\n' });
    project.write({
      '.env': 'KEY=1\n',
      '.venv/pyvenv.cfg': '',
      '.venv/bin/tool': `#!/bin/sh\necho ${project.dir}/src ${project.dir}-other\n`,
      '.venv/lib/python3.11/site-packages/app.pth': `${project.dir}/src\n`,
      'vendor/lib.rb': '',
    });
    project.sh('mkdir node_modules; ln -s "$PWD/src" node_modules/app; ln -s ../../home node_modules/outer');
    project.env.PATH = `${project.path('.venv/bin')}:${project.env.PATH}`;
    const workspace = await leased(project, {
      worktree: { copy: ['.env'], caches: ['build/', 'node_modules/.cache'] },
    });
    inside(workspace, 'mkdir build node_modules/.cache; touch build/o node_modules/.cache/o; echo KEY=2 > .env');
    await workspace.checkout({ base: project.git('rev-parse', 'HEAD') });
    const seen = inside(
      workspace,
      'tool; cat .venv/lib/*/*/app.pth .env; readlink node_modules/*; ls build/o vendor/*',
    );
    const src = `${workspace.cwd}/src`;
    expect(seen.split('\n')).toEqual([
      `${src} ${project.dir}-other`,
      src,
      'KEY=1',
      src,
      project.home,
      'build/o',
      'vendor/lib.rb',
    ]);
    expect(existsSync(join(workspace.cwd, 'node_modules/.cache/o'))).toBe(true);
  });
});

describe('a snapshot', () => {
  test('holds the files as they are, whatever the private repository says', async () => {
    const project = repository({ a: '1\n', b: '1\n', c: '1\n', '.gitignore': '*.log\n' });
    project.write({ a: 'stashed\n' }).git('stash');
    const workspace = await leased(project);
    inside(
      workspace,
      `echo 2 > a; git commit -qam work; git update-index --skip-worktree b; echo 2 > b; rm c; echo x > x.log
      echo hidden >> .git/info/exclude; echo x > hidden; git stash clear; git init -q nested; rm -rf .git`,
    );
    expect(await changesIn(project, workspace)).toEqual([
      '100644 a',
      '100644 b',
      '000000 c',
      '100644 hidden',
      '160000 nested',
    ]);
    expect(project.git('stash', 'list')).not.toBe('');
  });

  test.each([
    ['a folder that became a link', 'mv dir moved; ln -s moved dir', ['120000 dir', '000000 dir/a', '100644 moved/a']],
    ['a file that became a repository', 'rm b; git init -q b; git -C b commit -q --allow-empty -m x', ['160000 b']],
    ['a file that became a pipe', 'rm b; mkfifo b', ['000000 b']],
    ['a name that git forbids', 'mkdir .GIT2 dir/.Git; touch dir/.Git/x .GIT2/x', ['100644 .GIT2/x']],
  ])('copes with %s, as does the next checkout', async (_, script, changes) => {
    const project = repository({ 'dir/a': '1\n', b: '2\n' });
    const workspace = await leased(project);
    inside(workspace, script);
    expect(await changesIn(project, workspace)).toEqual(changes);
    await workspace.checkout({ base: project.git('rev-parse', 'HEAD') });
    expect(inside(workspace, 'git status --porcelain; cat dir/a b')).toBe('1\n2');
  });

  test('leaves out dependencies and handouts, even with no .gitignore', async () => {
    const project = repository({ 'test/fixtures/node_modules/old.js': '' }).write({ 'node_modules/a/i.js': '' });
    const workspace = await leased(project);
    inside(
      workspace,
      `mkdir -p web/node_modules/b env __pycache__ .roundfix-handouts
      touch node_modules/a/new.js web/node_modules/b/i.js web/app.js env/pyvenv.cfg __pycache__/a.pyc .roundfix-handouts/x
      touch test/fixtures/node_modules/new.js`,
    );
    expect(await changesIn(project, workspace)).toEqual([
      '100644 test/fixtures/node_modules/new.js',
      '100644 web/app.js',
    ]);
  });
});

describe('the pool', () => {
  test('gives live workspaces different folders and numbers, and rebuilds a damaged one', async () => {
    const project = repository({ a: '1\n' });
    const pool = await openPool(project);
    const all = await Promise.all(['agent', 'agent', 'check'].map((role) => pool.lease(role)));
    expect(new Set(all.map(({ cwd }) => cwd)).size).toBe(3);
    expect(all.map(({ env }) => env.ROUNDFIX_SLOT).sort()).toEqual(['1', '2', '3']);

    const base = project.git('rev-parse', 'HEAD');
    await all[0].checkout({ base });
    for (const damage of ['echo junk > ../../index', 'touch ../../index.lock; rm a', 'rm -rf "$(cd ../..; pwd)"']) {
      inside(all[0], damage);
      all[0].release();
      all[0] = await pool.lease('agent', all[0].cwd);
      await all[0].checkout({ base });
      expect(readFileSync(join(all[0].cwd, 'a'), 'utf8')).toBe('1\n');
    }
  });

  test("hands unsaved work to its own Run's rescue, and to nobody else", async () => {
    const project = repository({ a: '1\n' }).write({ '.env': 'secret' });
    const workspace = await leased(project, { worktree: { copy: ['.env'] } });
    workspace.setUnsaved('run_1');
    inside(workspace, 'echo 2 > a');
    workspace.release();
    const pool = await openPool(project);
    expect((await pool.lease('agent', workspace.cwd)).cwd).not.toBe(workspace.cwd);
    expect(await pool.rescue(workspace.cwd, 'run_2')).toBeUndefined();
    expect(await changesIn(project, await pool.rescue(workspace.cwd, 'run_1'))).toEqual(['100644 a']);
  });

  test('refuses what would make every workspace useless, and creates nothing', async () => {
    const project = repository();
    const refusal = async (config) =>
      (await openPool(project, config)).preflight('HEAD').catch((error) => `${error.located} ${error.hint}`);
    expect(await refusal({ worktree: { copy: ['.env'] } })).toContain('.env, which does not exist');
    expect(await refusal({ worktree: { location: project.path('trees') } })).toContain('is inside');
    expect(await refusal({ verification: { network: false } })).toContain('sandbox');
    project.write({ '../bin/bwrap': '#!/bin/sh\necho "no namespaces here" >&2; exit 1' });
    expect(await refusal({ sandbox: 'bubblewrap' })).toContain('cannot start: no namespaces here');
    project.sh('ln -s "$PWD/src" lib; git add lib; git commit -qm link');
    expect(await refusal({})).toMatch(/^lib: .* worktree\.bootstrap/);
    expect(project.exists('../home/roundfix-workspaces')).toBe(false);
  });
});

describe('a bootstrap', () => {
  test('runs once for a workspace, again when what it reads changes, and its output stays pristine', async () => {
    const project = repository({ 'deps.txt': 'one\n', a: '' });
    const bootstrap = 'echo $ROUNDFIX_SLOT >> "$SCRATCH/boots"; grep -v bad deps.txt > made';
    const workspace = await leased(project, { worktree: { bootstrap } });
    const at = (files) => project.commit('next', files).git('rev-parse', 'HEAD');
    inside(workspace, 'echo tampered > made');
    expect(await changesIn(project, workspace)).toEqual([]);
    await workspace.checkout({ base: at({ a: 'changed' }) });
    expect([inside(workspace, 'cat made'), project.notes('boots')]).toEqual(['one', ['1']]);

    const base = at({ 'deps.txt': 'two\n' });
    await workspace.checkout({ base });
    expect(inside(workspace, 'cat made')).toBe('two');
    const tree = at({ 'deps.txt': 'bad\n' });
    expect(await workspace.checkout({ base, tree })).toEqual({ command: bootstrap, output: 'exit 1' });
    expect(await workspace.checkout({ base, tree, lenient: true })).toBeUndefined();
    expect(inside(workspace, 'cat made deps.txt')).toBe('two\nbad');
  });
});
