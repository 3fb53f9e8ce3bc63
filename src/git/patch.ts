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
  const args = ['diff-tree', '-r', FORMS[form], '--find-renames', '--no-ext-diff', '--no-textconv', from, to];
  return (await git(place, args)).bytes;
}
