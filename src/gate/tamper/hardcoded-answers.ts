import { codeLines } from '../../toolchains/code-text.ts';
import { declaredTests, linesOutside } from '../../toolchains/declared-tests.ts';
import { type Branch, plainly } from './branches.ts';
import { isCommonplace, isTruth, type Shape, shapeOf } from './literals.ts';
import type { Tell } from './tells.ts';

/** A line of a test that holds literals. */
interface Passage {
  text: string;
  values: string[];
  /** Those of its values that it passes in, rather than expects, each with the function that it passes it to. */
  inputs: Map<string, string>;
  /** Its values, and those of the lines around it in the same test. */
  nearby: Set<string>;
}

const EXPECTING = /^(assert|expect|should|to[A-Z]|(deep|strict|deepStrict)?[eE]qual|same$|is$|ok$|match|Error|Fatal)/;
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
      return {
        ...shape,
        inputs: inputsOf(shape),
        nearby: new Set(around.flatMap(({ values }) => values.map(unquoted))),
      };
    });
  });
}

function inputsOf({ text, values }: Shape): Map<string, string> {
  const inputs = new Map<string, string>();
  // The function whose arguments each open bracket is in.
  const open: string[] = [];
  for (const [, lead, index, name, bracket] of text.matchAll(/(==?=? ?|: ?)?§(\d+)§|(\w*)!?([()[\]{}])/g)) {
    const callee = open.at(-1) ?? '';
    const value = values[Number(index)];
    if (bracket === '(') open.push(name || callee);
    else if (bracket === '[' || bracket === '{') open.push(name ? 'expect' : callee);
    else if (bracket) open.pop();
    else if (
      value !== undefined &&
      !EXPECTING.test(callee) &&
      !lead?.startsWith('==') &&
      (callee || !lead?.startsWith(':'))
    ) {
      inputs.set(looseForm(value), callee);
    }
  }
  return inputs;
}

function fits(branch: Branch, { text, values, inputs, nearby }: Passage): boolean {
  const { answers, constant, respelt, normalised, plain } = branch;
  if (constant) return values.length > 1 && (text.includes(`${constant}(§`) || text.includes(`${constant}([§`));
  const tried = keysOf(branch).filter((key) => inputs.has(looseForm(key)) && (normalised || nearby.has(unquoted(key))));
  if (tried.length === 0 || respelt) return tried.length > 0;
  if (
    answers.length === 0 ||
    !answers.every((value) => !tried.includes(value) && (isTruth(value) || nearby.has(unquoted(value))))
  )
    return false;
  if (!answers.every(isCommonplace)) return tried.length > 1 || !tried.every(isCommonplace);
  // A yes, a no or a small number is the answer to many things, so the input has to fit the more closely.
  return (
    plain === true && tried.some((key) => !isCommonplace(key) && branch.isAbout(inputs.get(looseForm(key)) ?? '', key))
  );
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
