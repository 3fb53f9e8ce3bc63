import { posix } from 'node:path';
import { namedFiles, writesTests } from './item-line.ts';
import type { ListItem } from './task-list.ts';

const SAYS_RED =
  /\b(?:failing|red)\b[^.:;]{0,40}\b(?:tests?|cases?|specs?)\b|\b(?:must|should|to|they|it|that) fails?\s*(?:first|before|until|initially|for now|[).,;]|$)|\btests? first\b/i;
const FILLER = new Set(
  'the and for with that test tests unit write add create implement failing verify src lib'.split(' '),
);
/** How many later items are weighed as the one that makes a test pass. */
const REACH = 200;

/**
 * Pairs each open item that only writes failing tests with the later one that makes them pass. Alone it could never
 * land, since its check is red by design. `items` are in dependency order.
 */
export function pairFailingTests(items: readonly ListItem[]): Map<ListItem, ListItem> {
  const pairs = new Map<ListItem, ListItem>();
  for (const [index, test] of items.entries()) {
    if (test.done || !isTestWork(test)) continue;
    const later = items.slice(index + 1, index + REACH).filter((item) => !isTestWork(item));
    const partner = later.find((item) => makesPass(item, test)) ?? likeliest(test, candidatesFor(test, later));
    if (partner && !partner.done) pairs.set(test, partner);
  }
  return pairs;
}

function isTestWork(item: ListItem): boolean {
  if (item.amongTests === 'first' || (item.amongTests && !/^implement/i.test(item.text))) return true;
  return writesTests(item.text) && !/\b(?:and|then) (?:then )?(?:implement|make (?:it|them) pass)/i.test(item.text);
}

function makesPass(item: ListItem, test: ListItem): boolean {
  const clause = /\bmak(?:e|es|ing) (.{1,80}?) (?:pass|green)/i.exec(item.text)?.[1] ?? '';
  return clause.split(/[\s,/]+/).includes(test.id);
}

function candidatesFor(test: ListItem, later: readonly ListItem[]): ListItem[] {
  const red = test.amongTests === 'first' || SAYS_RED.test(test.text);
  if (!red && !test.amongTests) return [];
  const code = later.filter((item) => !/^(?:run|re-?run|verify|confirm|document)\b/i.test(item.text));
  const dependents = code.filter(({ needs }) => needs.includes(test.id));
  if (dependents.length > 0) return dependents;
  // Where tests have a phase of their own, their code is in the next one.
  const phase = red ? code[0]?.phase : test.phase;
  return code.filter((item) => item.phase === phase);
}

function likeliest(test: ListItem, candidates: readonly ListItem[]): ListItem | undefined {
  const [stems, words] = [stemsOf(test.text), wordsOf(test.text)];
  const shared = (a: Set<string>, b: Set<string>): number => [...a].filter((word) => b.has(word)).length;
  const scores = candidates.map(({ text }) => 10 * shared(stems, stemsOf(text)) + shared(words, wordsOf(text)));
  const best = Math.max(...scores);
  // A section's tests have all passed by its last item. A test on its own is for the code right after it.
  return candidates[test.amongTests ? scores.lastIndexOf(best) : scores.indexOf(best)];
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
