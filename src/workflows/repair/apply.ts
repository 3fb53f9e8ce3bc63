import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { copyPatch, type HeldPatch, largeFilesOf, saveRecord } from '../../engine/held-patches.ts';
import {
  type Compared,
  compareFiles,
  isSameEntry,
  obstaclesTo,
  readIndex,
  SMALL_INDEX,
} from '../../git/checkout/compare.ts';
import { type Draft, type WritePlan, writeCheckout } from '../../git/checkout/write.ts';
import { type GitPlace, git } from '../../git/git.ts';
import { importLargeFiles } from '../../git/lfs.ts';
import { withoutGitLocation } from '../../git/repository.ts';
import { fromRaw, toRaw } from '../../git/trees.ts';
import { RoundfixError, toRoundfixError } from '../../system/errors.ts';
import type { Environment } from '../../system/process.ts';
import { someOf } from '../../system/text.ts';
import { BLANK_TEMPLATE, writeGitDirectory } from '../../workspace/private-git.ts';
import type { Place } from './place.ts';

/** Applies a held patch to the user's files, all or nothing. Their index is not touched. */
export async function applyPatch(place: Place, patch: HeldPatch, env: Environment): Promise<HeldPatch> {
  await writeCheckout(place, async (draft) => {
    const copy = join(draft.folder, 'patch');
    await copyPatch(patch, copy);
    return prepare(place, patch, copy, draft, scratchGit(place, draft, env)).catch((thrown: unknown) => {
      const { kind, message, hint } = toRoundfixError(thrown);
      throw new RoundfixError(kind, `${patch.name}.patch was not applied, and nothing was changed: ${message}`, {
        hint,
      });
    });
  });
  const spent: HeldPatch = { ...patch, state: 'applied' };
  saveRecord(place.stateDir, spent);
  return spent;
}

/** The patch is applied to an index of the files as they are, and the new files are made from that. */
async function prepare(place: Place, patch: HeldPatch, file: string, draft: Draft, tree: GitPlace): Promise<WritePlan> {
  const judged = patch.files.map(({ path, raw = toRaw(path), before }) => ({ path: raw, before: before ?? undefined }));
  const files = await compareFiles(tree, judged, true);
  const apply = (...flags: string[]): ReturnType<typeof git> =>
    git(tree, ['apply', '--cached', '--whitespace=nowarn', ...flags, file], { config: SMALL_INDEX, expect: 'any' });

  const changed = files.filter(({ now, before }) => !isSameEntry(now, before)).map(({ path }) => path);
  if (changed.length > 0) {
    // A crash may have come between the last file and the record that says so.
    const undone = (await apply('--reverse')).code === 0 ? await readIndex(tree) : undefined;
    if (undone && files.every(({ path, before }) => isSameEntry(undone.get(path), before))) return { files: [] };
    throw refusal(`${someOf(changed.map(fromRaw))} changed after it was made`);
  }
  const { code, stderr } = await apply();
  if (code !== 0) throw refusal(stderr);
  const index = await readIndex(tree);
  const changes = files.map((one): Compared => ({ ...one, after: index.get(one.path) }));
  const obstacles = obstaclesTo(place.root, changes);
  if (obstacles.length > 0) throw refusal(`${someOf(obstacles.map(fromRaw))} is in its way`);

  await importLargeFiles(tree, largeFilesOf(place.stateDir, patch.name));
  await draft.stageFromIndex(tree, [...index.keys()]);
  return { files: changes.map(({ path, found, after }) => ({ path, found, removes: !after })) };
}

/** Git with the user's settings and filters, but with an index and objects that go when the write is over. */
function scratchGit({ root, repository }: Place, draft: Draft, env: Environment): GitPlace {
  const [gitDir, objects] = [repository?.gitDir ?? join(draft.folder, 'git'), join(draft.folder, 'objects')];
  if (!repository) writeGitDirectory(gitDir, BLANK_TEMPLATE, 'roundfix');
  mkdirSync(join(objects, 'info'), { recursive: true });
  if (repository) writeFileSync(join(objects, 'info', 'alternates'), `${join(repository.commonDir, 'objects')}\n`);
  const location = { GIT_DIR: gitDir, GIT_WORK_TREE: root, GIT_OBJECT_DIRECTORY: objects };
  return draft.withEmptyIndex({ cwd: root, env: { ...withoutGitLocation(env), ...location } });
}

function refusal(why: string): RoundfixError {
  return new RoundfixError('failed', why, {
    hint: 'Run `roundfix repair` again on the tree as it is now (or the `do` that made it), or drop this patch with `roundfix repair --discard`.',
  });
}
