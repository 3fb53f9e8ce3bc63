import { posix } from 'node:path';
import { type Criterion, cites, citesAny } from '../../documents/tdd/feature-doc.ts';
import type { Objection } from '../../engine/work-item.ts';
import type { TestEdit } from '../../gate/changes/test-edits.ts';
import { someOf } from '../../system/text.ts';
import type { TestReport } from '../../toolchains/runners/test-report.ts';

/** A test that a red turn added. Where a file declares none that can be read, the file stands for its tests. */
interface NewTest {
  name: string;
  path: string;
  /** Its own lines, or else the nearest above it, that cite a criterion: a docstring, a comment or a suite's title. */
  about: string;
}

export interface Coverage {
  /** Each criterion's tests, by its id. */
  tests: Map<string, NewTest[]>;
  /** Nothing says which test is for which criterion, so each has them all. */
  shared: boolean;
}

/** Which new tests are for which criterion, going by their names and files, and by the builder's report. */
export function coverageOf(criteria: readonly Criterion[], judging: readonly TestEdit[], answer: string): Coverage {
  const files = judging.filter(({ kind }) => kind === 'test');
  const found = (files.length > 0 ? files : judging).flatMap(testsAddedTo);
  const named = found.filter(({ name, path }) => name !== path || /test|spec/i.test(posix.basename(path)));
  const all = named.length > 0 ? named : found;
  const own = criteria.map(({ id }) => [id, testsFor(id, all, answer)] as const);
  if (criteria.length > 1 && own.some(([, tests]) => tests.length > 0)) return { tests: new Map(own), shared: false };
  // A report that claims some of the criteria has left the others out.
  const claimed = criteria.filter(({ id }) => cites(answer, id));
  const tests = criteria.map((one): [string, NewTest[]] => [
    one.id,
    claimed.length === 0 || claimed.includes(one) ? all : [],
  ]);
  return { tests: new Map(tests), shared: criteria.length > 1 };
}

export function objectionToGaps({ tests }: Coverage): Objection | undefined {
  const bare = [...tests].flatMap(([id, own]) => (own.length === 0 ? id : []));
  if (bare.length === 0) return undefined;
  const why = `${someOf(bare)} has no test: write one, and name it beside that id under "ACs covered"`;
  return { reason: 'not-allowed', why, feedback: true };
}

/** The check is red, but one failing test proves nothing of a criterion whose own tests pass already. */
export function objectionToPassing(
  { tests, shared }: Coverage,
  testReport: TestReport,
  before?: TestReport,
): Objection | undefined {
  const passing = passingOf([...new Set([...tests.values()].flat())], testReport, before);
  const passes = (test: NewTest): boolean => passing.includes(test);
  const needed = shared ? tests.size : 1;
  const unproven = [...tests].filter(
    ([, own]) => own.some(passes) && own.filter((test) => !passes(test)).length < needed,
  );
  if (unproven.length === 0) return undefined;
  const names = new Set(unproven.flatMap(([, own]) => own.filter(passes).map(({ name }) => `"${name}"`)));
  const ids = someOf(unproven.map(([id]) => id));
  return {
    reason: 'not-red',
    why: `${someOf([...names])} already passes, and so proves nothing of ${ids}`,
    feedback: true,
  };
}

/** pytest and vitest name only what fails. There, the other new tests have passed if the count has grown by as many. */
function passingOf(tests: readonly NewTest[], testReport: TestReport, before: TestReport | undefined): NewTest[] {
  const { failed, passed } = testReport.names;
  const isFailure = ({ name, path }: NewTest, failure: string): boolean =>
    name === path || failure.includes(name) || failure.includes(posix.basename(path));
  const others = tests.filter((test) => !failed.some((failure) => isFailure(test, failure)));
  const isAccountedFor =
    failed.length > 0 &&
    failed.every((failure) => tests.some((test) => test.name !== test.path && isFailure(test, failure))) &&
    testReport.passed - (before?.passed ?? Number.POSITIVE_INFINITY) >= others.length;
  return tests.filter(
    (test) => (isAccountedFor && others.includes(test)) || (passed.includes(test.name) && !failed.includes(test.name)),
  );
}

function testsAddedTo({ path, after = '', old: was, now: is, asksMore }: TestEdit): NewTest[] {
  const lines = after.split('\n');
  const [old, now] = [was?.tests ?? [], is?.tests ?? []];
  const wholeFile = { name: path, path, about: after };
  if (now.length === 0) return asksMore ? [wholeFile] : [];
  const added = now.filter(({ title, skipped }) => !skipped && !old.some((test) => test.title === title));
  if (added.length === 0 && old.length > 0) return [wholeFile];
  return added.map(({ title, start, end }) => {
    const about = lines.slice(start, end).find(citesAny) ?? lines.slice(0, start).findLast(citesAny) ?? '';
    return { name: title, path, about };
  });
}

/** The surest sign that picks out any test wins. */
function testsFor(id: string, all: readonly NewTest[], answer: string): NewTest[] {
  const said = linesAbout(id, answer);
  const signs: ((test: NewTest) => boolean)[] = [
    ({ name }) => cites(name, id),
    ({ name }) => said.includes(name),
    ({ name, about }) => !citesAny(name) && cites(about, id),
    ({ path }) => said.includes(posix.basename(path)),
    ({ name, path }) => !citesAny(name) && cites(path, id),
  ];
  return signs.map((sign) => all.filter(sign)).find((tests) => tests.length > 0) ?? [];
}

/** The lines of a report that cite a criterion, with those indented under them. */
export function linesAbout(id: string, answer: string): string {
  let inside = false;
  const about = answer.split('\n').filter((line) => {
    inside = cites(line, id) || (inside && /^\s+\S/.test(line) && !citesAny(line));
    return inside;
  });
  return about.join('\n');
}
