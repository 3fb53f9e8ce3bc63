import { createHash } from 'node:crypto';
import { closeSync, openSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { draftFor } from '../system/files.ts';
import { type GitPlace, git } from './git.ts';

const FORMS = { binary: '--binary', text: '--patch', stat: '--stat' };

/** `binary` is what `git apply` reads; the others are for people. */
export type PatchForm = keyof typeof FORMS;

/** The change between two trees. It stays bytes: as a string, other encodings would not survive. */
export async function patchBetween(
  place: GitPlace,
  from: string,
  to: string,
  form: PatchForm = 'binary',
): Promise<Buffer> {
  return (await git(place, argumentsFor(from, to, form))).bytes;
}

/** Writes the `binary` form to a new file, all or nothing, and returns its SHA-256. It may not fit in memory. */
export async function savePatch(place: GitPlace, from: string, to: string, path: string): Promise<string> {
  const draft = draftFor(path);
  const file = openSync(draft, 'wx');
  const hash = createHash('sha256');
  const onStdout = (chunk: Buffer): void => {
    hash.update(chunk);
    writeFileSync(file, chunk);
  };
  try {
    await git(place, argumentsFor(from, to, 'binary'), { onStdout });
    renameSync(draft, path);
    return hash.digest('hex');
  } finally {
    closeSync(file);
    rmSync(draft, { force: true });
  }
}

function argumentsFor(from: string, to: string, form: PatchForm): string[] {
  return ['diff-tree', '-r', FORMS[form], '--find-renames', '--no-ext-diff', '--no-textconv', from, to];
}
