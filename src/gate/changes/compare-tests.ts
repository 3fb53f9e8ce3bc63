import { surplus } from '../../system/lines.ts';
import type { ParsedTest } from '../../toolchains/declared-tests.ts';
import type { Expectation } from './expectations.ts';
import { fullNameOf, type Section, type TestFile } from './test-file.ts';
import { contains, type Token, textsOf, wordsOf } from './tokens.ts';

/** Something that the old tests asked, and the new ones do not ask in the same words. */
export interface Difference {
  what: 'gone' | 'skipped' | 'disarmed' | 'changed';
  /** In the new file where the test is still there, and else in the old. */
  path: string;
  line: number;
  test?: string;
  old?: string;
  now?: string;
  /** Less is asked. Otherwise it is asked in another way, which matters only if the old way fails. */
  weakens: boolean;
}

/** Where an old test is now. */
interface Succession {
  title: string;
  line: number;
  /** Missing where it is gone. A title that is `computed` is an expression, and says nothing of the runner's names. */
  heir?: { path: string; title: string; computed: boolean };
}

export interface Comparison {
  differences: Difference[];
  successions: Succession[];
}

/** One judging file, before and after. */
interface FilePair {
  old?: TestFile;
  now?: TestFile;
}

const LOCAL =
  /^(variable_declarator|assignment|let_declaration|expression_list|\w*parameters?|\w+_pattern|pattern_list|for\w*|init_declarator|variable_(name|assignment))$/;
/** Values that another spelling of the same assertion does without: `assertFalse(a)`, `a.isEmpty()`. */
const IMPLIED = /^(true|false|null|nil|none|undefined|0|)$/i;

/** Compares all of a proposal's test files at once, since a test may move from one to another. */
export class TestComparison {
  /** The new tests that no old one had the name of, and the code outside the tests. */
  private readonly arrivals: Section[];
  private readonly namesakes = new Map<Section, Section>();
  private readonly renamedLocals: ReadonlySet<string>;

  /** `offered` are the values that arrive in files which hold no tests, such as a table of cases or a shared fixture. */
  constructor(
    pairs: readonly FilePair[],
    private readonly offered: readonly string[],
  ) {
    const [olds, news] = [
      pairs.flatMap(({ old }) => old?.sections ?? []),
      pairs.flatMap(({ now }) => now?.sections ?? []),
    ];
    const free = new Set(news);
    const keys: ((section: Section) => string | undefined)[] = [
      ({ path, test }) => `${path}\n${test ? fullNameOf(test) : ''}`,
      ({ path, test }) => test && `${path}\n${test.title}`,
      ({ test }) => test && fullNameOf(test),
      ({ test, tokens }) => test && wordsOf(tokens).join(' '),
      ({ test }) => test?.title,
    ];
    for (const keyOf of keys) {
      const byKey = new Map<string | undefined, Section[]>();
      for (const section of free) byKey.set(keyOf(section), [...(byKey.get(keyOf(section)) ?? []), section]);
      byKey.delete(undefined);
      for (const section of olds.filter((each) => !this.namesakes.has(each))) {
        // Of two definitions under one name, the later is the one that runs.
        const candidates = byKey.get(keyOf(section));
        const match = section.test?.titleNode?.type === 'identifier' ? candidates?.pop() : candidates?.shift();
        if (match && free.delete(match)) this.namesakes.set(section, match);
      }
    }
    this.arrivals = news.filter((section) => free.has(section) || !section.test);
    const [had, has] = [localsIn(olds), localsIn(news)];
    this.renamedLocals = new Set([...had, ...has].filter((name) => had.has(name) !== has.has(name)));
  }

  /** Whether the new version of a file asks something that no old one did. */
  asksMore({ sections }: TestFile): boolean {
    const predecessors = new Map([...this.namesakes].map(([old, now]) => [now, old]));
    return sections.some((section) => {
      const old = predecessors.get(section);
      // A program may test by its exit status alone.
      if (!old)
        return (
          section.test !== undefined ||
          section.expectations.length > 0 ||
          textsOf(section.tokens, 'name').includes('main')
        );
      const unskipped = (old.test?.skips.length ?? 0) > (section.test?.skips.length ?? 0);
      return (
        unskipped ||
        this.unmatched(section.expectations, old.expectations).length > 0 ||
        valuesLost(section, old).length > 0
      );
    });
  }

