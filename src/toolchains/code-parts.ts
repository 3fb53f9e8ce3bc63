// Functions, blocks and values, in any of the grammars.
import type { Node } from 'web-tree-sitter';
import { ancestorsOf, bodyOf, fieldOf, nameOf, unquoted } from './nodes.ts';
import type { Syntax } from './toolchain.ts';

const BLOCK = /^(\w+_)?block$|^(compound_statement|body_statement|block_body|constructor_body|statement_list|then)$/;
/** Nodes that only hold another. */
const WRAPPER =
  /^(parenthesized_\w+|expression_(statement|list)|argument(_list)?|condition_clause|arrow_expression_clause|literal_element|\w*pattern|else(_clause)?)$/;
const INTERPOLATION = /interpolation|substitution|expansion|^variable_name$/;

/** The children that are code, and neither punctuation nor comments. */
export function partsOf(node: Node): Node[] {
  return node.namedChildren.filter(({ type }) => !type.endsWith('comment'));
}

/** The node within any brackets or lists of one. */
export function bare(node: Node): Node {
  const [only, ...more] = WRAPPER.test(node.type) ? partsOf(node) : [];
  return only && more.length === 0 ? bare(only) : node;
}

/** The statements of a block; any other node is its own one statement. */
export function statementsOf(node: Node, syntax: Syntax): Node[] {
  if (!BLOCK.test(node.type)) return [node];
  const parts = partsOf(node).filter(
    (part) => !(syntax.strings.includes(bare(part).type) && syntax.isDocstring?.(bare(part))),
  );
  return parts.length === 1 && parts[0] ? statementsOf(parts[0], syntax) : parts;
}

export function enclosingFunction(node: Node, { functions }: Syntax): Node | undefined {
  return ancestorsOf(node).find(({ type }) => functions.includes(type));
}

/** Its own name, or that of the variable or field that it is given to. Empty where it has neither. */
export function functionName(declaration: Node): string {
  const holder = fieldOf(declaration.parent, 'name', 'left', 'key', 'property');
  return /[\w?!-]*$/.exec((nameOf(declaration) ?? holder)?.text ?? '')?.[0] ?? '';
}

/** The names in its list of parameters, types among them. */
export function parameterWords(declaration: Node): string[] {
  const holder = declaration.childForFieldName('declarator') ?? declaration;
  const list = fieldOf(holder, 'parameters', 'parameter');
  return (list?.text.match(/[A-Za-z_]\w*/g) ?? []).filter((word) => !/^(self|cls|mut|void)$/.test(word));
}

/** The type that it says it returns, as written. */
export function resultType(declaration: Node): string | undefined {
  const written = fieldOf(declaration, 'return_type', 'result', 'returns', 'type');
  const isPointer = /pointer|reference/.test(declaration.childForFieldName('declarator')?.type ?? '');
  return written ? written.text.replace(/^:\s*/, '') + (isPointer ? '*' : '') : undefined;
}

/** What a `return` gives. */
export function returned(statement: Node): Node | undefined {
  const [value] = partsOf(statement);
  return value && bare(value);
}

/** The expressions that a function gives as its result, the last first. */
export function resultsOf(declaration: Node, syntax: Syntax): Node[] {
  const body = bodyOf(declaration);
  if (!body) return [];
  const explicit = body
    .descendantsOfType([...syntax.returns])
    .filter((node) => node.isNamed && enclosingFunction(node, syntax)?.id === declaration.id)
    .flatMap((node) => returned(node) ?? []);
  const last = !BLOCK.test(body.type) || syntax.returnsLast ? statementsOf(body, syntax).at(-1) : undefined;
  const isValue =
    last &&
    !last.text.endsWith(';') &&
    !syntax.returns.includes(bare(last).type) &&
    !/^(rescue|ensure)$/.test(last.type);
  return [...explicit, ...(isValue ? [bare(last)] : [])].reverse();
}

/** The value that a literal spells. A string keeps an opening quote, so that `"5"` and `5` differ. */
export function literalValue(node: Node, { strings, literals }: Syntax): string | undefined {
  if (!node.isNamed) return undefined;
  if (strings.includes(node.type))
    return partsOf(node).some(({ type }) => INTERPOLATION.test(type)) ? undefined : `"${unquoted(node)}`;
  if (/unary/.test(node.type) && /^-[\d.]+$/.test(node.text)) return node.text;
  // In a shell, a bare word is a string.
  if (node.type === 'word') return `"${node.text}`;
  return literals.includes(node.type)
    ? node.text.toLowerCase().replace(/_|(?<=^[\d._]+)([iuf]\d+|[lfdmu]+)$/g, '')
    : undefined;
}
