// The parts of a syntax node, which the grammars name almost alike.
import type { Node } from 'web-tree-sitter';

const ARGUMENT_LISTS = ['arguments', 'argument_list', 'token_tree'];
const ANNOTATIONS = ['decorator', 'annotation', 'marker_annotation', 'attribute'];

/** The child under the first of these fields that the node has. */
export function fieldOf(node: Node | null, ...fields: string[]): Node | undefined {
  return fields.map((field) => node?.childForFieldName(field)).find(Boolean) ?? undefined;
}

/** What a call calls, as written but for spaces: `assert.equal`, `$this->assertSame`, `expect(a).toBe`. */
export function calleeOf(call: Node): string {
  const last = fieldOf(call, 'function', 'method', 'name', 'macro');
  const end = last?.endIndex ?? argumentListOf(call)?.startIndex ?? call.endIndex;
  return call.text.slice(0, end - call.startIndex).replace(/\s+/g, '');
}

/** A macro's arguments are its bare tokens, as the grammar cannot know how they group. */
export function argumentsOf(call: Node): Node[] {
  const written = argumentListOf(call)?.namedChildren ?? call.childrenForFieldName('argument');
  return written
    .filter((node) => !node.isExtra)
    .map((node) => (node.type === 'argument' ? (node.lastNamedChild ?? node) : node));
}

function argumentListOf(call: Node): Node | undefined {
  return call.children.find(({ type }) => ARGUMENT_LISTS.includes(type));
}

/** The name in a function's or a class's own declaration. */
export function nameOf(declaration: Node): Node | undefined {
  let node = declaration;
  // C puts the name inside its declarators.
  for (let inner: Node | null = node; inner; inner = inner.childForFieldName('declarator')) node = inner;
  return node.childForFieldName('name') ?? (node === declaration ? undefined : node);
}

export function bodyOf(declaration: Node): Node | undefined {
  return declaration.childForFieldName('body') ?? undefined;
}

/** What an `if` or a `switch` looks at. */
export function conditionOf(choice: Node): Node | undefined {
  const named = fieldOf(choice, 'condition', 'value', 'subject');
  // Python's `a if b else c` names no part.
  return named ?? choice.namedChildren[choice.type === 'conditional_expression' ? 1 : 0];
}

/** The annotations or attributes that are written inside a declaration, before its name. */
export function annotationsOf(declaration: Node): string[] {
  const lists = declaration.children.filter(({ type }) => type === 'modifiers' || type === 'attribute_list');
  return lists.flatMap((list) => list.descendantsOfType(ANNOTATIONS).map(({ text }) => text));
}

/** Those that are written above it as its siblings, as Rust's are. Comments may stand among them. */
export function attributesAbove(item: Node): Node[] {
  const attributes: Node[] = [];
  for (let at = item.previousNamedSibling; at?.type === 'attribute_item' || at?.isExtra; at = at.previousNamedSibling) {
    if (!at.isExtra) attributes.unshift(at);
  }
  return attributes;
}

/** A string as written, less its quotes; any other node as it is. */
export function unquoted({ text }: Node): string {
  return /^[a-zA-Z@$]{0,2}("""|'''|["'`])([\s\S]*)\1$/.exec(text)?.[2] ?? text;
}

/** The tokens of a node, less comments. */
export function tokensOf(node: Node): Node[] {
  const tokens: Node[] = [];
  for (let left = [node], next = left.pop(); next; next = left.pop()) {
    if (next.type.endsWith('comment') || next.isMissing) continue;
    if (next.childCount === 0) tokens.push(next);
    else for (const child of next.children.toReversed()) left.push(child);
  }
  return tokens;
}

export function ancestorsOf(node: Node): Node[] {
  const ancestors: Node[] = [];
  for (let above = node.parent; above; above = above.parent) ancestors.push(above);
  return ancestors;
}