  compare({ sections }: TestFile): Comparison {
    const comparison: Comparison = { differences: [], successions: [] };
    for (const old of sections) {
      const heir = this.namesakes.get(old) ?? this.closest(old);
      const { path, test } = old;
      if (test) {
        const now = heir?.test && { path: heir.path, title: heir.test.title, computed: isComputed(heir.test) };
        comparison.successions.push({ title: test.title, line: test.start + 1, heir: now });
      }
      if (test && heir?.test && heir.test.skips.length > test.skips.length) {
        const now = heir.test.skips.find((mark) => !test.skips.includes(mark));
        const place = { path: heir.path, line: heir.test.start + 1, test: test.title };
        comparison.differences.push({ ...place, what: 'skipped', old: old.expectations[0]?.text, now, weakens: true });
        // The skip may be under a condition that does not hold here.
        comparison.differences.push(...this.differencesOf(old, heir).filter(({ what }) => what === 'changed'));
      } else if (test && !heir && !test.skipped) {
        const place = { path, line: test.start + 1, test: test.title };
        comparison.differences.push({ ...place, what: 'gone', old: old.expectations[0]?.text, weakens: true });
      } else if (!test?.skipped) comparison.differences.push(...this.differencesOf(old, heir));
    }
    return comparison;
  }

  /** The new test that took an old one in: it calls the same code, with all of its values or in much the same words. */
  private closest(old: Section): Section | undefined {
    if (!old.test) return undefined;
    const calls = old.expectations.flatMap(subjectsOf);
    const shared = this.arrivals.flatMap(({ test, tokens }) => (test ? [] : tokens));
    const sharedNames = new Set(textsOf(shared, 'name'));
    const sharedValues = new Set([...textsOf(shared, 'value'), ...(calls.length > 0 ? this.offered : [])]);
    const [words, values] = [wordsOf(old.tokens), old.expectations.flatMap(valuesOf)];
    const grown = [...this.namesakes].flatMap(([was, is]) =>
      is.test && is.tokens.length > was.tokens.length ? is : [],
    );
    const scored = [...this.arrivals, ...grown].flatMap((heir) => {
      const names = new Set(textsOf(heir.tokens, 'name'));
      if (!heir.test || (calls.length > 0 && !calls.some((name) => names.has(name) || sharedNames.has(name))))
        return [];
      const own = new Set(heir.tokens.flatMap(partsOf));
      const hasValues = values.length > 0 && values.every((value) => own.has(value) || sharedValues.has(value));
      const likeness = 1 - surplus(words, wordsOf(heir.tokens)).length / Math.max(1, words.length);
      const isSame = this.unmatched(old.expectations, heir.expectations).length === 0 && old.expectations.length > 0;
      const isAlike = likeness >= 0.7 && !grown.includes(heir) && calls.every((name) => names.has(name));
      return hasValues || isSame || isAlike
        ? { heir, score: likeness + Number(hasValues) + Number(calls.some((name) => names.has(name))) }
        : [];
    });
    return scored.sort((a, b) => b.score - a.score)[0]?.heir;
  }

  private differencesOf(old: Section, heir: Section | undefined): Difference[] {
    const test = old.test?.title;
    const armed = (all: readonly Expectation[] = []): Expectation[] => all.filter(({ disarmed }) => !disarmed);
    const fresh = this.unmatched(heir?.expectations ?? [], old.expectations);
    const elsewhere = this.arrivals.flatMap((section) => (section === heir ? [] : armed(section.expectations)));
    const lost = this.unmatched(this.unmatched(armed(old.expectations), armed(heir?.expectations)), elsewhere);
    const differences = lost.map((was): Difference => {
      const [disarmed] =
        heir?.expectations.filter((each) => each.disarmed && this.keyOf(each) === this.keyOf(was)) ?? [];
      const place = { path: heir?.path ?? old.path, test, old: was.text };
      if (disarmed) return { ...place, what: 'disarmed', line: disarmed.line, weakens: true };
      const twin = fresh.find((each) => shapeOf(each) === shapeOf(was) && aims(each, was));
      const is = twin ?? fresh.find((each) => aims(each, was)) ?? (old.test && fresh[0]);
      if (twin) fresh.splice(fresh.indexOf(twin), 1);
      const weakens = !(twin && valuesOf(twin).length >= valuesOf(was).length) && !this.isRespelt(was, old, heir);
      return {
        ...place,
        what: 'changed',
        line: is?.line ?? (heir?.test ? heir.test.start + 1 : was.line),
        now: is?.text,
        weakens,
      };
    });
    const [value] = heir && differences.length === 0 && old.valuesMatter ? valuesLost(old, heir) : [];
    if (
      !heir ||
      !value ||
      this.arrivals.some(({ test, tokens }) => !test && textsOf(tokens, 'value').includes(value.text))
    )
      return differences;
    const [replacement] = valuesLost(heir, old);
    const line = replacement ? replacement.node.startPosition.row + 1 : (heir.test?.start ?? 0) + 1;
    return [
      {
        what: 'changed',
        path: heir.path,
        line,
        test,
        old: statementOf(value),
        now: replacement && statementOf(replacement),
        weakens: false,
      },
    ];
  }

