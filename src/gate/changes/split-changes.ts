import type { ObjectStore } from '../../git/objects.ts';
import { type Change, diffTrees, editTree, MODE, type TreeEdits, type TreeEntry } from '../../git/trees.ts';
import { surplus } from '../../system/lines.ts';
import { type CheckScripts, checkScriptsAt } from '../../toolchains/check-scripts.ts';
import { isCode, isHarness } from '../../toolchains/file-kinds.ts';
import { matcherOf } from '../../toolchains/globs.ts';
import { codeLines } from '../../toolchains/syntax.ts';
import { roleOf } from './judging-kind.ts';
import { isSamePart } from './mixed-files.ts';
import { type JudgingEdit, readEdits, type TestEdit } from './test-edits.ts';
import { type Versions, versionsOf } from './versions.ts';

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
  /** The changed source files that are code, whole. */
  sourceVersions: Versions[];
  /** Made to the old tree, these give the new judging files on the old source. */
  toTestsOnly: TreeEdits;
  /** Made to the new tree, these give the old judging files on the new source. */
  toSourceOnly: TreeEdits;
  /** The new file at `path`, with `judging` for its judging part. */
  withJudgingPart(path: string, judging: string): string;
}

/**
 * `isListed` says which paths `verification.test_paths` names. `mayJudge` says which others are taken to judge for
 * their place in the check alone.
 */
export async function splitChanges(
  objects: ObjectStore,
  oldTree: string,
  changes: readonly Change[],
  scripts: readonly CheckScripts[],
  isListed: (path: string) => boolean,
  mayJudge: (file: Versions) => Promise<boolean> = async () => false,
): Promise<SplitChanges> {
  // The check may get to the project's test script by a way that cannot be followed, such as a wrapper.
  const callees = [...scripts, await checkScriptsAt(objects, oldTree, 'npm test')].flatMap((each) => each.callees);
  const called = new Set(callees.flatMap(({ type, name, judges }) => (judges && type !== 'file' ? name : [])));
  const toTestsOnly = new Map<string, string | TreeEntry | undefined>();
  const toSourceOnly = new Map(toTestsOnly);
  const crossers = new Map<string, (judging: string) => string>();
  const judging: JudgingEdit[] = [];
  const source: Omit<SourceEdit, 'added'>[] = [];
  const sourceVersions: Versions[] = [];
  let hasSource = false;
  for (const change of changes) {
    const file = await versionsOf(objects, change);
    const { path, before, after } = file;
    const { kind: whole, mixture, presumed } = await roleOf(file, { callees, called, isListed, mayJudge });
    const [was, is] = [before, after].map((text) => (text && mixture?.judging(text)) || undefined);
    const mixed = mixture && !isSamePart(was, is) ? mixture : undefined;
    const kind = mixed ? undefined : whole;
    // Making a script executable mends it, and alters nothing that it expects.
    if (kind && (change.before?.id !== change.after?.id || change.after?.mode !== MODE.executable)) {
      judging.push({ ...file, kind, presumed });
      toTestsOnly.set(path, change.after);
      toSourceOnly.set(path, change.before);
      continue;
    }
    if (mixed) {
      judging.push({ path, kind: mixed.kind, before: was, after: is });
      if (before !== undefined) toTestsOnly.set(path, mixed.cross(before, after ?? ''));
      if (after !== undefined) toSourceOnly.set(path, mixed.cross(after, before ?? ''));
      // An inline test has only been given other names, so its lines are still where they were.
      const lines = was?.split('\n') ?? [];
      const withLines = (now: readonly string[]): string =>
        mixed.cross(after ?? '', before ?? '').replace(/.+/g, (line) => now[lines.indexOf(line)] ?? line);
      crossers.set(path, (part) =>
        isHarness(mixed.kind) ? mixed.cross(after ?? '', part) : withLines(part.split('\n')),
      );
    }
    const rest = (text = ''): string => mixed?.cross(text, '').trim() ?? text;
    hasSource ||= !mixed || rest(before) !== rest(after);
    if (!isCode(path, after ?? before)) continue;
    const [oldLines, lines] = [await productLines(path, before, was), await productLines(path, after, is)];
    source.push({ path, lines, oldLines, inlineTests: is });
    sourceVersions.push({ path, before: before && rest(before), after: after && rest(after) });
  }
  return {
    judging: await readEdits(judging, sourceVersions),
    source: withAddedLines(source),
    sourceVersions,
    hasSource,
    toTestsOnly,
    toSourceOnly,
    withJudgingPart: (path, part) => crossers.get(path)?.(part) ?? part,
  };
}

async function productLines(path: string, text = '', inlineTests = ''): Promise<string[]> {
  const tests = inlineTests.split('\n');
  return (await codeLines(path, text)).map((line, at) => (tests[at] ? '' : line));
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
  const scripts = [await checkScriptsAt(objects, source, command), await checkScriptsAt(objects, tests, command)];
  const { judging, toTestsOnly } = await splitChanges(objects, source, changes, scripts, await matcherOf(testPaths));
  // A build file lists the source of its own tree.
  const builds = judging.flatMap(({ kind, path }) => (kind === 'build' ? path : []));
  return editTree(objects, source, new Map([...toTestsOnly].filter(([path]) => !builds.includes(path))));
}
