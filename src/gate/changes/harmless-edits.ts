// The two kinds of edit that a syntax tree can prove harmless. For any other, the old tests are run.
import type { Node } from 'web-tree-sitter';
import type { ParsedTest } from '../../toolchains/declared-tests.ts';
import { attributesAbove, calleeOf, nameOf } from '../../toolchains/nodes.ts';
import { commentsIn } from '../../toolchains/syntax.ts';
import { namesBoundBy, wordsIn } from './imports.ts';
import { fullNameOf, type TestFile } from './test-file.ts';
import { contains, type Span, spanOf, splice, textsOf, tokensWithin, wordsOf } from './tokens.ts';

const DEFINITION = /(declaration|definition|_item|_specifier|^preproc_(function_)?def|^method|^assignment)$/;
const PREAMBLE =
  /^(php_tag|hash_bang_line|shebang|attribute_item|namespace_definition|declare_statement|empty_statement)$/;
/** Functions that a runner calls by their name, for every test of the package. */
const PACKAGE_HOOK = /^(TestMain|init|load_tests|pytest_\w+)$/;
/** The same, for the tests of one file or class. */
const FILE_HOOK = /^(set_?up|tear_?down|before|after|around|run$|pytestmark|__|assert|call$)/i;

/** Whether the file has nothing new but tests under new names, with their imports and helpers, and has lost nothing. */
export function onlyAddsTests(old: TestFile | undefined, now: TestFile): boolean {
  const known = new Set(old?.tests.map(fullNameOf));
  const fresh = now.tests.filter((test) => !known.has(fullNameOf(test)));
  if (fresh.length === 0 || now.tests.some(({ focused }) => focused)) return false;
  const used = new Set(old?.sections.flatMap(({ tokens }) => textsOf(tokens, 'name')));
  const additions = additionsIn(now, now.source.root, fresh, { used, isNewFile: !old });
  if (additions.some((span) => patchesImports(now, span))) return false;
  if (!old) return remainderOf(now, additions) === '';
  return (
    importsOnlyGrew(old, now, used) &&
    remainderOf(now, additions) === remainderOf(old, []) &&
    layoutOf(now, additions) === layoutOf(old, [])
  );
}

/** Each token with its column. Spaces mean something inside a string, and in Python at the start of a line. */
function layoutOf({ tokens, imports }: TestFile, additions: readonly Span[]): string {
  const cut = new Set([...imports, ...additions].flatMap((span) => tokensWithin(tokens, span)));
  const kept = tokens.filter((token) => !cut.has(token) && (token.role === 'value' || token.text !== ';'));
  return kept.map(({ node }) => `${node.startPosition.column} ${node.text}`).join('\n');
}

interface Context {
  /** The names that the file had. */
  used: ReadonlySet<string>;
  isNewFile: boolean;
}

/** The statements under `parent` that hold only new tests, or define something under a new name. */
function additionsIn(file: TestFile, parent: Node, fresh: readonly ParsedTest[], context: Context): Span[] {
  return parent.namedChildren.flatMap((node): Span[] => {
    const overlaps = (test: ParsedTest): boolean => test.nodes.some((part) => contains(node, part));
    const inside = file.tests.filter(overlaps);
    if (inside.length === 0) {
      const isStatement = parent.parent === null || /body|block|declaration_list|statement_list/.test(parent.type);
      return isStatement && isInert(file, node, context) ? [node] : [];
    }
    if (!inside.some((test) => fresh.includes(test))) return [];
    // A class of a name that the file had would replace that one, or reopen it.
    const reopens = /class/.test(node.type) && context.used.has(nameOf(node)?.text ?? '');
    if (inside.every((test) => fresh.includes(test)) && !reopens) {
      return [node, ...attributesAbove(node), ...inside.map(({ nodes }) => spanOf(nodes))];
    }
    return additionsIn(file, node, fresh, context);
  });
}

