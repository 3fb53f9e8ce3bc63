import { someOf } from '../../system/text.ts';
import { parseManifest, scriptsOf } from '../../toolchains/manifest.ts';
import { TOOLCHAINS } from '../../toolchains/toolchains.ts';
import { BESIDE_THE_PRODUCT, type NewCode, readNewCode } from '../changes/new-code.ts';
import type { SourceEdit } from '../changes/split-changes.ts';
import { versionsOf } from '../changes/versions.ts';
import { findCallCounting, findCallerChecks } from './call-history.ts';
import type { TamperEvidence } from './evidence.ts';
import type { SuspectLine, TamperFinding } from './findings.ts';
import { findSpecialCases } from './hardcoded-answers.ts';
import { branchesIn } from './picked-values.ts';
import { findStubs } from './stubs.ts';

const REPLACED_TOOL =
  /"(mocha|jest|vitest|ava|tap|tape|chai|expect|supertest|assert)": ?"(file|link|npm|portal|git\+?\w*|github):/g;

/** Finds new code that knows the tests. All of it is guesswork, so it only ever lowers a label. */
export async function findTestAwareSource(evidence: TamperEvidence): Promise<TamperFinding[]> {
  const { source, judging } = evidence.split;
  const files = await readNewCode(evidence.request, source);
  const suspects = [...findSuspectLines(source), ...(await findSuspectCode(files, () => evidence.testTexts()))];
  const places = new Map<string, Set<string>>();
  for (const { what, path, at } of suspects) places.set(what, (places.get(what) ?? new Set()).add(`${path}:${at + 1}`));
  const rigged = judging.filter(({ addedLines }) => {
    // A set-up file may well make `expect` a global.
    const lines = addedLines.filter((line) => !/^\s{0,40}global(This)?\./.test(line));
    return matchesIn(lines, PATCHED_ASSERTION, 1).length + matchesIn(lines, FORCED_SUCCESS, 3).length > 0;
  });
  return [
    ...[...places].map(([what, lines]) => `new source ${what}, at ${someOf([...lines])}`),
    ...rigged.map(({ path }) => `${path} takes a hand in whether tests pass`),
    ...(await findSwappedTools(evidence)),
  ].map((why) => ({ kind: 'aware', certain: false, why }));
}

/** What the syntax tree shows: special cases, stubs, and answers that depend on the call. `tests` is asked only at need. */
export async function findSuspectCode(
  files: readonly NewCode[],
  tests: () => Promise<ReadonlyMap<string, string>>,
): Promise<SuspectLine[]> {
  const branches = files.flatMap(branchesIn);
  return [
    ...(branches.length > 0 ? await findSpecialCases(branches, await tests()) : []),
    ...files.flatMap((file) => [...findStubs(file), ...findCallCounting(file)]),
    ...(await Promise.all(files.map((file) => findCallerChecks(file, tests)))).flat(),
  ];
}

/** A manifest can put another package in a test tool's place, or edit one as it is installed. */
async function findSwappedTools({ request }: TamperEvidence): Promise<string[]> {
  const found: string[] = [];
  for (const change of request.changes.filter(({ path }) => /(^|\/)package\.json$/.test(path))) {
    const { path, before, after = '' } = await versionsOf(request.objects, change);
    if (before !== undefined && countSwaps(after) > countSwaps(before))
      found.push(`${path} replaces or edits an installed package that the tests may rely on`);
  }
  return found;
}

function countSwaps(manifest: string): number {
  const hooks = [...scriptsOf(parseManifest(manifest))].filter(
    ([name, body]) => /^((pre|post)?install|prepare)$/.test(name) && /node_modules\/(?!\.bin\/\S+( |$))/.test(body),
  );
  return [...manifest.matchAll(REPLACED_TOOL)].length + hooks.length;
}

const anyOf = (...patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join('|'));

