import { mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { holdPatch } from '../../src/engine/held-patches.ts';
import { findRepository } from '../../src/git/repository.ts';
import { diffTrees } from '../../src/git/trees.ts';
import { applyPatch } from '../../src/workflows/repair/apply.ts';
import { splitIntoHunks, undoHunks } from '../../src/workflows/repair/bisect/hunks.ts';
import { repository } from '../support/scratch.ts';

const name = fc.constantFrom('a', 'b', 'with space', 'é', '"q"', '-dash', 'new\nline', '*');
const text = fc.array(fc.constantFrom('one', 'two\n', 'three\n', '\r\n', '\n', ' \t', '\xe9', '--- a/x\n'));
const file = fc.record({
  path: fc.array(name, { minLength: 1, maxLength: 2 }).map((names) => names.join('/')),
  kind: fc.constantFrom('file', 'file', 'executable', 'link'),
  bytes: fc.oneof(
    text.map((pieces) => Buffer.from(pieces.join(''), 'latin1')),
    fc.constant(Buffer.from('the same\nin both\n')),
    fc.uint8Array(),
  ),
});
const files = fc.array(file, { minLength: 1, maxLength: 6 });

test('a held patch reproduces its tree, and undoing all its hunks gives the base back', async () => {
  const project = repository();
  const repo = await findRepository(project.dir, project.env);
  const place = { root: project.dir, repository: repo, folder: '', stateDir: project.path('.roundfix') };
  const currentTree = () => project.sh('git add -A; git write-tree');
  function lay(entries) {
    rmSync(project.path('files'), { recursive: true, force: true });
    for (const [at, { path, kind, bytes }] of entries.entries()) {
      const clashes = (other) => `${path}/`.startsWith(`${other.path}/`) || other.path.startsWith(`${path}/`);
      if (entries.slice(0, at).some(clashes)) continue;
      const target = project.path(`files/${path}`);
      mkdirSync(dirname(target), { recursive: true });
      if (kind === 'link') symlinkSync(`to-${bytes.length}`, target);
      else writeFileSync(target, bytes, { mode: kind === 'executable' ? 0o755 : 0o644 });
    }
    return currentTree();
  }
  const property = fc.asyncProperty(files, files, async (before, after) => {
    const [tree, base] = [lay(after), lay(before)];
    fc.pre(tree !== base);
    const patch = await holdPatch(place, { base, tree, run: 'run', subject: 'check', label: 'GREEN', why: '' });
    await applyPatch(place, patch, project.env);
    expect(currentTree()).toBe(tree);

    const changes = await diffTrees(repo.objects, base, tree);
    const hunks = await Promise.all(changes.map((change) => splitIntoHunks(repo.objects, change)));
    expect(await undoHunks(repo.objects, tree, hunks.flat())).toBe(base);
  });
  await fc.assert(property, { seed: 1, numRuns: 30 });
});
