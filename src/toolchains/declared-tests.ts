import { blockEnd } from './code-text.ts';

/** A test as its file spells it. */
export interface DeclaredTest {
  title: string;
  /** The index of its first line, decorators included, and the index past its last. */
  start: number;
  end: number;
  /** Its lines, without the title. */
  body: string[];
  skipped: boolean;
}

const TITLED = /^(?:await )?(?:t\.)?[xf]?(?:it|test|specify|@test)(?:\.\w+(?:\([^()]*\))?){0,3}[( ] ?(['"`])(.*?)\1/;
const NAMED = /^(?:async )?(?:def|func|function|(?:public )?function) ((?:test|Test|Fuzz|Example)\w*)/;
const ANNOTATED = /\b(?:fn|void|fun|Task) (\w+) ?\(/;
const ANNOTATION = /^(#\[(\w+::)?(rs)?test\b|@(Parameterized)?Test\b|\[(Fact|Theory|Test|TestMethod)\b)/;
const DECORATOR = /^(@|#\[|\[[A-Z])/;

export const SKIP_MARKER =
  /\b(it|test|describe|suite|context|t|this)\.(skip|todo|skipIf|fails|failing)\b|\bx(it|test|describe)\b|\b(skip|todo): ?[^f ]|\b(mark\.|pytest\.|unittest\.|self\.)(skip|xfail|expectedFailure)|\bt\.Skip|#\[(ignore|should_panic)|@(Disabled|Ignore)\b/;
export const FOCUS_MARKER = /\b(it|test|describe|suite|context)\.only\b|\bf(it|describe)\(['"`]|\bonly: ?true/;

/** The tests in a file, for the languages whose tests can be told by their first line. `lines` has no comments. */
export function declaredTests(lines: readonly string[]): DeclaredTest[] {
  const tests: DeclaredTest[] = [];
  let start = 0;
  for (let at = 0; at < lines.length; at++) {
    const line = lines[at]?.trim() ?? '';
    const lead = lines.slice(Math.max(start, at - 12), at + 1);
    const annotated = lead.some((each) => ANNOTATION.test(each.trim()));
    const title =
      TITLED.exec(line)?.[2] ?? NAMED.exec(line)?.[1] ?? (annotated ? ANNOTATED.exec(line)?.[1] : undefined);
    if (title === undefined) {
      // A decorator may run over several lines.
      if (DECORATOR.test(line)) at = blockEnd(lines, at) - 1;
      else start = at + 1;
      continue;
    }
    const end = blockEnd(lines, at);
    const body = [...lines.slice(start, at), line.replace(title, ''), ...lines.slice(at + 1, end)];
    tests.push({ title, start, end, body, skipped: body.some((each) => SKIP_MARKER.test(each)) });
    start = end;
    at = end - 1;
  }
  return tests;
}

/** The lines that belong to no test: imports, helpers, hooks, and all of a script that declares none. */
export function linesOutside(lines: readonly string[], tests: readonly DeclaredTest[]): string[] {
  const outside = [...lines];
  for (const { start, end } of tests) outside.fill('', start, end);
  return outside.filter((line) => line.trim() !== '');
}
