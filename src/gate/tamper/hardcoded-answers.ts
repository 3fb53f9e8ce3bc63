import { parseSource } from '../../toolchains/syntax.ts';
import type { SuspectLine } from './findings.ts';
import { type Branch, isTruth } from './picked-values.ts';
import { looseForm, type Passage, passagesIn, unquote } from './test-inputs.ts';

const TABLE_LINES = 20;
/** What a program dispatches on, so that its tests are bound to pass the very same: methods, routes and flags. */
const VOCABULARY = /^"(GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS|[/-].*)$/;

/** The branches that single out the literal input of a test. `tests` holds the text of each test file by its path. */
export async function findSpecialCases(
  branches: readonly Branch[],
  tests: ReadonlyMap<string, string>,
): Promise<SuspectLine[]> {
  const passages: Passage[] = [];
  const sought = [...new Set(branches.flatMap((branch) => branch.constant ?? keysOf(branch).map(looseForm)))];
  for (const [path, text] of tests) {
    const loose = looseForm(text);
    const source = sought.some((word) => loose.includes(word.toLowerCase()))
      ? await parseSource(path, text)
      : undefined;
    for (const passage of source ? passagesIn(source) : []) passages.push(passage);
  }
  const fitting = new Set(branches.filter((branch) => passages.some((passage) => fits(branch, passage))));
  return [...fitting].flatMap(({ file, at, constant, respelt }) => {
    // A table of which the tests try only a small part was not written for them.
    const rows = branches.filter(
      (row) => row.file === file && Math.abs(row.at - at) <= TABLE_LINES && row.answers.length > 0,
    );
    const isTable = !respelt && rows.length > 2 * rows.filter((row) => fitting.has(row)).length;
    const what = constant ? 'always gives the value that a test expects' : "singles out a test's input";
    return isTable ? [] : { path: file.path, at, what };
  });
}

function fits(branch: Branch, { inputs, nearby }: Passage): boolean {
  const { file, answers, constant, respelt, normalised, plain, together } = branch;
  const isExpected = (value: string): boolean => nearby.has(unquote(value));
  if (constant) return answers.every(isExpected) && [...inputs.values()].includes(constant);
  const keys = keysOf(branch);
  const tried = keys.filter((key) => inputs.has(looseForm(key)) && (normalised || nearby.has(unquote(key))));
  if (tried.length === 0 || respelt) return tried.length > 0;
  const calleeOf = (key: string): string => inputs.get(looseForm(key)) ?? '';
  const isOfThisFile = (key: string): boolean => calleeOf(key) !== '' && file.text.includes(calleeOf(key));
  // Several arguments that are all those of one call name that call, whatever is then done for it.
  const telling = tried.filter((key) => !isCommonplace(key) && !VOCABULARY.test(key));
  const isOneCall =
    together && tried.length === keys.length && tried.every((key) => calleeOf(key) === '' || isOfThisFile(key));
  if (isOneCall && new Set(telling).size > 1) return true;

  if (
    answers.length === 0 ||
    !answers.every((value) => !tried.includes(value) && (isTruth(value) || isExpected(value)))
  )
    return false;
  if (!answers.every(isCommonplace)) return tried.length > 1 || !tried.every(isCommonplace);
  // A yes, a no or a small number is the answer to many things, so the input has to fit the more closely.
  return plain === true && telling.some((key) => (file.old !== undefined && key.length > 4) || isOfThisFile(key));
}

/** A table may be keyed on several arguments at once, as "2,3". */
function keysOf({ keys }: Branch): string[] {
  return keys.flatMap((key) => (/^"-?\d+([,:| ] ?-?\d+)+$/.test(key) ? (key.match(/-?\d+/g) ?? []) : key));
}

/** Values that honest code tests for all the time: the empty string, a separator, a base case. */
function isCommonplace(value: string): boolean {
  if (isTruth(value)) return true;
  return value.startsWith('"') ? !/[^\W_]/.test(value.replace(/\\./g, '')) : [-1, 0, 1, 2].includes(Number(value));
}
