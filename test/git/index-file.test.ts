import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { editIndex } from '../../src/git/index-file.ts';
import { findRepository } from '../../src/git/repository.ts';
import { diffRawTrees, editTree } from '../../src/git/trees.ts';
import { repository, Scratch } from '../support/scratch.ts';

test.each(['sha1', 'sha256'])('an edited %s index holds the other tree, as git reads it', async (format) => {
  const project = new Scratch();
  project.git('init', '-q', `--object-format=${format}`);
  const { objects } = await findRepository(project.dir, project.env);
  const empty = await objects.write('tree', '');
  const name = fc.constantFrom('a', 'a.b', 'a-', 'ab', 'é', 'n'.repeat(2100));
  const path = fc.array(name, { minLength: 1, maxLength: 3 }).map((names) => names.join('/'));
  const files = fc.array(fc.tuple(path, fc.constantFrom('one', 'two')), { maxLength: 12 });
  const property = fc.asyncProperty(files, files, files, async (shared, ours, theirs) => {
    const [from, to] = await Promise.all(
      [ours, theirs].map((own) => editTree(objects, empty, new Map([...shared, ...own]))),
    );
    project.write({ '.git/index': null }).git('read-tree', from);
    const changes = await diffRawTrees(objects, from, to);
    project.write({ '.git/index': editIndex(readFileSync(project.path('.git/index')), changes, format) });
    expect(project.sh('git ls-files --stage; git write-tree')).toBe(
      project.sh(`git ls-tree -r --format='%(objectmode) %(objectname) 0%x09%(path)' ${to}; echo ${to}`),
    );
  });
  await fc.assert(property, { seed: 1, numRuns: 15 });
  project.git('fsck', '--no-dangling');
});

test('an index of version 4 is left to git', () => {
  const project = repository({ a: '' });
  project.git('update-index', '--index-version=4');
  expect(editIndex(readFileSync(project.path('.git/index')), [], 'sha1')).toBeUndefined();
});
