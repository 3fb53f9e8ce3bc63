import type { Node } from 'web-tree-sitter';
import { calleeOf } from '../../toolchains/nodes.ts';
import type { Source } from '../../toolchains/syntax.ts';
import { contains, type Token, tokensWithin } from './tokens.ts';

const LOADER = /^(require(_relative)?|import|load|source|\.|bats_load_library)$/;
const PREAMBLE = /^package_(clause|declaration)$/;

/** The statements that load other files, however the language spells that. */
export function importsIn({ root, syntax }: Source): Node[] {
  const loads = (statement: Node): boolean => {
    if (statement.descendantsOfType([...syntax.functions]).length > 0) return false;
    if (statement.type === 'expression_statement' && /^(require|include)(_once)?\b/.test(statement.text)) return true;
    const calls = statement.descendantsOfType([...syntax.calls]);
    const isLoader = (call: Node): boolean => LOADER.test(calleeOf(call));
    const assigns = statement.descendantsOfType('assignment_expression').length > 0;
    // A shell script finds what it loads by further commands, such as `dirname`.
    return calls.length > 0 && !assigns && (statement.type === 'command' ? isLoader(statement) : calls.every(isLoader));
  };
  const called = root.namedChildren.filter((each) => PREAMBLE.test(each.type) || loads(each));
  const declared = root.descendantsOfType([...syntax.imports]).filter((node) => !called.some((c) => contains(c, node)));
  return [...declared, ...called].sort((a, b) => a.startIndex - b.startIndex);
}

/** The names that an import brings in, as opposed to those that say from where. `*` stands for all. */
export function namesBoundBy(statement: Node, tokens: readonly Token[]): string[] {
  const origin = statement.childForFieldName('module_name');
  const own = tokensWithin(tokens, statement).filter(({ node }) => !origin || !contains(origin, node));
  return own.flatMap(({ text, role }, at) => {
    const next = own[at + 1]?.text ?? '';
    if (text === '*') return next === 'as' ? [] : text;
    return role === 'name' && !LOADER.test(text) && !/^(\.|::|\\|\(|as)$/.test(next) ? text : [];
  });
}

/** The words of some imports, those in their paths included. */
export function wordsIn(imports: readonly Node[]): Set<string> {
  return new Set(imports.flatMap(({ text }) => text.match(/[\w-]+/g) ?? []));
}
