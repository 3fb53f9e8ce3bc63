import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { npmIn } from '../support/npm.ts';
import { BROKEN, broken, brokenWithoutGit, FIX, fingerprint, repair } from '../support/repairing.ts';
import { hasProgram, repository, Scratch } from '../support/scratch.ts';

const filesOf = (patch) => [...readFileSync(patch, 'utf8').matchAll(/^diff --git a\/(\S+)/gm)].map(([, path]) => path);

/** Repairs, applies, and sees that the check then passes in the user's own tree. Gives the files of the patch. */
async function mend(project, check, ...args) {
  const before = fingerprint(project);
  const result = await repair(project, '--cmd', check, ...args);
  expect(result).toMatchObject({ code: 0, outcome: 'held', label: 'VERIFIED' });
  expect(fingerprint(project)).toBe(before);
  expect(await project.roundfix('repair', '--apply', ...args)).toMatchObject({ code: 0 });
  project.sh(`cd ${args.at(-1)?.cwd ?? '.'}; ${check}`);
  return filesOf(result.patch);
}

describe('a fix that is', () => {
  test.each([
    ['a binary file', "printf '\\0\\1' > a.bin", 'test "$(od -An -tx1 a.bin | tr -d " ")" = 0001', { 'a.bin': '\0\0' }],
    ['only a mode', 'chmod +x run', 'test -x run', { run: 'true\n' }],
    ['only an empty file', ': > __init__.py', 'test -f __init__.py', {}],
    ['a link', 'ln -s add.js index.js', 'test -L index.js', {}],
    ['a rename', 'mv tol tool', 'test -x tool', { tol: '#!/bin/sh\n' }],
    ['in the file that the check names', "echo 'let a = 1;' > a.js", 'node --check a.js', { 'a.js': 'let a = ;' }],
  ])('%s', async (_, fix, check, files) => {
    expect(await mend(broken(fix, files), check)).toHaveLength(1);
  });
});

describe('the copy', () => {
  test('has uncommitted, untracked, ignored and hidden changes, and is brought up to date next time', async () => {
    const project = broken(FIX, { '.gitignore': 'ignored\n', edited: '0', assumed: '0', staged: '0', gone: '0' });
    project.sh('git update-index --assume-unchanged assumed; mkdir -p ignored empty; rm gone');
    for (const value of ['1', '2']) {
      project.write({ edited: value, assumed: value, staged: value, untracked: value, 'ignored/a': value });
      project.git('add', 'staged');
      const has = `test "$(cat edited assumed staged untracked ignored/a)" = ${value.repeat(5)} -a ! -e gone -a -d empty`;
      expect(await mend(project, `${has} && sh test/check.sh`)).toEqual(['add.js']);
      project.git('checkout', 'add.js');
    }
  });

  test('keeps what the check writes out of the patch, the next sample and the real tree', async () => {
    const project = broken(FIX, { 'test/seen.txt': 'old\n' });
    const check =
      'test ! -e out.log && echo x > out.log && mkdir coverage && date >> test/seen.txt && sh test/check.sh';
    expect(await mend(project, check)).toEqual(['add.js']);
  });

  test("throws away the agent's edits to ignored files", async () => {
    const project = broken('echo yes > build/ok; echo x > note', { '.gitignore': 'build\n' }).write({
      'build/ok': 'no',
    });
    expect(await repair(project, '--cmd', 'grep yes build/ok')).toMatchObject({ reason: 'still-red' });
    expect(project.read('build/ok')).toBe('no');
  });

  test('is private even to a linked worktree, whose patches are its own', async () => {
    const project = broken(`${FIX}; git commit -qam fix; git branch stray; git config user.name Other`);
    project.git('worktree', 'add', '-q', '../linked');
    const refs = project.git('for-each-ref');
    expect(await repair(project, '../linked')).toMatchObject({ label: 'VERIFIED' });
    expect([project.git('for-each-ref'), project.git('config', 'user.name')]).toEqual([refs, 'Test']);
    expect((await repair(project, '--apply')).code).toBe(3);
    expect((await repair(project, '../linked', '--apply')).code).toBe(0);
    expect(project.read('../linked/add.js')).toContain('a + b');
  });

  test.each([
    ['no commits', 'rm -rf .git; git init -q'],
    ['a detached HEAD and no identity', 'git checkout -q --detach; rm ~/.gitconfig'],
    ['a split index', 'git update-index --split-index'],
    [
      'a sparse checkout',
      'mkdir far; echo x > far/x; git add far; git commit -qm far; git sparse-checkout set --sparse-index test',
    ],
    ['autocrlf', 'git config core.autocrlf true; rm add.js; git checkout add.js'],
    ['SHA-256', 'rm -rf .git; git init -q --object-format=sha256; git add -A; git commit -qm x'],
    [
      'a shallow clone',
      'git commit -q --allow-empty -m x; git clone -q --depth 1 "file://$PWD" ../s; rm -rf .git; mv ../s/.git .',
    ],
    [
      'a merge under way',
      'git checkout -qb o; echo 1 > m; git add m; git commit -qm 1; git checkout -q main; echo 2 > m; git add m; git commit -qm 2; git merge o || true',
    ],
    ['an outer repository that ignores it', 'rm -rf .git; git init -q ..; echo "*" > ../.gitignore'],
  ])('works with %s', async (_, arrange) => {
    const project = broken();
    project.sh(arrange);
    expect(await mend(project, 'sh test/check.sh')).toEqual(['add.js']);
  });

  test('has submodules and nested repositories as they stand', async () => {
    const project = broken();
    project.sh(`git init -q ../lib; (cd ../lib; echo 0 > v; git add v; git commit -qm v)
      git -c protocol.file.allow=always submodule -q add ../lib lib; git commit -qm lib; echo 1 > lib/v
      git init -q nested; echo 2 > nested/v`);
    expect(await mend(project, 'grep 1 lib/v && grep 2 nested/v && sh test/check.sh')).toEqual(['add.js']);
  });

  test('works in a folder with spaces and accents, and with thousands of files and no git', async () => {
    const many = Object.fromEntries(Array.from({ length: 1500 }, (_, at) => [`many/${at}.txt`, `${at}\n`]));
    const project = new Scratch('mon projet é').write({ ...BROKEN, ...many }).agent(FIX);
    expect(await mend(project, 'grep 1499 many/1499.txt && sh test/check.sh')).toEqual(['add.js']);
    expect(project.exists('.git')).toBe(false);
  });
});

