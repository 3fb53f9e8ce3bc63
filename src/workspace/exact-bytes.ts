import { copyFileSync, lstatSync } from 'node:fs';
import { ifExists } from '../system/files.ts';
import { type Found, fileAt, fileFinder, type TreeListing } from './tree-listing.ts';

const findFiles = fileFinder((_, { mode }) => mode.startsWith('100'));

/**
 * Where git converts line ends or runs filters, a checkout may not give back the bytes that the user has: with
 * `autocrlf`, their working shell script would get CRLF and stop working. This puts their own bytes in its place.
 */
export class ExactBytes {
  private differing: Found[] | undefined;

  constructor(
    private readonly root: string,
    private readonly copy: string,
    private readonly original: TreeListing,
  ) {}

  /** Call after each checkout, the first of which must be of the original tree. */
  restore(tree: TreeListing): void {
    const size = (path: string): number | undefined => ifExists(() => lstatSync(path).size);
    this.differing ??= findFiles(this.original).filter(
      ([path]) => size(`${this.root}/${path}`) !== size(`${this.copy}/${path}`),
    );
    for (const [path, { id, mode }] of this.differing) {
      const wanted = fileAt(tree, path);
      if (wanted?.id !== id || wanted.mode !== mode) continue;
      ifExists(() => copyFileSync(`${this.root}/${path}`, `${this.copy}/${path}`));
    }
  }
}