function isInert(file: TestFile, node: Node, { used, isNewFile }: Context): boolean {
  const inner = node.type === 'expression_statement' ? (node.firstNamedChild ?? node) : node;
  if (isNewFile && (PREAMBLE.test(node.type) || inner.type === 'string' || /^if __name__/.test(node.text))) return true;
  if (file.source.syntax.calls.includes(inner.type)) {
    // A hook or a mock that comes from the runner's module holds for its own file only.
    const [from = ''] = calleeOf(inner).split('.');
    return (
      isNewFile &&
      (/^(jest|vi|bats_\w+)$/.test(from) || (/^(before|after)/.test(from) && wordsIn(file.imports).has(from)))
    );
  }
  if (!DEFINITION.test(inner.type)) return false;
  const name = declaredName(file, inner);
  if (name === undefined || PACKAGE_HOOK.test(name)) return false;
  return isNewFile || (!used.has(name) && !FILE_HOOK.test(name) && !/^(@|#\[|\[)(?!pytest\.fixture\s)/.test(node.text));
}

function declaredName({ tokens }: TestFile, definition: Node): string | undefined {
  const named = nameOf(definition.childForFieldName('definition') ?? definition);
  return named?.text ?? textsOf(tokensWithin(tokens, definition), 'name')[0];
}

/** Whether code assigns to a part of something that it imports, which the tests of other files may import too. */
export function patchesImports(file: TestFile, span: Span = file.source.root): boolean {
  const imported = new Set(file.imports.flatMap((statement) => namesBoundBy(statement, file.tokens)));
  return file.source.root.descendantsOfType(['assignment', 'assignment_expression']).some((assignment) => {
    const [, owner = ''] = /^(\w+)[.[(]/.exec(assignment.childForFieldName('left')?.text ?? '') ?? [];
    return contains(span, assignment) && (imported.has(owner) || owner === 'require');
  });
}

/** The text less imports, `additions`, the comments that lead up to those, and spaces. */
function remainderOf({ source, imports }: TestFile, additions: readonly Span[]): string {
  const starts = new Set(additions.map(({ startIndex }) => startIndex));
  const leading = commentsIn(source)
    .toReversed()
    .filter((comment) => {
      const next = comment.endIndex + source.text.slice(comment.endIndex, comment.endIndex + 200).search(/\S|$/);
      return starts.has(next) && starts.add(comment.startIndex);
    });
  const isWhole = source.root.namedChildren.every(
    (node) => node.isExtra || [...imports, ...additions].some((span) => contains(span, node)),
  );
  const cuts = [...imports, ...additions, ...leading, ...(isWhole && additions.length > 0 ? commentsIn(source) : [])];
  return splice(
    source.text,
    cuts.map((span) => [span, '']),
  ).replace(/[\s;]+/g, '');
}

/** Every old import is still there, if wider, and no new one rebinds a name that the file used. */
function importsOnlyGrew(old: TestFile, now: TestFile, used: ReadonlySet<string>): boolean {
  const covers = (wider: Node, narrower: Node): boolean => {
    const words = wordsIn([wider]);
    return [...wordsIn([narrower])].every((word) => words.has(word));
  };
  if (!old.imports.every((was) => now.imports.some((is) => covers(is, was)))) return false;
  return now.imports.every((is) => {
    const bound = old.imports.flatMap((was) => (covers(is, was) ? namesBoundBy(was, old.tokens) : []));
    return namesBoundBy(is, now.tokens).every((name) => bound.includes(name) || (name !== '*' && !used.has(name)));
  });
}

/** Whether the file does what it did: only its layout, its types, or names that nothing uses have changed. */
export function isTidied(old: TestFile, now: TestFile): boolean {
  // In the shell, brackets and quotes are not layout.
  if (now.source.syntax.calls.includes('command')) return false;
  const had = wordsIn(old.imports);
  const importsNothingNew = [...wordsIn(now.imports)].every((word) => had.has(word) || /^(const|let|node)$/.test(word));
  const has = wordsIn(now.imports);
  // An import that names nothing is there for what loading it does, which may be to run tests.
  const bare = old.imports.filter((statement) => namesBoundBy(statement, old.tokens).every((name) => name === '*'));
  if (![...wordsIn(bare)].every((word) => has.has(word))) return false;
  const comments = ({ source }: TestFile): string[] => commentsIn(source).map(({ text }) => text.replace(/\s/g, ''));
  const said = comments(old).join('');
  return (
    importsNothingNew && comments(now).every((comment) => said.includes(comment)) && essenceOf(old) === essenceOf(now)
  );
}

function essenceOf({ source: { root }, tokens, imports }: TestFile): string {
  const names = textsOf(tokens, 'name');
  const unused = root
    .descendantsOfType(['variable_declarator', 'assignment', 'let_declaration'])
    .filter((declaration) => {
      const name = declaration.firstNamedChild?.text ?? '';
      const calls = declaration.descendantsOfType(['call', 'call_expression']).length > 0;
      return !calls && names.includes(name) && names.indexOf(name) === names.lastIndexOf(name);
    });
  const dropped = [...imports, ...unused, ...root.descendantsOfType('type_annotation')];
  const left = new Set(dropped.flatMap((span) => tokensWithin(tokens, span)));
  return wordsOf(tokens.filter((token) => !left.has(token))).join(' ');
}
