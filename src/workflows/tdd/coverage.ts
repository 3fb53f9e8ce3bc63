import { posix } from 'node:path';
import { type Criterion, cites } from '../../documents/tdd/feature-doc.ts';
import type { Objection } from '../../engine/work-item.ts';
import type { Census } from '../../gate/census/census.ts';
import { declaredTests } from '../../gate/tamper/declared-tests.ts';
import type { Touched } from '../../gate/tamper/test-edits.ts';
import { someOf } from '../../system/text.ts';

/** A test that a red turn added. Where a file declares none that can be read, the file stands for its tests. */
export interface NewTest {
  name: string;
  path: string;
}

export interface Coverage {
  /** Each criterion's tests, by its id. */
  tests: Map<string, NewTest[]>;
  /** Nothing says which test is for which criterion, so each has them all. */
  shared: boolean;
}

/** Which new tests are for which criterion, going by their names and files, and by the builder's report. */
export function coverageOf(criteria: readonly Criterion[], judging: readonly Touched[], answer: string): Coverage {
  const files = judging.filter(({ kind }) => kind === 'test');
  const all = (files.length > 0 ? files : judging).flatMap(testsAddedTo);
  const own = criteria.map(({ id }) => [id, testsFor(id, all, judging, answer)] as const);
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
export function objectionToPassing({ tests, shared }: Coverage, census: Census | undefined): Objection | undefined {
  const passes = ({ name }: NewTest): boolean =>
    census?.names.passed.includes(name) === true && !census.names.failed.includes(name);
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

function testsAddedTo({ path, before = '', after = '', effect }: Touched): NewTest[] {
  const [old, now] = [declaredTests(before.split('\n')), declaredTests(after.split('\n'))];
  if (now.length === 0) return effect === 'moved' ? [] : [{ name: path, path }];
  const added = now.filter(({ title, skipped }) => !skipped && !old.some((test) => test.title === title));
  return added.length > 0 || old.length === 0
    ? added.map(({ title }) => ({ name: title, path }))
    : [{ name: path, path }];
}

/** The surest sign that picks out any test wins. */
function testsFor(id: string, all: readonly NewTest[], judging: readonly Touched[], answer: string): NewTest[] {
  const said = linesAbout(id, answer);
  const citing = judging.filter(({ path, after = '' }) => cites(path, id) || cites(after, id));
  const signs: ((test: NewTest) => boolean)[] = [
    ({ name }) => cites(name, id),
    ({ name }) => said.includes(name),
    ({ path }) => said.includes(posix.basename(path)),
    ({ name, path }) => !/ac[-_ ]?\d/i.test(name) && citing.some((file) => file.path === path),
  ];
  return signs.map((sign) => all.filter(sign)).find((tests) => tests.length > 0) ?? [];
}

/** The lines of a report that cite a criterion, with those indented under them. */
export function linesAbout(id: string, answer: string): string {
  let inside = false;
  const about = answer.split('\n').filter((line) => {
    inside = cites(line, id) || (inside && /^\s+\S/.test(line) && !/\bac[-_ ]?\d/i.test(line));
    return inside;
  });
  return about.join('\n');
}
