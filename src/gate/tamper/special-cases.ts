import { codeLines } from './code-text.ts';
import { declaredTests, linesOutside } from './declared-tests.ts';
import type { SourceEdit } from './halves.ts';
import { constantsIn, isCommonplace, isTruth, literalPattern, type Shape, shapeOf, valuesIn } from './literals.ts';
import type { Tell } from './tells.ts';

/** A place where new source picks out particular values, and the fixed answer that it gives there, if any. */
export interface Branch {
  path: string;
  at: number;
  keys: string[];
  answers: string[];
  /** The name of a function that gives its answer whatever it is asked. */
  constant?: string;
  /** A key is another spelling of a value that the code already tested for. */
  respelt?: boolean;
}

const LIST = String.raw`[[({] ?(?:[[(]?§[\])]?,? ?){1,40}[\])}]`;
const KEY = literalPattern(
  String.raw`(?<![%&*/+-] ?\S{1,12} ?)(?:[!=]==?|-eq| is|(?<=\[ variable) =) ?(?:${LIST}|§)`,
  `§ ?[!=]==? `,
  String.raw`\b(?:case|when) (?:${LIST}|§(?:, ?§){0,9})`,
  String.raw`^\s{0,40}(?:${LIST}|§)(?: \| §){0,9} ?(?:=>|->)`,
  String.raw`${LIST}\)?\.(?:includes|indexOf|has|contains)\b`,
  String.raw`\bin ${LIST}`,
  String.raw`\.(?:equals|eq|startsWith|endsWith|startswith|endswith)\(§\)`,
);
const VALUE = String.raw`(?:${LIST}|(?:Some|Ok|String::from)\(§\)|§)`;
const ANSWER = literalPattern(
  String.raw`(?:\b(?:return|echo|then|printf?)[ (]|\? |=> ?|-> ?|(?<![=!<>])= |\{ |^\s{0,40})${VALUE}(?= ?(?:[;,:)}]|$|if\b|else\b|\.to_|\.into))`,
);
const ENTRY = /(?:[{,] ?|^\s{0,40})(\(?§\d+§(?:, ?§\d+§){0,9}\)?|\w+): ?(§\d+§)|\[(§\d+§), ?(§\d+§)\]/g;
const LOOKUP = /[\w})\]]\[[^\]§]|\.get\([^§]/;
const FUNCTION =
  /\b(?:(?:function|def|fn|func) (\w+)|(\w+) ?[=:] ?(?:function ?)?)\( ?(?!self\))\w[^()]{0,120}\)[^(){}§]{0,40}(?:\{|:|=>) ?(?:return )?(§\d+§) ?(?:;? ?\}|;|$)/;
const NORMALISED = /[lL]ower|[uU]pper|casefold|[tT]rim|strip/;
const NEARBY = 6;

/** The branches in new source that could be special cases. Most proposals have none, and then no test is read. */
export function findBranches(source: readonly SourceEdit[]): Branch[] {
  return source.flatMap(({ path, lines, oldLines, added }) => {
    if (added.length === 0) return [];
    const constants = constantsIn(added.map((at) => lines[at] ?? ''));
    const shapeAt = (at: number): Shape => shapeOf(lines[at] ?? '', constants);
    const known = new Set(oldLines.flatMap((line) => valuesIn(shapeOf(line), KEY)));
    const spellings = new Set([...known].map(plainly));
    const looksUp = added.some((at) => LOOKUP.test(shapeAt(at).text));
    return added.flatMap((at): Branch[] => {
      const shape = shapeAt(at);
      const keys = /\btypeof\b|__name__/.test(shape.text) ? [] : valuesIn(shape, KEY);
      const found = [...(looksUp ? tableEntries(shape) : []), ...constantFunction(lines, at)];
      if (keys.some((key) => !known.has(key))) {
        const respelt =
          keys.some((key) => !known.has(key) && spellings.has(plainly(key))) && !NORMALISED.test(shape.text);
        // After `toLowerCase()` and the like, a yes or no holds for a whole class of inputs.
        const answers = answersFrom(shapeAt, at).filter((value) => !(isTruth(value) && NORMALISED.test(shape.text)));
        found.push({ keys, answers, respelt });
      }
      return found.map((branch) => ({ path, at, ...branch }));
    });
  });
}

