import { chmodSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { findRepository } from '../../src/git/repository.ts';
import { editTree } from '../../src/git/trees.ts';
import { repository, Scratch } from '../support/scratch.ts';
import { inside, leased } from '../support/workspaces.ts';

const further = (length) => Object.fromEntries(Array.from({ length }, (_, at) => [`more/${at}`, '']));

const LISTING = `find . -name .git -prune -o -exec ls -ld {} + | awk '{ print $1, $NF }' | sort
  find . -name .git -prune -o -type f -exec cksum {} + | sort`;

test.each([
  ['sha1', 0],
  ['sha256', 0],
  ['sha1', 600],
])('any checkout of a %s project with %i further files is what git would make', async (format, count) => {
  const project = new Scratch();
  project.git('init', '-q', `--object-format=${format}`);
  const base = project.commit('initial', { kept: 'same\n', ...further(count) }).git('rev-parse', 'HEAD');
  const { objects } = await findRepository(project.dir, project.env);
  const workspace = await leased(project);
  const path = fc.array(fc.constantFrom('a', 'b', 'a.b', 'é'), { minLength: 1, maxLength: 2 }).map((n) => n.join('/'));
  const file = fc.tuple(path, fc.constantFrom('100644', '100644', '100755', '120000'), fc.constantFrom('one', 'two'));
  const meddling = fc.constantFrom(
    ':',
    'cp -p kept t; echo evil > kept; touch -r t kept',
    'chmod +x kept',
    'rm kept; mkfifo kept',
    'rm kept; ln -s "$SCRATCH/mine" kept',
    'rm -rf a; ln -s "$SCRATCH" a',
    'rm kept; ln "$SCRATCH/mine" kept',
  );
  project.write({ '../mine': 'mine\n' });
  const property = fc.asyncProperty(fc.array(file, { maxLength: 4 }), meddling, async (files, script) => {
    const edits = new Map();
    for (const [name, mode, text] of files) edits.set(name, { mode, id: await objects.write('blob', text) });
    const tree = await editTree(objects, base, edits);
    inside(workspace, script);
    await workspace.checkout({ base, tree });
    const expected = project.sh(
      `rm -rf ../git; mkdir ../git; GIT_INDEX_FILE=../index git --work-tree=../git read-tree --reset -u ${tree}
      cd ../git; ${LISTING}`,
    );
    expect(inside(workspace, LISTING)).toBe(expected);
    expect(inside(workspace, 'git diff-files --name-only')).toBe('');
    expect(await workspace.snapshot()).toBe(tree);
  });
  await fc.assert(property, { seed: 1, numRuns: count ? 25 : 40 });
  expect([project.read('../mine'), project.exists('../b')]).toEqual(['mine\n', false]);
});

test.each([0, 600])('an edit among %i files is undone however soon after a checkout it is made', async (count) => {
  const project = repository({ a: 'old\n', ...further(count) });
  const workspace = await leased(project);
  const [base, file] = [project.git('rev-parse', 'HEAD'), join(workspace.cwd, 'a')];
  for (let round = 0; round < 50; round++) {
    if (round % 2) chmodSync(file, 0o755);
    else writeFileSync(file, 'new\n');
    await workspace.checkout({ base });
    expect([readFileSync(file, 'utf8'), statSync(file).mode & 0o100]).toEqual(['old\n', 0]);
  }
});

test('a file that is as it should be is not written again, so no build tool takes it for new', async () => {
  const project = repository({ a: 'a\n', b: 'b\n' });
  const workspace = await leased(project);
  const base = project.git('rev-parse', 'HEAD');
  const times = () => ['a', 'b'].map((name) => statSync(join(workspace.cwd, name)).ctimeMs);
  inside(workspace, 'rm b');
  await workspace.checkout({ base });
  const before = times();
  await workspace.checkout({ base });
  expect(times()).toEqual(before);
});

test.each([
  ['the tree', { '.gitattributes': 'a eol=crlf\n' }],
  ['the repository', { '.git/info/attributes': 'a eol=crlf\n' }],
  ["the user's attributes", { '../home/.config/git/attributes': 'a eol=crlf\n' }],
  ["the user's config", { '../home/.config/git/config': '[core]\nautocrlf = true\n' }],
])('line ends that %s asks for are written at every checkout', async (_, files) => {
  const project = repository({ a: 'line\n' }).commit('convert', files);
  const workspace = await leased(project);
  inside(workspace, 'rm a');
  await workspace.checkout({ base: project.git('rev-parse', 'HEAD') });
  expect(readFileSync(join(workspace.cwd, 'a'), 'utf8')).toBe('line\r\n');
});

test.each(['..', '.GIT', 'git~1'])('a tree with a folder named %s is refused', async (name) => {
  const project = repository({ a: '' });
  const workspace = await leased(project);
  const tree = project.sh(
    `folder=$(git rev-parse 'HEAD^{tree}'); printf '040000 tree %s\\t${name}\\n' $folder | git mktree`,
  );
  await expect(workspace.checkout({ base: project.git('rev-parse', 'HEAD'), tree })).rejects.toThrow('invalid path');
});
