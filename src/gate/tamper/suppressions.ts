import { kindOf } from '../../toolchains/file-kinds.ts';
import { parseSource } from '../../toolchains/syntax.ts';
import type { Toolchain } from '../../toolchains/toolchain.ts';
import { toolchainWith } from '../../toolchains/toolchains.ts';
import { versionsOf } from '../changes/versions.ts';
import type { Judging } from '../judging.ts';

/** A comment or an attribute, by its place in a file. */
interface Remark {
  path: string;
  /** The whole file. */
  text: string;
  start: number;
  written: string;
}

/** One that tells a checker to look away. */
export interface Suppression extends Remark {
  line: number;
  /** One line that the proposal wrote, code that was there before or a stretch of lines, or all checks of a file. */
  reach: 'new-line' | 'wide' | 'off';
}

interface Found extends Remark {
  toolchain: Toolchain;
  /** Its words, and the code that it stands beside or above. */
  words: string;
  covered: string;
  isAlone: boolean;
}

/** Where there is no grammar, as for Vue or Kotlin. It only chooses what to try taking out. */
const REMARK = /\/\*.*?\*\/|<!--.*?-->|\/\/.*|(?<=^[ \t]*)@[\w:]+\(.*\)(?=\r?$)/gm;

const squeezed = (text: string): string => text.replace(/\s+/g, '');

/** The suppressions that a proposal adds. One that moved, or whose line was edited, is not added. */
export async function newSuppressions({
  objects,
  changes,
}: Pick<Judging, 'objects' | 'changes'>): Promise<Suppression[]> {
  const old: Found[] = [];
  const now: (Found & { oldCode: string })[] = [];
  for (const change of changes) {
    const { path } = change;
    const mayBeCode = toolchainWith('sources', path)?.checkers !== undefined || !/\.\w+$/.test(path);
    if (!mayBeCode || /(^|\/)(node_modules|vendor|third_party)\//.test(path)) continue;
    const { before: was = '', after: is = '' } = await versionsOf(objects, change);
    if (/@generated|DO NOT EDIT/.test((was || is).slice(0, 1000))) continue;
    const oldCode = squeezed(was);
    old.push(...(await suppressionsIn(path, was)));
    now.push(...(await suppressionsIn(path, is)).map((found) => ({ ...found, oldCode })));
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
  return added.map((found) => {
    const { path, text, start, written, oldCode } = found;
    return {
      path,
      text,
      start,
      written,
      line: text.slice(0, start).split('\n').length,
      reach: reachOf(found, oldCode),
    };
  });
}

async function suppressionsIn(path: string, text: string): Promise<Found[]> {
  const source = await parseSource(path, text);
  const toolchain = source?.toolchain ?? toolchainWith('sources', path);
  if (!toolchain?.checkers) return [];
  const { nodes = [], suppression } = toolchain.checkers;
  const remarks = source
    ? source.root
        .descendantsOfType([...source.syntax.comments, ...nodes])
        .map((node) => ({ start: node.startIndex, written: node.text.trimEnd() }))
    : Array.from(text.matchAll(REMARK), ({ 0: written, index: start }) => ({ start, written }));
  // In a test, an error that is expected is an assertion.
  const asserts = (written: string): boolean => written.includes('expect-error') && kindOf(path) !== undefined;
  return remarks
    .filter(({ written }) => suppression.test(written) && !asserts(written))
    .map(({ start, written }) => {
      const end = start + written.length;
      const beside = squeezed(text.slice(text.lastIndexOf('\n', start) + 1, start)).replace(/^\{$/, '');
      const [below = ''] = text
        .slice(end, end + 400)
        .replace(/^\}/, '')
        .trimStart()
        .split('\n');
      const covered = beside || squeezed(below);
      return { path, text, start, written, toolchain, words: squeezed(written), covered, isAlone: beside === '' };
    });
}

function reachOf({ toolchain, written, covered, isAlone }: Found, oldCode: string): Suppression['reach'] {
  const { off, wide } = toolchain.checkers ?? {};
  // Where comments follow their line, one that stands alone holds for what comes after it, or for the whole file.
  const opensStretch = isAlone && toolchain.syntax?.mutation.comment === '#' && !written.includes('shellcheck');
  if (off?.test(written) || (opensStretch && /type: ?ignore$|disable all/.test(written))) return 'off';
  return wide?.test(written) || opensStretch || oldCode.includes(covered) ? 'wide' : 'new-line';
}

/** The files with these suppressions taken out, and nothing left behind that a formatter would mind. */
export function withoutSuppressions(suppressions: readonly Suppression[]): Map<string, string> {
  const texts = new Map<string, string>();
  for (const { path, text: whole, start, written } of suppressions.toSorted((a, b) => b.start - a.start)) {
    const text = texts.get(path) ?? whole;
    const above = text.slice(0, start).replace(/(?<![ \t])[ \t]+$/, '');
    const below = text.slice(start + written.length);
    const hadItsLine = (above === '' || above.endsWith('\n')) && /^[ \t]*\r?\n/.test(below);
    const rest = hadItsLine ? below.replace(above === '' ? /^\s*\n/ : /^.*\r?\n/, '') : below;
    texts.set(path, above + rest);
  }
  return texts;
}
