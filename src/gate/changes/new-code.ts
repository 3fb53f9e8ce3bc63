import type { Node } from 'web-tree-sitter';
import { parseSource, type Source } from '../../toolchains/syntax.ts';
import type { Judging } from '../judging.ts';
import type { SourceEdit } from './split-changes.ts';
import { versionsOf } from './versions.ts';

/** A source file that a proposal writes to, parsed. */
export interface NewCode extends Source {
  /** The indexes of the lines that are new, and did not only move here. */
  added: ReadonlySet<number>;
  /** The file as it was. */
  old?: Source;
}

/** Tooling, and other people's code, which no test of the product is meant to hold. `src/com/example` is neither. */
export const BESIDE_THE_PRODUCT =
  /(^|\/)(\.[^/]+|(?<!\bsrc\/.*)(docs?|examples?)|bench(es|marks?)?|testing|vendor|third_party|node_modules)\/|(^|\/)([\w.-]*\.config|\.\w+rc|gulpfile|setup)\.\w+$|\.min\.js$/;

/** Those of the files that have new lines, in a language that has a grammar. */
export async function readNewCode({ objects, changes }: Judging, edits: readonly SourceEdit[]): Promise<NewCode[]> {
  const byPath = new Map(changes.map((change) => [change.path, change]));
  const files: NewCode[] = [];
  for (const { path, added } of edits) {
    if (added.length === 0 || BESIDE_THE_PRODUCT.test(path)) continue;
    const { before: was, after: is = '' } = await versionsOf(objects, byPath.get(path) ?? { path });
    const source = await parseSource(path, is);
    if (source) files.push({ ...source, added: new Set(added), old: was ? await parseSource(path, was) : undefined });
  }
  return files;
}

/** Whether any line of the node is new. */
export function isTouched({ added }: NewCode, { startPosition, endPosition }: Node): boolean {
  for (let row = startPosition.row; row <= endPosition.row; row++) if (added.has(row)) return true;
  return false;
}

/** The nodes of these types that begin on a new line. */
export function newNodes({ root, added }: NewCode, types: readonly string[]): Node[] {
  return root.descendantsOfType([...types]).filter((node) => node.isNamed && added.has(node.startPosition.row));
}

/** The functions that are new, or have a new line. */
export function touchedFunctions(file: NewCode): Node[] {
  return file.root
    .descendantsOfType([...file.syntax.functions])
    .filter((node) => node.isNamed && isTouched(file, node));
}
