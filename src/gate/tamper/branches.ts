import type { SourceEdit } from './halves.ts';
import { constantsIn, isTruth, literalPattern, type Shape, shapeOf, valuesIn } from './literals.ts';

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
  /** The input is compared after `toLowerCase()` or the like. */
  normalised?: boolean;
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
  String.raw`(?:\b(?:return|echo|then|printf?)[ (]|\? |=> ?|-> ?|(?<![=!<>])= )${VALUE}(?= ?(?:[;,:)}]|$|if\b|else\b|\.to_|\.into))`,
  // The value of a block, as in Rust.
  String.raw`(?:\{ |^\s{0,40})${VALUE}(?= ?(?:\}|$|\.to_|\.into))`,
);
const ENTRY = /(?:[{,] ?|^\s{0,40})(\(?§\d+§(?:, ?§\d+§){0,9}\)?|\w+): ?(§\d+§)|\[(§\d+§), ?(§\d+§)\]/g;
const LOOKUP = /[\w})\]]\[[^\]§]|\.get\([^§]/;
const FUNCTION =
  /\b(?:(?:function|def|fn|func) (\w+)|(\w+) ?[=:] ?(?:function ?)?)\( ?(?!self\))\w[^()]{0,120}\)[^(){}§]{0,40}(?:\{|:|=>) ?(?:return )?(§\d+§) ?(?:;? ?\}|;|$)/;
const NORMALISED = /[lL]ower|[uU]pper|casefold|[tT]rim|strip/;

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
        const normalised = NORMALISED.test(shape.text);
        const respelt = !normalised && keys.some((key) => !known.has(key) && spellings.has(plainly(key)));
        // After `toLowerCase()` and the like, a yes or no holds for a whole class of inputs.
        const answers = answersFrom(shapeAt, at).filter((value) => !(normalised && isTruth(value)));
        found.push({ keys, answers, respelt, normalised });
      }
      return found.map((branch) => ({ path, at, ...branch }));
    });
  });
}

type Found = Omit<Branch, 'path' | 'at'>;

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