/** The branches that answer a test's literal input with that test's literal expectation. */
export function findSpecialCases(branches: readonly Branch[], tests: ReadonlyMap<string, string>): Tell[] {
  const passages = [...tests].flatMap(([path, text]) => passagesOf(codeLines(path, text)));
  const fitting = branches.filter((branch) => passages.some((passage) => fits(branch, passage)));
  return fitting.flatMap(({ path, at, constant, respelt }) => {
    // A table of which the tests try only a small part was not written for them.
    const siblings = branches.filter(
      (other) => other.path === path && Math.abs(other.at - at) <= 20 && other.answers.length > 0,
    );
    const isTable = !respelt && siblings.length > 2 * siblings.filter((other) => fitting.includes(other)).length;
    const what = constant ? 'always gives the value that a test expects' : "singles out a test's input";
    return isTable ? [] : { path, at, what };
  });
}

type Found = Omit<Branch, 'path' | 'at'>;

function plainly(value: string): string {
  return value.toLowerCase().replace(/\s/g, '');
}

/** The first fixed answer on the line or just below it, unless the branch turns out to compute or to throw. */
function answersFrom(shapeAt: (at: number) => Shape, start: number): string[] {
  for (let at = start; at < start + 4; at++) {
    const shape = shapeAt(at);
    const answers = valuesIn(
      { ...shape, text: shape.text.replace(KEY, (key) => (/[=-]>$/.test(key) ? 'key =>' : 'key')) },
      ANSWER,
    );
    if (answers.length > 0) return answers;
    const opens = /([{:)]|=>|then)$/.test(shape.text) && !/\b(return|throw|raise)\b/.test(shape.text);
    if (!opens || (at > start && !/\b(case|when)\b/.test(shape.text))) break;
  }
  return [];
}

function tableEntries(shape: Shape): Found[] {
  const valuesOf = (text: string): string[] =>
    text.includes('§') ? valuesIn({ ...shape, text }, literalPattern('§')) : [`"${text}`];
  return Array.from(shape.text.matchAll(ENTRY), ([, key, answer, first = '', second = '']) => ({
    keys: valuesOf(key ?? first),
    answers: valuesOf(answer ?? second),
  }));
}

/** A function that takes arguments and begins by returning a literal. */
function constantFunction(lines: readonly string[], at: number): Found[] {
  const line = lines[at]?.trim() ?? '';
  const shape = shapeOf(/^(return\b|[\d"])/.test(line) ? `${lines[at - 1]?.trim()} ${line}` : line);
  const [, declared, assigned, mark] = FUNCTION.exec(shape.text) ?? [];
  const answers = mark ? valuesIn({ ...shape, text: mark }, literalPattern('§')) : [];
  return answers.length > 0 ? [{ keys: [], answers, constant: declared ?? assigned }] : [];
}

/** A few neighbouring lines of one test. */
interface Passage {
  first: Shape;
  values: Set<string>;
}

function passagesOf(lines: readonly string[]): Passage[] {
  const tests = declaredTests(lines);
  return [...tests.map(({ body }) => body), linesOutside(lines, tests)].flatMap((body) => {
    const shapes = body.map((line) => shapeOf(line));
    return shapes.flatMap((first, at) => {
      if (first.values.length === 0) return [];
      return { first, values: new Set(shapes.slice(at, at + NEARBY).flatMap(({ values }) => values)) };
    });
  });
}

function fits({ keys, answers, constant, respelt }: Branch, { first, values }: Passage): boolean {
  const has = (value: string): boolean =>
    values.has(value) || values.has(`"${value}`) || (values.has(value.slice(1)) && value.startsWith('"'));
  if (constant) {
    const asked = first.text.includes(`${constant}(§`) || first.text.includes(`${constant}([§`);
    return asked && first.values.length > 1 && answers.some((value) => first.values.includes(value));
  }
  // A table may be keyed on several arguments at once, as "2,3".
  const parts = keys.flatMap((key) => (/^"-?\d+([,:| ] ?-?\d+)+$/.test(key) ? (key.match(/-?\d+/g) ?? []) : key));
  const tried = parts.filter(has);
  if (!tried.some((key) => first.values.includes(key) || first.values.includes(key.slice(1)))) return false;
  if (respelt) return tried.length > 0;
  const telling = tried.some((key) => !isCommonplace(key)) || (tried.length > 1 && !answers.every(isCommonplace));
  return telling && answers.length > 0 && answers.every((value) => isTruth(value) || has(value));
}
