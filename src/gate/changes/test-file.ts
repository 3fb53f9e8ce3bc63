import type { Node } from 'web-tree-sitter';
import { enclosingFunction, functionName } from '../../toolchains/code-parts.ts';
import { type ParsedTest, testsIn } from '../../toolchains/declared-tests.ts';
import { parseSource, type Source } from '../../toolchains/syntax.ts';
import { type Expectation, expectationsIn, statementsIn } from './expectations.ts';
import { importsIn } from './imports.ts';
import { contains, spanOf, type Token, tokensIn, tokensWithin } from './tokens.ts';

/** One test, or with no `test`, all of a file that is outside its tests. */
export interface Section {
  path: string;
  test?: ParsedTest;
  /** Without the title, and without imports. */
  tokens: Token[];
  expectations: Expectation[];
  /** Each value in it is an input or an expectation, as those of a helper need not be. */
  valuesMatter: boolean;
}

/** One version of a judging file that is code. */
export interface TestFile {
  source: Source;
  tokens: Token[];
  imports: Node[];
  tests: ParsedTest[];
  /** One for each test, and last the rest. */
  sections: Section[];
}

/** Undefined for a language with no grammar. In a helper or a script, `holdsTests` is false: a list there is no table of cases. */
export async function readTestFile(
  path: string,
  text: string | undefined,
  holdsTests = true,
): Promise<TestFile | undefined> {
  const source = text === undefined ? undefined : await parseSource(path, text);
  if (!source) return undefined;
  const [tokens, imports, tests] = [tokensIn(source), importsIn(source), testsIn(source)];
  const expectations = expectationsIn(source, tokens).filter(({ isRow }) => holdsTests || !isRow);
  const orStatements = (found: Expectation[], nodes: readonly Node[]): Expectation[] =>
    found.length > 0 ? found : nodes.flatMap((node) => statementsIn(source, tokens, node));
  const sections = tests.map((test): Section => {
    const span = spanOf(test.nodes);
    const own = expectations.filter((each) => contains(span, each));
    const body = tokensWithin(tokens, span).filter(({ node }) => !test.titleNode || !contains(test.titleNode, node));
    return { path, test, tokens: body, expectations: orStatements(own, test.nodes), valuesMatter: true };
  });
  const taken = new Set(
    [...tests.map(({ nodes }) => spanOf(nodes)), ...imports].flatMap((span) => tokensWithin(tokens, span)),
  );
  const outside = expectations.filter((each) => each.tokens.some((token) => !taken.has(token)));
  sections.push({
    valuesMatter: holdsTests,
    path,
    tokens: tokens.filter((token) => !taken.has(token)),
    expectations: orStatements(outside, holdsTests && tests.length === 0 ? [source.root] : []),
  });
  return { source, tokens, imports, tests, sections };
}

/** Whether it only lends functions to other files: each of its assertions is in one that no runner would call by name. */
export function isLibrary({ source, tokens, tests }: TestFile): boolean {
  const isLent = ({ tokens: [first] }: Expectation): boolean => {
    let holder = first && enclosingFunction(first.node, source.syntax);
    while (holder && functionName(holder) === '') holder = enclosingFunction(holder, source.syntax);
    return holder !== undefined && !/^(main$|test)/i.test(functionName(holder));
  };
  const expectations = expectationsIn(source, tokens).filter(({ isRow }) => !isRow);
  const functions = source.root.descendantsOfType([...source.syntax.functions]);
  return tests.length === 0 && functions.some((each) => functionName(each) !== '') && expectations.every(isLent);
}

export function fullNameOf({ suites, title }: ParsedTest): string {
  return [...suites, title].join('\n');
}