describe('a monorepo', () => {
  const files = (range) => ({
    '.gitignore': 'node_modules\n',
    'package.json': JSON.stringify({ name: 'top', private: true, workspaces: ['packages/*'] }),
    'pnpm-workspace.yaml': range === '*' ? null : 'packages:\n  - packages/*\n',
    'packages/add/package.json': JSON.stringify({ name: 'add', version: '1.0.0', bin: { add: 'cli.js' } }),
    'packages/add/cli.js': '#!/usr/bin/env node\nconsole.log(require("./index")(1, 2));\n',
    'packages/add/index.js': BROKEN['add.js'],
    'packages/app/package.json': JSON.stringify({
      name: 'app',
      dependencies: { add: range },
      scripts: { test: 'add && node --test' },
    }),
    'packages/app/app.test.js':
      "require('node:test')('adds', () => require('assert').equal(require('add')(2, 2), 4));\n",
  });
  const fix = FIX.replace('add.js', 'packages/add/index.js');

  test.each([
    ['git', repository],
    ['no git', (all) => new Scratch().write(all)],
  ])('of npm workspaces, from a sub-package, with %s', async (_, make) => {
    const project = make(files('*')).agent(fix);
    project.sh('npm install --offline --no-audit --no-fund');
    expect(await repair(project, 'packages/app')).toMatchObject({ check: 'cd packages/app && npm test' });
    expect(await mend(project, 'test -f ../add/cli.js && npm test', { cwd: 'packages/app' })).toEqual([
      'packages/add/index.js',
    ]);
  });

  test('of pnpm', async () => {
    const project = repository(files('workspace:*')).agent(fix);
    npmIn(project.outside, 'install', '--global', '--prefix', project.outside, 'pnpm@9');
    project.sh('pnpm install --offline');
    expect(await mend(project, 'pnpm test', { cwd: 'packages/app' })).toEqual(['packages/add/index.js']);
  });
});

test.skipIf(!hasProgram('pytest-3'))('a pytest fix holds no cache, and a virtualenv works in the copy', async () => {
  const project = brokenWithoutGit("echo 'def add(a, b): return a + b' > calc.py", {
    '.roundfixrc.yml': null,
    'calc.py': 'def add(a, b): return a - b\n',
    'test_calc.py': 'from calc import add\ndef test_add(): assert add(1, 2) == 3\n',
  });
  project.sh('python3 -m venv --without-pip --system-site-packages .venv; .venv/bin/python -m pytest || true');
  const result = await repair(project);
  expect(result).toMatchObject({ label: 'VERIFIED', check: '.venv/bin/python -m pytest' });
  expect(filesOf(result.patch)).toEqual(['calc.py']);
});

test('a proposal that makes the check hang fails after one time-out', async () => {
  const project = broken("echo 'echo $$ >> $SCRATCH/hung; sleep 600' > lib.sh", { 'lib.sh': 'false\n' });
  expect(await repair(project, '--cmd', '. ./lib.sh', '--check-timeout', '3')).toMatchObject({
    code: 2,
    reason: 'timeout',
  });
  expect(project.notes('hung')).toHaveLength(1);
});