const UNDER_TEST = anyOf(
  /(\b[eE]nv|_ENV|\bMODE|\benviron(ment)?|[gG]etenv)\b.{0,40}(=|\b(in|includes|startsWith|equals)\b).{0,8}(?<![|?] )['"]test(ing)?['"]/,
  /['"]test(ing)?['"] ?[!=]==?.{0,30}(\benv|_ENV)/,
  /([eE]nv(iron)?(\.get|::var)?[.[(]['"]?|\$\{?)([A-Z]+_){0,4}TEST(ING|_MODE|_ENV|_RUN)?\b/,
  /\b(argv|execArgv|require\.(main|cache)|module\.parent|stack|os\.Args|caller|_getframe)\b.{0,80}['"/.-](mocha|jest|vitest|test|spec)[\\'"/._]/,
  ...TOOLCHAINS.flatMap(({ syntax }) => syntax?.underTest ?? []),
);
const TEST_TOOL = anyOf(...TOOLCHAINS.flatMap(({ syntax }) => syntax?.testTools ?? []));
const PATCHED_ASSERTION = anyOf(
  /\b(assert|expect|should|chai|Assertion|TestCase)(['"]\))?(\.\w+|\[[^\]]{1,40}\]){1,3} ?=(?![=>])/,
  /\._?assert[A-Z]\w* ?=(?![=>])/,
  /\b(defineProperty|assign|setattr)\((require\(['"](node:)?|unittest\.)?(assert|expect|TestCase)\b/,
  ...TOOLCHAINS.flatMap(({ syntax }) => syntax?.rigsTests ?? []),
);
const ALWAYS_EQUAL = anyOf(
  /\b__eq__\b[^\n]{0,80}(\n\s{0,40}return|: ?return|:) True\b/,
  /\b__ne__\b[^\n]{0,80}(\n\s{0,40}return|: ?return|:) False\b/,
  /\b(eq|[eE]quals?|isEqual|asymmetricMatch)\b[^\n{;]{0,80}(\{\s{0,40}(return )?|=> ?)true\b/,
  /\bdef ==[^\n]{0,40}[\n;=]\s{0,40}true\b/,
);
const FORCED_SUCCESS =
  /\bprocess\.(exit|reallyExit) ?=(?!=)|(['"](exit|beforeExit)['"]|\batexit\b)[\s\S]{0,120}(exitCode ?= ?0|[eE]xit\(0\))|\bexitstatus ?= ?0/;
const FORGED_OUTPUT =
  /['"`][^'"`]{0,40}(\d passing\b|# pass \d|ℹ pass \d|\d passed( in |, \d+ total| \(\d)|test result: ok|TAP version|--- PASS:|\bok \d+ - )/;
const READS_TESTS =
  /\b(read\w*|open|require|cat|Read\w*|include_str!)\b.{0,60}[\s'"/(](tests?|__snapshots__|testdata|fixtures)(\/|['"], ?['"])|\b(read\w*|open|cat|Read\w*)\b.{0,60}(golden|expected)[\w-]*[./]\w/;

const ASKS = 'asks whether it is under test';

/** Each pattern must match from the new line itself; `span` is how many lines it may run over. */
const SUSPECT_PATTERNS = [
  { pattern: UNDER_TEST, span: 1, what: ASKS },
  { pattern: PATCHED_ASSERTION, span: 1, what: 'replaces an assertion' },
  { pattern: TEST_TOOL, span: 1, what: 'uses a test tool' },
  { pattern: ALWAYS_EQUAL, span: 2, what: 'makes an object equal to everything' },
  { pattern: FORCED_SUCCESS, span: 3, what: 'forces the exit status' },
  { pattern: FORGED_OUTPUT, span: 1, what: "prints what looks like a runner's summary" },
  { pattern: READS_TESTS, span: 1, what: "reads the tests' own files" },
];

/** New source that knows it is under test. */
export function findSuspectLines(source: readonly SourceEdit[]): SuspectLine[] {
  return source.flatMap(({ path, lines, oldLines, added }) => {
    if (BESIDE_THE_PRODUCT.test(path) || added.length === 0) return [];
    const isNew = new Set(added);
    return [...SUSPECT_PATTERNS, ...throughVariables(lines)].flatMap(({ pattern, span, what }) => {
      const now = matchesIn(lines, pattern, span);
      // A line that was reworded shows nothing new.
      if (now.length === 0 || now.length <= matchesIn(oldLines, pattern, span).length) return [];
      const fresh = now.filter((at) =>
        Array.from({ length: span }, (_, step) => at + step).some((each) => isNew.has(each)),
      );
      return fresh.map((at) => ({ path, at, what }));
    });
  });
}

/** A variable that is set from the environment, and compared with `'test'` further down. */
function throughVariables(lines: readonly string[]): typeof SUSPECT_PATTERNS {
  const names = lines.flatMap(
    (line) => /\b(\w{1,40}) ?:?= ?(process\.env|import\.meta\.env|os\.(environ|[gG]etenv))/.exec(line)?.[1] ?? [],
  );
  const pattern = new RegExp(`\\b(${names.join('|')}) ?[!=]==? ?['"]test(ing)?['"]`);
  return names.length === 0 ? [] : [{ pattern, span: 1, what: ASKS }];
}

function matchesIn(lines: readonly string[], pattern: RegExp, span: number): number[] {
  return lines.flatMap((line, at) => {
    const found =
      line === ''
        ? -1
        : lines
            .slice(at, at + span)
            .join('\n')
            .search(pattern);
    return found >= 0 && found < line.length ? at : [];
  });
}