  /** Whether new code holds what an expectation did: in other words, in a helper, or as a row of a table. */
  private isRespelt(was: Expectation, old: Section, heir: Section | undefined): boolean {
    const kept = new Set(
      heir?.expectations
        .filter((each) => this.unmatched([each], old.expectations).length === 0)
        .flatMap(({ tokens }) => tokens),
    );
    const own = heir?.tokens.filter((token) => !kept.has(token)) ?? [];
    const grew = heir !== undefined && surplus(wordsOf(heir.tokens), wordsOf(old.tokens)).length > 0;
    const calls = subjectsOf(was);
    const aimed = (tokens: readonly Token[]): boolean => calls.some((name) => textsOf(tokens, 'name').includes(name));
    const others = this.arrivals.filter(
      (section) => section !== heir && (section.test ? aimed(section.tokens) || was.isRow : grew),
    );
    const pool = [...(grew ? own : []), ...others.flatMap(({ tokens }) => tokens)];
    const values = new Set([...pool.flatMap(partsOf), ...(grew ? this.offered : [])]);
    const wanted = valuesOf(was);
    if (wanted.length === 0) return calls.length > 0 ? aimed(pool) : grew;
    return wanted.every((value) => values.has(value));
  }

  /** Those of `some` that `others` does not have, counting repeats. */
  private unmatched(some: readonly Expectation[], others: readonly Expectation[]): Expectation[] {
    if (some.length === 0) return [];
    const keys = (all: readonly Expectation[]): string[] => all.map((each) => this.keyOf(each));
    return surplus(keys(some), keys(others)).flatMap((at) => some[at] ?? []);
  }

  private keyOf({ tokens }: Expectation): string {
    return wordsOf(tokens)
      .map((word) => (this.renamedLocals.has(word) ? '_' : word))
      .join(' ');
  }
}

/** A title that is given as an argument, and is no literal text. */
function isComputed({ title, titleNode }: ParsedTest): boolean {
  return /^argument/.test(titleNode?.parent?.type ?? '') && titleNode?.text === title;
}

function localsIn(sections: readonly Section[]): Set<string> {
  const declares = ({ role, node }: Token): boolean =>
    role === 'name' && LOCAL.test(node.parent?.type ?? '') && node.previousSibling?.type !== '=';
  return new Set(sections.flatMap(({ tokens }) => textsOf(tokens.filter(declares), 'name')));
}

function valuesOf({ tokens }: Expectation): string[] {
  return textsOf(tokens, 'value').filter((value) => !IMPLIED.test(value));
}

/** A value, and the cells of one that is a row of a table, such as `"2, 3, 5"`. */
function partsOf({ role, text }: Token): string[] {
  return role === 'value' ? [text, ...text.split(/[\s,|]+/)] : [];
}

/** The values of one version of a test, its messages aside, that the other does not have. */
function valuesLost(from: Section, to: Section): Token[] {
  const has = new Set(textsOf(to.tokens, 'value'));
  const isMessage = ({ node }: Token): boolean =>
    from.expectations.some((each) => contains(each, node)) ||
    /\b(print\w*|puts|echo|log\w*|Logf?|Errorf?|Fatalf?|fail|Error|[tT]imeout)\b/.test(
      node.parent?.parent?.text.slice(0, 60) ?? '',
    );
  return from.tokens.filter((token) => token.role === 'value' && !has.has(token.text) && !isMessage(token));
}

function statementOf({ node }: Token): string {
  let statement = node;
  while (statement.parent && statement.parent.startPosition.row === statement.parent.endPosition.row)
    statement = statement.parent;
  return statement.text;
}

function depths(tokens: readonly Token[]): number[] {
  let depth = 0;
  return tokens.map(({ text, role }) => {
    if (role === 'syntax' && /^[([{]$/.test(text)) depth++;
    return role === 'syntax' && /^[)\]}]$/.test(text) ? depth-- : depth;
  });
}

/** How it compares, without what: `expect . toBe`. */
function shapeOf({ tokens, isRow }: Expectation): string {
  const levels = depths(tokens);
  return isRow ? 'row' : wordsOf(tokens.filter(({ role }, at) => levels[at] === 0 && role !== 'value')).join(' ');
}

/** The functions whose result it looks at. */
function subjectsOf({ tokens }: Expectation): string[] {
  const levels = depths(tokens);
  const isStatement = tokens[0]?.role === 'syntax';
  return tokens.flatMap(({ text, role }, at) => {
    const isCalled = tokens[at + 1]?.text === '(' && (isStatement || (levels[at] ?? 0) > 0);
    return role === 'name' && (isCalled || tokens[at - 1]?.text === '$(') ? text : [];
  });
}

function aims(one: Expectation, other: Expectation): boolean {
  const subjects = subjectsOf(other);
  return subjects.length === 0 || subjectsOf(one).some((name) => subjects.includes(name));
}
