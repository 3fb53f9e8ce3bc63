import { MARKDOWN } from '../../documents/markdown.ts';
import { Problems } from '../../documents/problem.ts';
import { filesContaining } from '../../git/listing.ts';
import { isAtOrUnder } from '../../system/tree-paths.ts';
import type { SpecStore } from './spec-store.ts';

/** The files that hold `text`; none outside a repository. */
export async function filesMentioning(
  { repository, tree }: SpecStore,
  text: string,
  pathspec?: string,
): Promise<string[]> {
  return repository ? filesContaining(repository, text, tree, pathspec) : [];
}

/** Where code or config names a Spec's folder, and would break when that is archived. `among` narrows the search. */
export async function placesNaming(
  store: SpecStore,
  folder: string,
  among?: readonly string[],
): Promise<{ path: string; line: number }[]> {
  const { specsRoot, archives } = store.layout;
  const specTrees = [specsRoot === '.' ? folder : specsRoot, ...archives];
  const places: { path: string; line: number }[] = [];
  for (const path of among ?? (await filesMentioning(store, folder, ':!*.md'))) {
    if (MARKDOWN.test(path) || specTrees.some((tree) => isAtOrUnder(tree, path))) continue;
    const text = (await new Problems(path).attempt(() => store.source.read(path)))?.text ?? '';
    const line = text.includes(folder) ? text.split('\n').findIndex((written) => names(written, folder)) + 1 : 0;
    if (line > 0) places.push({ path, line });
  }
  return places;
}

/** `specs/login` is not named by `specs/login-v2`, `specs/login.test.js` or `myspecs/login`. */
function names(line: string, folder: string): boolean {
  const parts = line.split(folder);
  return parts.some(
    (after, index) =>
      index > 0 && !/[\p{L}\d_-]/u.test(parts[index - 1]?.at(-1) ?? '') && !/^\.?[\p{L}\d_-]/u.test(after),
  );
}
