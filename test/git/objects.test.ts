import { statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { commitTree } from '../../src/git/commit-tree.ts';
import { writeSnapshot } from '../../src/git/commits.ts';
import { findRepository } from '../../src/git/repository.ts';
import { editTree } from '../../src/git/trees.ts';
import { repository, Scratch } from '../support/scratch.ts';

const FILES = { 'a/b/c.txt': 'c\n', 'a.b': 'dot\n', 'a-b': '', 'é ü/ñ': 'accents\n' };
const open = (project) => findRepository(project.dir, project.env);

test.each(['sha1', 'sha256'])('%s objects that we write are those that git would have written', async (format) => {
  const project = new Scratch();
  project.git('init', '-q', `--object-format=${format}`);
  const { objects } = await open(project);
  const tree = await editTree(objects, await objects.write('tree', ''), new Map(Object.entries(FILES)));
  project.git('update-ref', 'refs/heads/ours', await writeSnapshot(objects, tree, [], 'ours'));
  project.git('fsck', '--strict');
  expect(project.commit('theirs', FILES).git('rev-parse', 'HEAD^{tree}')).toBe(tree);
});

test('an unsigned commit is the one that git would have made', async () => {
  const project = repository(FILES);
  const [tree, parent] = project.git('rev-parse', 'HEAD^{tree}', 'HEAD').split('\n');
  const commit = async () => commitTree(await open(project), { tree, parent, message: 'é\n', sign: false });
  expect(Math.abs(project.git('log', '-1', '--format=%ct', await commit()) - Date.now() / 1000)).toBeLessThan(600);

  const dates = { GIT_AUTHOR_DATE: '2020-01-02T03:04:05+05:30', GIT_COMMITTER_DATE: '1700000000 -0800' };
  Object.assign(project.env, dates, { GIT_AUTHOR_NAME: 'Tést 2' });
  expect(await commit()).toBe(project.git('commit-tree', '-p', parent, '-m', 'é', tree));
});

test('a path below an id names what it names to git', async () => {
  const project = repository(FILES);
  const { objects } = await open(project);
  const head = project.git('rev-parse', 'HEAD');
  const odd = ['', '.', './a', 'a/', 'a//b', 'a/./b', 'a/b/..', 'a.b/', 'a.b/c', 'none', 'a/none/c.txt'];
  for (const path of [...Object.keys(FILES), 'a', 'a/b', ...odd]) {
    expect([path, await objects.find(`${head}:${path}`)]).toEqual([path, await objects.find(`HEAD:${path}`)]);
    expect([path, await objects.read(`${head}:${path}`)]).toEqual([path, await objects.read(`HEAD:${path}`)]);
  }
  expect(await objects.find(`${'1'.repeat(40)}:a`)).toBeUndefined();
});

test('large and small answers that come together stay apart', async () => {
  const contents = [3_000_000, 0, 5, 70_000, 300_000, 1].map((size, at) => Buffer.alloc(size, `${at}\n`));
  const project = repository({ ...contents });
  const { objects } = await open(project);
  const read = await Promise.all(contents.map((_, at) => objects.get(`HEAD:${at}`)));
  expect(read.map(({ content }, at) => content.equals(contents[at]))).toEqual(contents.map(() => true));
});

test('a tree that was pruned is missed, and can be written again', async () => {
  const project = repository(FILES);
  const { objects } = await open(project);
  const write = () => editTree(objects, 'HEAD', new Map([['new', 'new\n']]));
  const tree = await write();
  project.git('gc', '--quiet', '--prune=now');
  expect(await objects.find(tree)).toBeUndefined();
  expect(project.git('show', `${await write()}:new`)).toBe('new');
});

test('in a shared repository, the group may write beside our objects whatever our umask', async () => {
  const project = new Scratch();
  project.git('init', '-q', '--shared=0660');
  const id = await (await open(project)).objects.write('blob', 'shared\n');
  const modeOf = (path) => statSync(project.path(`.git/objects/${path}`)).mode & 0o777;
  expect([modeOf(id.slice(0, 2)), modeOf(`${id.slice(0, 2)}/${id.slice(2)}`)]).toEqual([0o770, 0o440]);
});
