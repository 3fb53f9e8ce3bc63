import type { Node } from 'web-tree-sitter';
import { enclosingFunction, literalValue } from '../../toolchains/code-parts.ts';
import { ancestorsOf, calleeOf } from '../../toolchains/nodes.ts';
import type { Source } from '../../toolchains/syntax.ts';

/** A line of a test that holds literals, or a call that begins on it. */
export interface Passage {
  /** The values that it passes in, rather than expects, in their loose form, each with the function that gets it. */
  inputs: Map<string, string>;
  /** Its values, and those of the lines around it in the same test, without their quotes. */
  nearby: Set<string>;
}

const EXPECTING =
  /^(assert|expect|should|to[A-Z]|to$|eql?$|be$|(deep|strict|deepStrict|Are)?[eE]qual|same$|is$|ok$|match|Error|Fatal|ASSERT|EXPECT|CHECK|REQUIRE)/;
const DECLARING = /^(it|test|describe|context|specify|suite|Run|require|import)$/;
const NEARBY_LINES = 6;

/** A shell makes no difference between 5 and "5", and a macro's tokens none between 5 and -5. */
export function unquote(value: string): string {
  return value.replace(/^"?-(?=\d)|^"/, '');
}

export function looseForm(value: string): string {
  return unquote(value).toLowerCase().replace(/\s/g, '');
}

export function passagesIn(source: Source): Passage[] {
  const { root, syntax } = source;
  const literals = root.descendantsOfType([...syntax.strings, ...syntax.literals, 'word']).flatMap((node) => {
    const value = literalValue(node, syntax);
    const use = value === undefined ? undefined : useOf(node, source);
    if (value === undefined || DECLARING.test(use?.callee ?? '')) return [];
    return { value, use, row: node.startPosition.row, test: enclosingFunction(node, syntax)?.id };
  });
  const passages = new Map<number, Passage>();
  for (const [at, { value, use, row, test }] of literals.entries()) {
    if (!use) continue;
    const passage = passages.get(use.row) ?? { inputs: new Map(), nearby: new Set() };
    passages.set(use.row, passage);
    passage.inputs.set(looseForm(value), use.callee);
    for (const other of literals.slice(Math.max(0, at - 20), at + 40)) {
      if (other.test === test && other.row >= use.row - 1 && other.row < row + NEARBY_LINES)
        passage.nearby.add(unquote(other.value));
    }
  }
  return [...passages.values()];
}

/** The call that a literal is passed to, which is nameless in a table or a variable; undefined where it is expected. */
function useOf(literal: Node, { syntax }: Source): { callee: string; row: number } | undefined {
  for (const above of ancestorsOf(literal)) {
    if (syntax.functions.includes(above.type) || /block$|^body_statement$/.test(above.type)) break;
    const isCompared =
      /binary|comparison/.test(above.type) && above.children.some(({ text }) => /^([!=]?==?|-eq|is)$/.test(text));
    if (isCompared || (/pair|keyed/.test(above.type) && /^\W?(want|expect)/i.test(above.text))) return undefined;
    // Inside a macro, a call is only a name and then a bracket.
    const inMacro = above.type === 'token_tree' && above.previousSibling?.type === 'identifier';
    const written = inMacro
      ? above.previousSibling?.text
      : syntax.calls.includes(above.type)
        ? calleeOf(above)
        : undefined;
    if (written === undefined) continue;
    const callee = /(\w*)\W*$/.exec(written.slice(-80))?.[1] ?? '';
    if (/^(each|parametrize)$/.test(callee)) break;
    return EXPECTING.test(callee) ? undefined : { callee, row: above.startPosition.row };
  }
  return { callee: '', row: literal.startPosition.row };
}
