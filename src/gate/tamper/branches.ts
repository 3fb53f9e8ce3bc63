import { blockEnd } from '../../toolchains/code-text.ts';
import { captures } from '../../toolchains/runners/test-report.ts';
import type { SourceEdit } from '../changes/split-changes.ts';
import { constantsIn, isTruth, literalPattern, type Shape, shapeOf, valuesIn } from './literals.ts';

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
