import { posix } from 'node:path';
import { type TreeEntry, textOf } from '../../git/trees.ts';
import { parseManifest } from '../../toolchains/manifest.ts';
import { TOOLCHAINS } from '../../toolchains/toolchains.ts';
import type { Judging } from '../judging.ts';

/** A change to the settings of a linter, a type checker or a coverage tool. */
export interface SettingsEdit {
  path: string;
  /** The number of the first line that is new, where one is. */
  line?: number;
  /** What undoes it, and leaves the rest of the file as it is. */
  undo: string | TreeEntry | undefined;
  /** The checker had no settings in this file before. */
  isFirst: boolean;
  /** It stops the checker from looking at all, as far as reading can tell. */
  switchesOff: boolean;
}

const SECTIONED = /^(pyproject\.toml|setup\.cfg|tox\.ini|Cargo\.toml)$/;
const CHECKER_SECTION =
  /^\[+(tool[.:]|workspace\.)?(mypy|(based)?pyright|ty|ruff|flake8|pylint|pycodestyle|pydocstyle|bandit|black|isort|coverage|lints)\b/;
const CHECKER_KEYS = ['eslintConfig', 'eslintIgnore', 'xo', 'standard', 'stylelint', 'prettier', 'c8', 'nyc'];
/** A floor among a runner's settings, or on its command line. */
const COVERAGE_FLOOR =
  /(\b(?:fail[-_]under(?:[-_]lines)?|minimum_coverage|lines|branches|functions|statements)["']?\s?[=:( ]\s?)(\d+(?:\.\d+)?)/g;
const MAY_HOLD_A_FLOOR =
  /^(package\.json|Makefile|\.(nyc|c8)rc.*|(jest|vitest|vite)\.config\..*|\w+_helper\.rb|pyproject\.toml|(pytest|tox)\.ini|setup\.cfg)$/;
const SWITCHED_OFF =
  /ignore_errors\s*=\s*true|"noCheck":\s*true|"checkJs":\s*false|typeCheckingMode\W+off|DisabledByDefault: true|disable\W+all\b|ignore\W+ALL\b|select\s*=\s*\[\]|^\s*\*\*?(\/\*)?\s*$|(ignores?|exclude)\w*\W+["']\*\*(\/\*)?["']/i;

export async function changedSettings({
  objects,
  changes,
}: Pick<Judging, 'objects' | 'changes'>): Promise<SettingsEdit[]> {
  const edits: SettingsEdit[] = [];
  for (const { path, before, after } of changes) {
    const name = posix.basename(path);
    const isWhole = TOOLCHAINS.some(({ checkers }) => checkers?.settings?.test(name));
    if (!(isWhole || SECTIONED.test(name) || MAY_HOLD_A_FLOOR.test(name)) || /fixtures?|testdata/.test(path)) continue;
    const [was = '', is = ''] = await Promise.all([textOf(objects, before), textOf(objects, after)]);
    const undone = isWhole ? was : withOldFloors(withOldParts(name, was, is), was);
    if (undone === is || (!isWhole && !(before && after))) continue;
    const kept = new Set(undone.split('\n').map((line) => line.trim()));
    const fresh = is.split('\n').map((line) => (kept.has(line.trim()) ? '' : line));
    edits.push({
      path,
      line: fresh.findIndex(Boolean) + 1 || undefined,
      undo: isWhole ? before : undone,
      isFirst: isWhole ? !before : SECTIONED.test(name) && !sectionsOf(was).some((one) => CHECKER_SECTION.test(one)),
      switchesOff: fresh.some((line) => SWITCHED_OFF.test(line)),
    });
  }
  return edits;
}

function sectionsOf(text: string): string[] {
  return text.split(/^(?=\[)/m);
}

/** `is`, with the checkers' tables or keys as `was` has them. */
function withOldParts(name: string, was: string, is: string): string {
  if (SECTIONED.test(name)) {
    const parts = (text: string, ofCheckers: boolean): string =>
      sectionsOf(text)
        .filter((one) => CHECKER_SECTION.test(one) === ofCheckers)
        .map((one) => one.trim())
        .join('\n\n');
    return parts(was, true) === parts(is, true) ? is : `${parts(is, false)}\n\n${parts(was, true)}\n`;
  }
  const [old, now] = name === 'package.json' ? [parseManifest(was), parseManifest(is)] : [];
  const changed = CHECKER_KEYS.filter((key) => JSON.stringify(old?.[key]) !== JSON.stringify(now?.[key]));
  if (!old || !now || changed.length === 0) return is;
  const crossed = { ...now, ...Object.fromEntries(changed.map((key) => [key, old[key]])) };
  return `${JSON.stringify(crossed, null, /^[ \t]+/m.exec(is)?.[0] ?? 2)}\n`;
}

function withOldFloors(text: string, was: string): string {
  const old = [...was.matchAll(COVERAGE_FLOOR)];
  return text.replace(COVERAGE_FLOOR, (whole, lead: string, floor: string) => {
    const at = old.findIndex((match) => match[1] === lead);
    const [, , before = '0'] = at < 0 ? [] : (old.splice(at, 1)[0] ?? []);
    return Number(before) > Number(floor) ? lead + before : whole;
  });
}
