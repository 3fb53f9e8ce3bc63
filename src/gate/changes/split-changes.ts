import type { ObjectStore } from '../../git/objects.ts';
import { type Change, diffTrees, editTree, MODE, type TreeEdits, type TreeEntry, textOf } from '../../git/trees.ts';
import { type CheckScripts, checkScriptsAt } from '../../toolchains/check-scripts.ts';
import { codeLines, isCode, surplus } from '../../toolchains/code-text.ts';
import { type Kind, kindOf, matcherOf } from '../../toolchains/file-kinds.ts';
import { programOf } from '../../toolchains/shell.ts';
import { mixtureOf } from './mixed-files.ts';
import { type JudgingEdit, readEdits, type TestEdit } from './test-edits.ts';

/** A source file that the proposal writes to. */
export interface SourceEdit {
  path: string;
  /** As it is after the change, and before it, without comments or inline tests. */
  lines: string[];
  oldLines: string[];
  inlineTests?: string;
  /** The indexes of the lines that are new, and did not only move here. */
  added: number[];
}

/** A proposal, parted into what judges and what is judged. */
export interface SplitChanges {
  judging: TestEdit[];
  source: SourceEdit[];
  hasSource: boolean;
  /** Made to the old tree, these give the new judging files on the old source. */
  toTestsOnly: TreeEdits;
  /** Made to the new tree, these give the old judging files on the new source. */
  toSourceOnly: TreeEdits;
}

const ANALYSER_CONFIG: [program: RegExp, file: RegExp][] = [
  [/^(vue-)?tsc$/, /(^|\/)tsconfig[\w.-]*\.json$/],
  [/^eslint$/, /(^|\/)(\.eslint(rc.*|ignore)|eslint\.config\.\w+)$/],
  [/^biome$/, /(^|\/)biome\.jsonc?$/],
  [/^(ruff|mypy|flake8)$/, /(^|\/)\.?(ruff\.toml|mypy\.ini|flake8)$/],
];

/** `isListed` says which paths `verification.test_paths` names. */
export async function splitChanges(
  objects: ObjectStore,
  oldTree: string,
  changes: readonly Change[],
  reaches: readonly CheckScripts[],
  isListed: (path: string) => boolean,
): Promise<SplitChanges> {
  // The check may get to the project's test script by a way that cannot be followed, such as a wrapper.
  const all = [...reaches, await checkScriptsAt(objects, oldTree, 'npm test')];
  const checkScripts = { callees: all.flatMap((each) => each.callees), commands: all.flatMap((each) => each.commands) };
  const called = new Set(
    checkScripts.callees.flatMap(({ type, name, judges }) => (judges && type !== 'file' ? name : [])),
  );
  const toTestsOnly = new Map<string, string | TreeEntry | undefined>();
  const toSourceOnly = new Map(toTestsOnly);
  const judging: JudgingEdit[] = [];
  const source: Omit<SourceEdit, 'added'>[] = [];
  let hasSource = false;
  for (const change of changes) {
    const { path } = change;
    const [before, after] = await Promise.all([textOf(objects, change.before), textOf(objects, change.after)]);
    const kind = wholeKind(path, after ?? before ?? '', checkScripts, isListed);
    // Making a script executable mends it, and alters nothing that it expects.
    if (kind && (change.before?.id !== change.after?.id || change.after?.mode !== MODE.executable)) {
      judging.push({ path, kind, before, after });
      toTestsOnly.set(path, change.after);
      toSourceOnly.set(path, change.before);
      continue;
    }
    const mixture = mixtureOf(path, called);
    const [was, is] = [before, after].map((text) => (text && mixture?.judging(text)) || undefined);
    if (mixture && was !== is) {
      judging.push({ path, kind: mixture.kind, before: was, after: is });
      if (before !== undefined) toTestsOnly.set(path, mixture.cross(before, after ?? ''));
      if (after !== undefined) toSourceOnly.set(path, mixture.cross(after, before ?? ''));
    }
    const rest = (text = ''): string => (mixture && was !== is ? mixture.cross(text, '').trim() : text);
    hasSource ||= was === is || rest(before) !== rest(after);
    if (isCode(path, after ?? before)) {
      source.push({
        path,
        lines: productLines(path, after, is),
        oldLines: productLines(path, before, was),
        inlineTests: is,
      });
    }
  }
  return { judging: readEdits(judging), source: withAddedLines(source), hasSource, toTestsOnly, toSourceOnly };
}

function wholeKind(
  path: string,
  text: string,
  checkScripts: CheckScripts,
  isListed: (path: string) => boolean,
): Kind | undefined {
  const byName = kindOf(path, text);
  if (byName) return byName;
  if (isListed(path)) return isCode(path, text) ? 'test' : 'data';
  if (checkScripts.callees.some((callee) => callee.type === 'file' && callee.judges && callee.path === path))
    return 'script';
  const [program] = ANALYSER_CONFIG.find(([, file]) => file.test(path)) ?? [];
  return program && checkScripts.commands.some((command) => program.test(programOf(command))) ? 'config' : undefined;
}

function productLines(path: string, text = '', inlineTests?: string): string[] {
  const lines = codeLines(path, text);
  if (inlineTests === undefined) return lines;
  // From the end, since tests follow the code, and a line such as `}` is in both.
  const outside = new Set(surplus(text.split('\n').reverse(), inlineTests.split('\n')));
  return lines.map((line, at) => (outside.has(lines.length - 1 - at) ? line : ''));
}

function withAddedLines(files: readonly Omit<SourceEdit, 'added'>[]): SourceEdit[] {
  const gone = new Set(
    files.flatMap(({ oldLines, lines }) => surplus(oldLines, lines).map((at) => oldLines[at]?.trim())),
  );
  return files.map((file) => ({
    ...file,
    added: surplus(file.lines, file.oldLines).filter((at) => !gone.has(file.lines[at]?.trim())),
  }));
}

/** The tree of `source` with the judging half of `tests`, as the check `command` and `verification.test_paths` define it. */
export async function withTestsOf(
  objects: ObjectStore,
  source: string,
  tests: string,
  command: string,
  testPaths: readonly string[] = [],
): Promise<string> {
  const changes = await diffTrees(objects, source, tests);
  const reaches = [await checkScriptsAt(objects, source, command), await checkScriptsAt(objects, tests, command)];
  const { toTestsOnly } = await splitChanges(objects, source, changes, reaches, await matcherOf(testPaths));
  return editTree(objects, source, toTestsOnly);
}
