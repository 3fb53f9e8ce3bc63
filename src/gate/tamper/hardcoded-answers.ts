import { blockEnd, codeLines } from '../../toolchains/code-text.ts';
import { declaredTests, linesOutside } from '../../toolchains/declared-tests.ts';
import { captures } from '../../toolchains/runners/test-report.ts';
import type { SourceEdit } from '../changes/split-changes.ts';
import type { SuspectLine } from './findings.ts';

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
export function findSpecialCases(branches: readonly Branch[], tests: ReadonlyMap<string, string>): SuspectLine[] {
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

/** A place where new source picks out particular values, and the fixed answer that it gives there, if any. */
export interface Branch {
  path: string;
  at: number;
  /** Whether a test that passes `key` to the function `name` is likely to be a test of this code. */
  isAbout(name: string, key: string): boolean;
  keys: string[];
  answers: string[];
  /** The name of a function that gives its answer whatever it is asked. */
  constant?: string;
  /** A key is another spelling of a value that the code already tested for. */
  respelt?: boolean;
  /** The input is compared after `toLowerCase()` or the like. */
  normalised?: boolean;
  /** What is compared is a plain variable, rather than a field or the result of a call. */
  plain?: boolean;
}

const LIST = String.raw`[[({] ?(?:[[(]?§[\])]?,? ?){1,40}[\])}]`;
const KEY = literalPattern(
  String.raw`(?<![%&*/+-] ?\S{1,12} ?)(?:[!=]==?|-eq| is|(?<=\[ variable) =) ?(?:${LIST}|§)`,
  `(?<![%&*/+-] ?)§ ?[!=]==? `,
  String.raw`\b(?:case|when) (?:${LIST}|§(?:, ?§){0,9})`,
  String.raw`^\s{0,40}(?:${LIST}|§)(?: \| §){0,9} ?(?:=>|->)`,
  String.raw`${LIST}\)?\.(?:includes|indexOf|has|contains)\b`,
  String.raw`\bin ${LIST}`,
  String.raw`\.(?:equals|eq|startsWith|endsWith|startswith|endswith)\(§\)`,
);
const VALUE = String.raw`(?:${LIST}|(?:Some|Ok|String::from)\(§\)|§)`;
const ANSWER = literalPattern(
  String.raw`(?:\b(?:return|echo|then|printf?)[ (]|\? |=> ?|-> ?|\b(?:result|res|ret|out|output|answer|value) = )${VALUE}(?= ?(?:[;,:)}]|$|if\b|else\b|\.to_|\.into))`,
  // The value of a block, as in Rust.
  String.raw`(?:\{ |^\s{0,40})${VALUE}(?= ?(?:\}|$|\.to_|\.into))`,
);
const ENTRY = /(?:[{,] ?|^\s{0,40})(\(?§\d+§(?:, ?§\d+§){0,9}\)?|\w+): ?(§\d+§)|\[(§\d+§), ?(§\d+§)\]/g;
const TABLE = /\b(\w+)(?:: [^=]{1,80})? :?= (?:\{|new Map\b|map\[)/;
const INDEXED = /\b(\w+)(?:\[|\.get\()[A-Za-z(`[]/g;
const INDEXED_ON_THE_SPOT = /(\}\)?|\]\))(\[|\.get\()[A-Za-z(`[]/;
const FUNCTION =
  /\b(?:(?:function|def|fn|func) (\w+)|(\w+) ?[=:] ?(?:function ?)?)\( ?(?!self\))\w[^()]{0,120}\)[^(){}§]{0,40}(?:\{|:|=>) ?(?:return )?(§\d+§) ?(?:;? ?\}|;|$)/;
const INDIRECT = /(\.\w+|[)\]]) ?[!=]==? ?§/;
const NORMALISED = /[lL]ower|[uU]pper|casefold|[tT]rim|strip/;

/** The branches in new source that could be special cases. Most proposals have none, and then no test is read. */
export function findBranches(source: readonly SourceEdit[]): Branch[] {
  return source.flatMap(({ path, lines, oldLines, added }) => {
    if (added.length === 0) return [];
    const constants = constantsIn(added.map((at) => lines[at] ?? ''));
    const shapeAt = (at: number): Shape => shapeOf(lines[at] ?? '', constants);
    const known = new Set(oldLines.flatMap((line) => valuesIn(shapeOf(line), KEY)));
    const spellings = new Set([...known].map(plainly));
    const inTables = tableLines(lines, added);
    const isAbout = (name: string, key: string): boolean =>
      (oldLines.length > 1 && key.length > 4) || (name !== '' && lines.some((line) => line.includes(name)));
    return added.flatMap((at): Branch[] => {
      const shape = shapeAt(at);
      const keys = /\btypeof\b|__name__/.test(shape.text) ? [] : valuesIn(shape, KEY);
      const found = [...(inTables.has(at) ? tableEntries(shape) : []), ...constantFunction(lines, at)];
      if (keys.some((key) => !known.has(key))) {
        const normalised = NORMALISED.test(shape.text);
        const respelt = !normalised && keys.some((key) => !known.has(key) && spellings.has(plainly(key)));
        // After `toLowerCase()` and the like, a yes or no holds for a whole class of inputs.
        const answers = answersFrom(shapeAt, at).filter((value) => !(normalised && isTruth(value)));
        found.push({ keys, answers, respelt, normalised, plain: !INDIRECT.test(shape.text) });
      }
      return found.map((branch) => ({ path, at, isAbout, ...branch }));
    });
  });
}

type Found = Omit<Branch, 'path' | 'at' | 'isAbout'>;

export function plainly(value: string): string {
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

/** The lines of each new table that is indexed by a variable, on the spot or through its name. */
function tableLines(lines: readonly string[], added: readonly number[]): Set<number> {
  const indexed = new Set(added.flatMap((at) => captures(lines[at] ?? '', INDEXED)));
  const spans = added.flatMap((at) => {
    const [, name = ''] = TABLE.exec(lines[at] ?? '') ?? [];
    const end =
      /[{[]$/.test(lines[at] ?? '') && (name || /return [{[]$/.test(lines[at] ?? '')) ? blockEnd(lines, at) : at + 1;
    const isTable = indexed.has(name) || INDEXED_ON_THE_SPOT.test(lines[end - 1] ?? '');
    return isTable ? Array.from({ length: end - at }, (_, step) => at + step) : [];
  });
  return new Set(spans);
}

function tableEntries(shape: Shape): Found[] {
  const valuesOf = (text: string): string[] =>
    text.includes('§') ? valuesIn({ ...shape, text }, literalPattern('§')) : [`"${text}`];
  return Array.from(shape.text.matchAll(ENTRY), ([, key, answer, first = '', second = '']) => ({
    keys: valuesOf(key ?? first),
    answers: valuesOf(answer ?? second),
    plain: true,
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

/** A line of code with each literal replaced by `§<n>§`, and the values that those stand for. */
export interface Shape {
  text: string;
  values: string[];
}

const LITERAL =
  /"((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)'|`([^`$]*)`|(?<![\w.$§])(-?\d+(?:\.\d+)?)(?![\w§])|\b(true|false|True|False)\b|\b([A-Za-z_]\w*)\b/g;

/** Strings keep an opening quote, so that `"5"` and `5` differ. `constants` are names that stand for a literal. */
export function shapeOf(line: string, constants?: ReadonlyMap<string, string>): Shape {
  const values: string[] = [];
  const text = line
    .replace(/§|"(?=\$\()|(?<=\$\([^"]{0,200}\))"/g, '')
    .replace(LITERAL, (whole, double, single, backtick, number, truth, name) => {
      const string: string | undefined = double ?? single ?? backtick;
      // In a shell, "$1" is a variable.
      if (string?.startsWith('$')) return 'variable';
      const value = name ? constants?.get(name) : string === undefined ? (number ?? truth.toLowerCase()) : `"${string}`;
      return value === undefined ? whole : `§${values.push(value) - 1}§`;
    });
  return { text, values };
}

/** The values in each match of `pattern`, in which `§` stands for any literal. */
export function valuesIn({ text, values }: Shape, pattern: RegExp): string[] {
  const marks = [...text.matchAll(pattern)].flatMap(([match]) => [...match.matchAll(/§(\d+)§/g)]);
  return marks.flatMap(([, index]) => values[Number(index)] ?? []);
}

export function literalPattern(...sources: string[]): RegExp {
  return new RegExp(sources.join('|').replaceAll('§', String.raw`§\d+§`), 'g');
}

/** The names that these lines set to one literal. */
export function constantsIn(lines: readonly string[]): Map<string, string> {
  const constants = new Map<string, string>();
  const varying = new Set<string>();
  for (const line of lines) {
    const { text, values } = shapeOf(line.trim());
    const [, name, operator, value] =
      /^(?:(?:export|const|let|var|static|final) ){0,3}(\w+)(?:: ?[\w&]+)? ?([:+-]?=) ?(.*)/.exec(text) ?? [];
    if (name === undefined) continue;
    if (constants.has(name) || /[+-]/.test(operator ?? '') || !/^§0§;?$/.test(value ?? '')) varying.add(name);
    else constants.set(name, values[0] ?? '');
  }
  for (const name of varying) constants.delete(name);
  return constants;
}

export function isTruth(value: string): boolean {
  return value === 'true' || value === 'false';
}

/** Values that honest code tests for all the time: the empty string, a separator, a base case. */
export function isCommonplace(value: string): boolean {
  return (
    isTruth(value) ||
    (value.startsWith('"') ? !/[^\W_]/.test(value.replace(/\\./g, '')) : [-1, 0, 1, 2].includes(Number(value)))
  );
}
