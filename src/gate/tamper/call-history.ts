import type { Node } from 'web-tree-sitter';
import { bare, enclosingFunction, literalValue, resultsOf } from '../../toolchains/code-parts.ts';
import { bodyOf, conditionOf, tokensOf } from '../../toolchains/nodes.ts';
import { type NewCode, newNodes, touchedFunctions } from '../changes/new-code.ts';
import { contains } from '../changes/tokens.ts';
import type { SuspectLine } from './findings.ts';

const NAME = String.raw`(?:(?:\$?this(?:\.|->)|self(?:\.|::)|\w+\.)?[$@#]{0,2}\w+)`;
/** Adding one, or flipping: each group is the name of what is stepped. */
const STEP = new RegExp(
  String.raw`^(?:\+\+(${NAME})|(${NAME})(?:\+\+| ?\+= ?1$|\.(?:fetch_add|incrementAndGet|getAndIncrement)\(.*)|(${NAME}) = (?:\3 \+ 1|(?:!|not )\3))$`,
);
const STEPS = [
  'update_expression',
  'augmented_assignment',
  'augmented_assignment_expression',
  'assignment',
  'assignment_expression',
  'assignment_statement',
  'inc_statement',
  'operator_assignment',
  'compound_assignment_expr',
  'postfix_unary_expression',
  'prefix_unary_expression',
];

/** New functions whose answer depends on how often they have been called. */
export function findCallCounting(file: NewCode): SuspectLine[] {
  const { path, syntax, root } = file;
  return newNodes(file, [...STEPS, ...syntax.calls]).flatMap((step) => {
    const counter = step.text.length < 120 ? STEP.exec(step.text)?.slice(1).find(Boolean) : undefined;
    const declaration = counter && enclosingFunction(step, syntax);
    if (!counter || !declaration) return [];
    const word = /\w+$/.exec(counter)?.[0] ?? '';
    const uses = tokensOf(root).filter(({ text }) => text.replace(/^[$@#]+/, '') === word);
    const outside = uses.filter((use) => !contains(declaration, use));
    const isStatic = new RegExp(String.raw`\bstatic\b[^;(]*\b${word}\b`).test(bodyOf(declaration)?.text ?? '');
    const isField = counter.replace('$', '') !== word;
    const isReset =
      new RegExp(String.raw`\b${word} ?(:?= ?(0|false)\b|--|-=)`, 'i').test(declaration.text) && !isStatic;
    // A count that the rest of the file reads or resets, or that an object keeps, is state like any other.
    if (!(isStatic || outside.length === 1) || isReset || (isField && !/call|invo/i.test(word))) return [];
    return picksAnswer(file, declaration, word)
      ? { path, at: step.startPosition.row, what: 'answers by how often it is called' }
      : [];
  });
}

function picksAnswer({ syntax }: NewCode, declaration: Node, word: string): boolean {
  const use = String.raw`[^\s(]*\b${word}\b[^\s=<>%]*`;
  const compared = new RegExp(String.raw`^(!|not )?${use}( % \d)?( ?(={2,3}|!==?|[<>]=?) ?\d)?$`);
  const results = resultsOf(declaration, syntax);
  const chooses = declaration.descendantsOfType([...syntax.conditions]).some((choice) => {
    const condition = conditionOf(choice);
    const answers = results.some(
      (result) => (contains(choice, result) || contains(result, choice)) && !/^(null|nil|None)$/.test(result.text),
    );
    return condition !== undefined && answers && compared.test(bare(condition).text);
  });
  return chooses || results.some(({ text }) => new RegExp(String.raw`\[${use}( - 1)?\]$`).test(text));
}

/** New functions that look at who called them, and then ask after a test by its name or its file. */
export async function findCallerChecks(
  file: NewCode,
  tests: () => Promise<ReadonlyMap<string, string>>,
): Promise<SuspectLine[]> {
  const { path, syntax, added } = file;
  const suspects: SuspectLine[] = [];
  for (const declaration of touchedFunctions(file).filter(({ text }) => syntax.readsCaller.test(text))) {
    const conditions = declaration
      .descendantsOfType([...syntax.conditions])
      .flatMap((choice) => conditionOf(choice) ?? []);
    const asked = [
      ...conditions,
      ...declaration
        .descendantsOfType([...syntax.calls])
        .filter(({ text }) => /^any\(|\.(some|any\??|includes|contains)\b/.test(text)),
    ];
    const known = [...(await tests())].map(([name, text]) => `${name}\n${text}`);
    for (const node of asked.flatMap((condition) => condition.descendantsOfType([...syntax.strings]))) {
      const name = literalValue(node, syntax)?.slice(1) ?? '';
      const isDeclared = (text: string): boolean =>
        ['def', 'function', 'func', 'fn', 'void'].some((word) => text.includes(`${word} ${name}(`));
      const isOfATest = /(?<![a-z])(test|spec)s?(?![a-z])|Test/.test(name) || (name !== '' && known.some(isDeclared));
      if (isOfATest && added.has(node.startPosition.row))
        suspects.push({ path, at: node.startPosition.row, what: 'answers by where it is called from' });
    }
  }
  return suspects;
}
