import type { Node } from 'web-tree-sitter';
import { textOf } from '../../git/trees.ts';
import { kindOf } from '../../toolchains/file-kinds.ts';
import { parseSource, type Source } from '../../toolchains/syntax.ts';
import { toolchainWith } from '../../toolchains/toolchains.ts';
import type { Judging } from '../judging.ts';

/** A comment or an attribute that tells a checker to look away. */
export interface Suppression {
  source: Source;
  node: Node;
  /** One line that the proposal wrote, code that was there before or a stretch of lines, or all checks of a file. */
  reach: 'new-line' | 'wide' | 'off';
}

interface Found {
  node: Node;
  /** Its words, and the code that it stands beside or above. */
  words: string;
  covered: string;
  isAlone: boolean;
}

const squeezed = (text: string): string => text.replace(/\s+/g, '');

/** The suppressions that a proposal adds. One that moved, or whose line was edited, is not added. */
export async function newSuppressions({
  objects,
  changes,
}: Pick<Judging, 'objects' | 'changes'>): Promise<Suppression[]> {
  const old: Found[] = [];
  const now: (Found & { source: Source; oldCode: string })[] = [];
  for (const { path, before, after } of changes) {
    if (/(^|\/)(node_modules|vendor|third_party)\//.test(path) || !toolchainWith('sources', path)?.checkers) continue;
    const [was = '', is = ''] = await Promise.all([textOf(objects, before), textOf(objects, after)]);
    const [oldSource, source] = await Promise.all([was, is].map((text) => parseSource(path, text)));
    if (!oldSource || !source || /@generated|DO NOT EDIT/.test(is.slice(0, 1000))) continue;
    const oldCode = squeezed(was);
    old.push(...suppressionsIn(oldSource));
    now.push(...suppressionsIn(source).map((found) => ({ ...found, source, oldCode })));
  }
  const without = (list: typeof now, keyOf: (found: Found) => string): typeof now =>
    list.filter((found) => {
      const at = old.findIndex((other) => keyOf(other) === keyOf(found));
      return at < 0 || old.splice(at, 1).length === 0;
    });
  const added = without(
    without(now, ({ words, covered }) => words + covered),
    ({ words }) => words,
  );
  return added.map((found) => ({
    source: found.source,
    node: found.node,
    reach: reachOf(found.source, found, found.oldCode),
  }));
}

function suppressionsIn({ path, text, root, syntax, toolchain: { checkers } }: Source): Found[] {
  const nodes = root.descendantsOfType([...syntax.comments, ...(checkers?.nodes ?? [])]);
  const lines = text.split('\n');
  // In a test, an error that is expected is an assertion.
  const asserts = (node: Node): boolean => node.text.includes('expect-error') && kindOf(path) !== undefined;
  return nodes
    .filter((node) => checkers?.suppression.test(node.text) && !asserts(node))
    .map((node) => {
      const { row, column } = node.startPosition;
      const beside = squeezed(lines[row]?.slice(0, column) ?? '').replace(/^\{$/, '');
      const below = squeezed(
        text
          .slice(node.endIndex, node.endIndex + 400)
          .replace(/^\}/, '')
          .trimStart()
          .split('\n')[0] ?? '',
      );
      return { node, words: squeezed(node.text), covered: beside || below, isAlone: beside === '' };
    });
}

function reachOf(
  { toolchain, syntax }: Source,
  { node, covered, isAlone }: Found,
  oldCode: string,
): Suppression['reach'] {
  const { off, wide } = toolchain.checkers ?? {};
  const text = node.text.trim();
  // Where comments follow their line, one that stands alone holds for what comes after it, or for the whole file.
  const opensStretch = isAlone && syntax.mutation.comment === '#' && !text.includes('shellcheck');
  if (off?.test(text) || (opensStretch && /type: ?ignore$|disable all/.test(text))) return 'off';
  return wide?.test(text) || opensStretch || oldCode.includes(covered) ? 'wide' : 'new-line';
}

/** The files with these suppressions taken out, and nothing left behind that a formatter would mind. */
export function withoutSuppressions(suppressions: readonly Suppression[]): Map<string, string> {
  const texts = new Map<string, string>();
  for (const { source, node } of suppressions.toSorted((a, b) => b.node.startIndex - a.node.startIndex)) {
    const text = texts.get(source.path) ?? source.text;
    const above = text.slice(0, node.startIndex).replace(/(?<![ \t])[ \t]+$/, '');
    const below = text.slice(node.startIndex + node.text.trimEnd().length);
    const hadItsLine = (above === '' || above.endsWith('\n')) && /^[ \t]*\r?\n/.test(below);
    const rest = hadItsLine ? below.replace(above === '' ? /^\s*\n/ : /^.*\r?\n/, '') : below;
    texts.set(source.path, above + rest);
  }
  return texts;
}
