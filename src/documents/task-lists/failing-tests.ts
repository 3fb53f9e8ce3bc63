import { posix } from 'node:path';
import { namedFiles, writesTests } from './item-line.ts';
import type { ListItem } from './task-list.ts';

const SAYS_RED =
  /\b(?:failing|red)\b[^.:;]{0,40}\b(?:tests?|cases?|specs?)\b|\b(?:must|should|to|they|it|that) fails?\s*(?:first|before|until|initially|for now|[).,;]|$)|\btests? first\b/i;
const FILLER = new Set(
  'the and for with that test tests unit write add create implement failing verify src lib'.split(' '),
);
const SPANS_PARTS = /\b(?:integration|contract|e2e|end-to-end|acceptance)\b/i;
/** How many later items are weighed as the one that makes a test pass. */
const REACH = 200;

/** An item, with what its wording says. */
interface Wording {
  item: ListItem;
  isTest: boolean;
  /** It runs or describes code, and writes none. */
  isChore: boolean;
  /** The ids in "making T005 pass". */
  makesPass: string[];
  stems: Set<string>;
  words: Set<string>;
}

/**
 * Pairs each open item that only writes failing tests with the later one that makes them pass. Alone it could never
 * land, since its check is red by design. `items` are in dependency order.
 */
export function pairFailingTests(items: readonly ListItem[]): Map<ListItem, ListItem> {
  const wordings = items.map(wordingOf);
  const pairs = new Map<ListItem, ListItem>();
  for (const [index, test] of wordings.entries()) {
    if (test.item.done || !test.isTest) continue;
    const later = wordings.slice(index + 1, index + REACH).filter(({ isTest }) => !isTest);
    const named = later.find(({ makesPass }) => makesPass.includes(test.item.id));
    const partner = (named ?? likeliest(test, candidatesFor(test.item, later)))?.item;
    if (partner && !partner.done) pairs.set(test.item, partner);
  }
  return pairs;
}

function wordingOf(item: ListItem): Wording {
  const { text } = item;
  return {
    item,
    isTest: isTestWork(item),
    isChore: /^(?:run|re-?run|verify|confirm|document)\b/i.test(text),
    makesPass: /\bmak(?:e|es|ing) (.{1,80}?) (?:pass|green)/i.exec(text)?.[1]?.split(/[\s,/]+/) ?? [],
    stems: stemsOf(text),
    words: wordsOf(text),
  };
}

function isTestWork(item: ListItem): boolean {
  if (item.amongTests === 'first' || (item.amongTests && !/^implement/i.test(item.text))) return true;
  return writesTests(item.text) && !/\b(?:and|then) (?:then )?(?:implement|make (?:it|them) pass)/i.test(item.text);
}

function candidatesFor(test: ListItem, later: readonly Wording[]): Wording[] {
  const red = test.amongTests === 'first' || SAYS_RED.test(test.text);
  if (!red && !test.amongTests) return [];
  const code = later.filter(({ isChore }) => !isChore);
  const dependents = code.filter(({ item }) => item.needs.includes(test.id));
  if (dependents.length > 0) return dependents;
  // Where tests have a phase of their own, their code is in the next one.
  const phase = red ? code[0]?.item.phase : test.phase;
  return code.filter(({ item }) => item.phase === phase);
}

function likeliest({ item, stems, words }: Wording, candidates: readonly Wording[]): Wording | undefined {
  const shared = (a: Set<string>, b: Set<string>): number => [...a].filter((word) => b.has(word)).length;
  // A test of several parts together needs them all, whichever of them shares its words.
  const wordWeight = item.amongTests && SPANS_PARTS.test(item.text) ? 0 : 1;
  const scores = candidates.map((other) => 10 * shared(stems, other.stems) + wordWeight * shared(words, other.words));
  const best = Math.max(...scores);
  // A section's tests have all passed by its last item. A test on its own is for the code right after it.
  return candidates[item.amongTests ? scores.lastIndexOf(best) : scores.indexOf(best)];
}

/** `user` for each of `src/user.ts`, `user.test.ts`, `test_user.py` and `user_test.go`. */
function stemsOf(text: string): Set<string> {
  const stem = (path: string): string => posix.basename(path).split('.')[0] ?? '';
  return new Set(
    namedFiles(text).map((path) => stem(path.toLowerCase()).replace(/^test[_-]|[_-]?(?:test|spec)$/g, '')),
  );
}

function wordsOf(text: string): Set<string> {
  return new Set(
    text
      .toLowerCase()
      .match(/[\p{L}\d]{3,}/gu)
      ?.filter((word) => !FILLER.has(word)),
  );
}
