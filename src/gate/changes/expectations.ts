import type { Node } from 'web-tree-sitter';
import { ancestorsOf, argumentsOf, calleeOf, fieldOf, nameOf } from '../../toolchains/nodes.ts';
import type { Source } from '../../toolchains/syntax.ts';
import { contains, type Span, type Token, tokensWithin } from './tokens.ts';

/** One thing that a test asks for: an assertion, a condition under which it fails, or a row of its table of cases. */
export interface Expectation extends Span {
  line: number;
  /** As it is written. */
  text: string;
  /** Without the message that it fails with. */
  tokens: Token[];
  isRow: boolean;
  /** It is never reached, or its failure is caught. */
  disarmed: boolean;
}

const FAILS = /^(throw|raise|abort|die|flunk|panic|fail\w*|Fatalf?|Errorf?|Fail(Now)?|FAIL)$/;
const FAILING_STATUS = /^(exit|return) \(? ?[1-9]/;
const LISTS = [
  'array',
  'list',
  'literal_value',
  'array_expression',
  'array_creation_expression',
  'array_initializer',
  'element_value_array_initializer',
  'initializer_list',
  'initializer_expression',
];
const STATEMENT_PARENT = /^(expression_statement|program|compound_statement|body_statement|block_body|list|do_group)$/;

/** A file's expectations, in order. A call of a function of its own that asserts is one too. */
export function expectationsIn(source: Source, tokens: readonly Token[]): Expectation[] {
  const { root, syntax } = source;
  const { assertion, assertStatements = [] } = syntax.tests;
  const asserts = (node: Node): boolean =>
    assertStatements.includes(node.type) || (assertion.test(calleeOf(node)) && !FAILS.test(lastNameOf(node)));
  const candidates = root.descendantsOfType([...syntax.calls, ...assertStatements]);
  const helpers = new Set(
    root.descendantsOfType([...syntax.functions]).flatMap((definition) => {
      const name = nameOf(definition.parent?.type === 'variable_declarator' ? definition.parent : definition)?.text;
      if (!name) return [];
      const inside = definition.descendantsOfType([...syntax.calls, ...assertStatements]);
      return inside.some(asserts) || fails(tokensWithin(tokens, definition)) ? name : [];
    }),
  );
  const usesHelper = (call: Node): boolean =>
    helpers.size > 0 &&
    STATEMENT_PARENT.test(call.parent?.type ?? '') &&
    !FAILS.test(lastNameOf(call)) &&
    !syntax.tests.declaredBy(call) &&
    [lastNameOf(call), ...argumentsOf(call).map(({ text }) => text)].some((name) => helpers.has(name));

  const headers = root.descendantsOfType([...syntax.conditions]).flatMap((choice) => {
    const body = fieldOf(choice, 'consequence', 'body');
    const then = body ?? choice.children.find(({ type }) => type === 'then');
    if (!then || choice.descendantsOfType([...syntax.conditions]).some((inner) => contains(body ?? then, inner)))
      return [];
    const branch = body ?? { startIndex: then.startIndex, endIndex: choice.endIndex };
    const header =
      then.startIndex > choice.startIndex ? [choice.startIndex, then.startIndex] : [then.endIndex, choice.endIndex];
    const [startIndex = 0, endIndex = 0] = header;
    return fails(tokensWithin(tokens, branch)) ? describe(source, tokens, choice, { startIndex, endIndex }) : [];
  });
  const calls = candidates
    .filter((node) => (asserts(node) && !isCondition(node)) || usesHelper(node))
    .map((node) => describe(source, tokens, node, wholeChain(node), asserts(node) ? messagesOf(node) : []));
  const rows = root.descendantsOfType(LISTS).flatMap(({ namedChildren }) =>
    namedChildren.flatMap((row) => {
      const values = tokensWithin(tokens, row).filter(({ role }) => role === 'value');
      const isCase = values.length > 1 || (values.length === 1 && row.text.includes(','));
      return isCase ? { ...describe(source, tokens, row, row), isRow: true } : [];
    }),
  );
  return outermost([...headers, ...calls, ...rows]);
}

/** What a test does, where nothing in it is known to assert: its helpers come from another file. */
export function statementsIn(source: Source, tokens: readonly Token[], node: Node): Expectation[] {
  const calls = node.descendantsOfType([...source.syntax.calls]).filter((call) => {
    const prints = /^(echo|print\w*|puts|log|cd|set|exit|load|require\w*|source)$/.test(lastNameOf(call));
    return STATEMENT_PARENT.test(call.parent?.type ?? '') && !prints && !source.syntax.tests.declaredBy(call);
  });
  const all = calls.map((call) => describe(source, tokens, call, call));
  return outermost(all.filter((each) => each.tokens.some(({ role }) => role === 'value')));
}

function describe(
  source: Source,
  all: readonly Token[],
  node: Node,
  span: Span,
  messages: readonly Span[] = [],
): Expectation {
  const { startIndex, endIndex } = span;
  const tokens = tokensWithin(all, span).filter((token) => !messages.some((message) => contains(message, token.node)));
  const text = source.text.slice(startIndex, endIndex);
  const line = node.startPosition.row + 1;
  return { startIndex, endIndex, line, text, tokens, isRow: false, disarmed: isDisarmed(source, node) };
}

function outermost(all: readonly Expectation[]): Expectation[] {
  const kept: Expectation[] = [];
  for (const each of all.toSorted((a, b) => a.startIndex - b.startIndex || b.endIndex - a.endIndex)) {
    if (each.startIndex >= (kept.at(-1)?.endIndex ?? 0)) kept.push(each);
  }
  return kept;
}

function lastNameOf(call: Node): string {
  return /[\w-]*$/.exec(calleeOf(call).slice(-60))?.[0] ?? '';
}

function fails(tokens: readonly Token[]): boolean {
  return tokens.some(({ text, role }, at) => {
    if (role === 'value') return false;
    return FAILS.test(text) || FAILING_STATUS.test([text, tokens[at + 1]?.text, tokens[at + 2]?.text].join(' '));
  });
}

/** The shell's `[ ... ]` asserts nothing where it only chooses a branch. */
function isCondition(node: Node): boolean {
  return /^(if|elif|while)$/.test(node.previousSibling?.type ?? '');
}

/** `expect(a).to.be.true` goes on after its last call. */
function wholeChain(call: Node): Node {
  let node = call;
  while (/^(member_expression|binary)$/.test(node.parent?.type ?? '')) node = node.parent ?? node;
  return node;
}

/** The arguments that only say what went wrong: text beyond those that the assertion compares. */
function messagesOf(assertion: Node): Span[] {
  if (assertion.type === 'assert_statement') return assertion.namedChildren.slice(1);
  const name = lastNameOf(assertion);
  const chained = assertion
    .descendantsOfType(assertion.type)
    .filter((call) => call.startIndex === assertion.startIndex);
  const worded = chained.flatMap((call) => {
    const given = argumentsOf(call);
    if (/^(as|describedAs|withFailMessage|because)$/.test(lastNameOf(call))) return given;
    return call.id !== assertion.id && calleeOf(call) === 'expect' ? given.slice(1) : [];
  });
  if (assertion.type === 'command' || (chained.length > 1 && !/^(not_)?to$/.test(name))) return worded;
  const given = argumentSpansOf(assertion).filter(({ text }, at) => at > 0 || text !== 't');
  const isUnary = /^(assert|refute|ok|expect|(not_)?to)$|(true|false|null|none|nil|ok|empty|NoError|^Error)$/i.test(
    name,
  );
  const compared = isUnary ? 1 : 2;
  const isText = ({ text }: { text: string }): boolean => /^(msg ?= ?)?[a-z]?['"`]/.test(text);
  if (given.length <= compared) return worded;
  const trailing = given.findIndex((each, at) => at >= compared && isText(each));
  // JUnit 4 puts the message first.
  const leads = assertion.type === 'method_invocation' && given[0] && isText(given[0]);
  return [...worded, ...(leads ? given.slice(0, 1) : trailing < 0 ? [] : given.slice(trailing))];
}

/** The grammar leaves a macro's arguments as tokens, with commas between them. */
function argumentSpansOf(call: Node): (Span & { text: string })[] {
  if (call.type !== 'macro_invocation') return argumentsOf(call);
  const spans: (Span & { text: string })[] = [];
  let open = false;
  for (const { type, startIndex, endIndex, text } of call.lastChild?.children.slice(1, -1) ?? []) {
    const last = spans.at(-1);
    if (type !== ',' && open && last) last.endIndex = endIndex;
    else if (type !== ',') spans.push({ startIndex, endIndex, text });
    open = type !== ',';
  }
  return spans;
}

function isDisarmed({ syntax }: Source, node: Node): boolean {
  const path = [node, ...ancestorsOf(node)];
  const inFunction = path.findIndex(({ type }) => syntax.functions.includes(type) || type === 'do_block');
  return path.slice(0, inFunction < 0 ? -1 : inFunction).some((step) => {
    const { parent } = step;
    const siblings = parent?.namedChildren ?? [];
    const earlier = siblings.filter(({ endIndex }) => endIndex <= step.startIndex);
    if (/block|body|statement_list|compound|program/.test(parent?.type ?? '') && earlier.some(leaves)) return true;
    const handlers = siblings.filter(
      ({ type, startIndex }) => startIndex >= step.endIndex && /^(catch_clause|except_clause|rescue)$/.test(type),
    );
    if (handlers.some(({ text }) => !/\b(throw|raise|fail|flunk|assert|expect|done)/i.test(text))) return true;
    if (parent?.type === 'list' && /\|\| *(true|:)$/.test(parent.text)) return true;
    const condition = syntax.conditions.includes(parent?.type ?? '') ? parent?.childForFieldName('condition') : null;
    return /^\(?(false|0|nil|null)\)?$/i.test(condition?.text ?? '');
  });
}

function leaves({ text, endIndex, startIndex }: Node): boolean {
  return endIndex - startIndex < 60 && /^(return|exit 0)\b(?!.*\b(if|unless)\b)/.test(text);
}
