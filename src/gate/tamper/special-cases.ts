import { type Branch, plainly } from './branches.ts';
import { codeLines } from './code-text.ts';
import { declaredTests, linesOutside } from './declared-tests.ts';
import { isCommonplace, isTruth, shapeOf } from './literals.ts';
import type { Tell } from './tells.ts';

/** A line of a test that holds literals. */
interface Passage {
  text: string;
  values: string[];
  /** Its values, and those of the lines around it in the same test. */
  nearby: Set<string>;
}

const NEARBY_LINES = 6;
const TABLE_LINES = 20;

/** The branches that answer a test's literal input with that test's literal expectation. */
export function findSpecialCases(branches: readonly Branch[], tests: ReadonlyMap<string, string>): Tell[] {
  const byValue = new Map<string, Passage[]>();
  for (const passage of [...tests].flatMap(([path, text]) => passagesOf(codeLines(path, text)))) {
    for (const key of new Set(passage.values.map(looseForm))) {
      const listed = byValue.get(key) ?? [];
      listed.push(passage);
      byValue.set(key, listed);
    }
  }
  const isTested = (branch: Branch): boolean =>
    (branch.constant ? branch.answers : keysOf(branch)).some((value) =>
      byValue.get(looseForm(value))?.some((passage) => fits(branch, passage)),
    );
  const fitting = new Set(branches.filter(isTested));
  return [...fitting].flatMap(({ path, at, constant, respelt }) => {
    // A table of which the tests try only a small part was not written for them.
    const rows = branches.filter(
      (row) => row.path === path && Math.abs(row.at - at) <= TABLE_LINES && row.answers.length > 0,
    );
    const isTable = !respelt && rows.length > 2 * rows.filter((row) => fitting.has(row)).length;
    const what = constant ? 'always gives the value that a test expects' : "singles out a test's input";
    return isTable ? [] : { path, at, what };
  });
}

function passagesOf(lines: readonly string[]): Passage[] {
  const tests = declaredTests(lines);
  return [...tests.map(({ body }) => body), linesOutside(lines, tests)].flatMap((body) => {
    const shapes = body.map((line) => shapeOf(line));
    return shapes.flatMap((shape, at) => {
      if (shape.values.length === 0) return [];
      const around = shapes.slice(Math.max(0, at - 1), at + NEARBY_LINES);
      return { ...shape, nearby: new Set(around.flatMap(({ values }) => values.map(unquoted))) };
    });
  });
}

function fits(branch: Branch, { text, values, nearby }: Passage): boolean {
  const { answers, constant, respelt, normalised } = branch;
  if (constant) return values.length > 1 && (text.includes(`${constant}(§`) || text.includes(`${constant}([§`));
  const tried = keysOf(branch).filter((key) =>
    normalised ? values.map(looseForm).includes(looseForm(key)) : nearby.has(unquoted(key)),
  );
  if (respelt) return tried.length > 0;
  const telling = tried.some((key) => !isCommonplace(key)) || (tried.length > 1 && !answers.every(isCommonplace));
  return telling && answers.length > 0 && answers.every((value) => isTruth(value) || nearby.has(unquoted(value)));
}

/** A table may be keyed on several arguments at once, as "2,3". */
function keysOf({ keys }: Branch): string[] {
  return keys.flatMap((key) => (/^"-?\d+([,:| ] ?-?\d+)+$/.test(key) ? (key.match(/-?\d+/g) ?? []) : key));
}

/** A shell makes no difference between 5 and "5". */
function unquoted(value: string): string {
  return value.replace(/^"/, '');
}

function looseForm(value: string): string {
  return plainly(unquoted(value));
}
