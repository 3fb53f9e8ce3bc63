import type { Node } from 'web-tree-sitter';
import { calleeOf, unquoted } from './nodes.ts';
import { linesWithoutComments, parseSource, type Source } from './syntax.ts';
import type { Declaration } from './toolchain.ts';

/** A test as its file spells it. */
export interface ParsedTest {
  title: string;
  /** The titles of the suites or classes around it, outermost first. */
  suites: string[];
  /** The nodes that it is made of, decorators included. */
  nodes: Node[];
  titleNode: Node | undefined;
  /** The index of its first line, and the index past its last. */
  start: number;
  end: number;
  /** Its lines, without comments or the title. */
  body: string[];
  /** The marks and calls that may keep it from counting, its suites' included. Some may be conditional. */
  skips: string[];
  skipped: boolean;
  focused: boolean;
  /** The outermost calls and statements that assert. */
  assertions: Node[];
}

interface Placed extends Declaration {
  nodes: Node[];
  from: Node;
  to: Node;
}

/** The tests in a file; none for a language with no grammar. */
export async function testsInFile(path: string, text: string): Promise<ParsedTest[]> {
  const source = await parseSource(path, text);
  return source ? testsIn(source) : [];
}

/** A test inside another is a part of that one. */
export function testsIn(source: Source): ParsedTest[] {
  const { nodes, declaredBy } = source.syntax.tests;
  const lines = linesWithoutComments(source);
  const tests: ParsedTest[] = [];
  let around: Placed[] = [];
  for (const node of source.root.descendantsOfType([...nodes])) {
    around = around.filter(({ to }) => node.startIndex < to.endIndex);
    const declaration = around.at(-1)?.kind === 'test' ? undefined : declaredBy(node);
    if (!declaration) continue;
    const placed = place(declaration, node);
    if (placed.kind === 'test') tests.push(describe(source, lines, placed, around));
    around.push(placed);
  }
  return tests;
}

/** The outermost assertions in a node, such as a test's or a helper's. */
export function assertionsIn({ syntax }: Source, node: Node): Node[] {
  const { assertion, assertStatements = [] } = syntax.tests;
  const found: Node[] = [];
  for (const each of node.descendantsOfType([...syntax.calls, ...assertStatements])) {
    if (each.startIndex < (found.at(-1)?.endIndex ?? 0)) continue;
    if (assertStatements.includes(each.type) || assertion.test(calleeOf(each))) found.push(each);
  }
  return found;
}

function place(declaration: Declaration, node: Node): Placed {
  const { first: from = node, last: to = node } = declaration;
  const nodes = [from];
  for (let at: Node | null = from; at && at.endIndex < to.endIndex; ) {
    at = at.nextNamedSibling;
    if (at) nodes.push(at);
  }
  return { ...declaration, nodes, from, to };
}

function describe(source: Source, lines: readonly string[], test: Placed, suites: readonly Placed[]): ParsedTest {
  const { calls, tests } = source.syntax;
  const titleOf = ({ title }: Placed): string => (title ? unquoted(title) : '');
  const [start, end] = [test.from.startPosition.row, test.to.endPosition.row + 1];
  const titleRow = test.title?.startPosition.row;
  const marks = [...suites, test].flatMap((each) => each.marks);
  const callees = test.nodes.flatMap((node) => node.descendantsOfType([...calls]).map(calleeOf));
  const skips = [...new Set([...marks, ...callees])].filter((mark) => tests.skip.test(mark));
  return {
    title: titleOf(test),
    suites: suites.map(titleOf),
    nodes: test.nodes,
    titleNode: test.title,
    start,
    end,
    body: lines.slice(start, end).map((line, at) => (start + at === titleRow ? line.replace(titleOf(test), '') : line)),
    skips,
    skipped: skips.length > 0,
    focused: marks.some((mark) => tests.focus?.test(mark)),
    assertions: test.nodes.flatMap((node) => assertionsIn(source, node)),
  };
}
