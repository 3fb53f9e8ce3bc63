import { type GitPlace, git } from './git.ts';

export interface Diffstat {
  files: number;
  insertions: number;
  deletions: number;
}

/** Undefined where git does not have one of the two. */
export function diffstat(place: GitPlace, from: string, to: string): Promise<Diffstat | undefined> {
  return count(place, ['diff-tree', '-r', '--numstat', '--find-renames', '--no-ext-diff', '--no-textconv', from, to]);
}

export function patchDiffstat(place: GitPlace, patch: string): Promise<Diffstat | undefined> {
  return count(place, ['apply', '--numstat', patch]);
}

async function count(place: GitPlace, args: readonly string[]): Promise<Diffstat | undefined> {
  const { code, text } = await git(place, args, { expect: 'any' });
  if (code !== 0) return undefined;
  const rows = text.split('\n').flatMap((row) => (row ? [row.split('\t')] : []));
  // A binary file has dashes for numbers.
  const sum = (column: number): number => rows.reduce((total, row) => total + (Number(row[column]) || 0), 0);
  return { files: rows.length, insertions: sum(0), deletions: sum(1) };
}
