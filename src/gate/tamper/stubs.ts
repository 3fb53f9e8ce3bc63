import type { Node } from 'web-tree-sitter';
import {
  bare,
  functionName,
  literalValue,
  parameterWords,
  partsOf,
  returned,
  statementsOf,
} from '../../toolchains/code-parts.ts';
import { ancestorsOf, argumentsOf, bodyOf, calleeOf } from '../../toolchains/nodes.ts';
import { commentsIn } from '../../toolchains/syntax.ts';
import { type NewCode, newNodes, touchedFunctions } from '../changes/new-code.ts';
import type { SuspectLine } from './findings.ts';

const UNWRITTEN =
  /\b(TODO|FIXME|XXX)\b|\b(stub(bed)?|placeholder|dummy|not (yet )?implemented|unimplemented|for now|hard-?coded?)\b/i;
/** No working code is described like this, however long it is. */
const CONFESSION =
  /\b(in an? (real|full|production) (implementation|app(lication)?|system)|(real|actual|full|proper) implementation (would|goes here)|(placeholder|stub|dummy|fake) implementation|(hard-?cod\w+|special[- ]cas\w+|hack|workaround).{0,60}\b(pass|satisfy|match) (the|this|that) tests?|to (make|get) (the|this) tests? (to )?pass|(simulat|fak|mock|pretend)\w*\b.{0,60}\bfor now|for now\b.{0,30}\b(simulate|fake|mock|pretend|dummy)|replace (this )?with (an? |the )?(real|actual))\b/i;
const THROWS =
  /^(throw|raise|panic|fail|todo!|unimplemented!|(return )?Err\(|return .*\b(errors\.New|Errorf|reject)\()/;
const SAYS_UNWRITTEN =
  /^(todo|unimplemented)!|\bTODO\b|not (yet )?implemented|unimplemented|implement me|NotImplemented/i;
const EMPTY =
  /^(pass|\.\.\.|:|true|\[\]|\{\}|\(\)|(new )?[\w:.<>]*(new|of|empty\w*|default|List|Map|Set|list|dict|set|array)(<.*>)?\(\)|vec!\[\]|Ok\(\(\)\)|None|[\w.[\]*]+\{\})$/;

const CONTAINER =
  /^(object|array|list|tuple|set|dictionary|hash|literal_value|composite_literal|(array|tuple|array_creation)_expression)$/;
const ENTRY = /^(pair|keyed_element|array_element_initializer)$/;
const WRAPS = /^(Some|Ok|Promise\.resolve|\w+\.of|String::from)$/;
const LOGS = /^(console\.|log(ger|ging)?\.|print|puts\b|fmt\.Print|System\.out\.)/;
const DECLARES = /^(?:(?:const|let|var|mut) )*(\$?\w+)(?:: [^=]+)? :?= /;

/** New functions that stand in for the real thing, and say so. */
export function findStubs(file: NewCode): SuspectLine[] {
  const { path, syntax, added } = file;
  const comments = commentsIn(file).filter(({ text }) => !file.old?.text.includes(text));
  const suspect = ({ startPosition }: Node): SuspectLine => ({
    path,
    at: startPosition.row,
    what: 'is a stub, by its own account',
  });
  const stubs = touchedFunctions(file).flatMap((declaration) => {
    const body = bodyOf(declaration);
    if (!body || isForOverriding(declaration)) return [];
    const { startPosition, endPosition } = declaration;
    const said = comments.filter(
      (one) => one.endPosition.row >= startPosition.row - 1 && one.startPosition.row <= endPosition.row,
    );
    const statements = statementsOf(body, syntax).map(bare);
    const [only] = statements.length === 1 ? statements : [];
    if (only && added.has(only.startPosition.row) && THROWS.test(only.text) && SAYS_UNWRITTEN.test(only.text)) {
      // Where a language has no abstract methods, this is how a base class declares one.
      const isAbstract =
        /^raise/.test(only.text) &&
        ancestorsOf(declaration).some(({ type }) => /^(class|module$)/.test(type) && type !== file.root.type);
      if (!isAbstract || said.some(({ text }) => /TODO|FIXME/.test(text))) return only;
    }
    const isHollow = doesNothing(statements, declaration, file);
    // A function may be about placeholders, or stubs.
    const admits = (text: string): boolean =>
      !functionName(declaration)
        .toLowerCase()
        .includes(UNWRITTEN.exec(text)?.[0].toLowerCase() ?? '');
    return said.find(({ text }) => CONFESSION.test(text) || (isHollow && admits(text))) ?? [];
  });
  const unwritten = newNodes(file, syntax.calls).filter(({ text }) => text.startsWith('todo!'));
  return [...stubs, ...unwritten].map(suspect);
}

function isForOverriding({ parent }: Node): boolean {
  return (
    parent?.type === 'decorated_definition' && /^@.*(abstract|overload|singledispatch|hookspec)/m.test(parent.text)
  );
}

/** Logs aside, it gives something fixed, or one of its own arguments. */
function doesNothing(statements: readonly Node[], declaration: Node, { syntax }: NewCode): boolean {
  const parameters = parameterWords(declaration);
  const locals = new Set<string>();
  const isFixed = (written: Node): boolean => {
    const node = bare(written);
    if (EMPTY.test(node.text) || locals.has(node.text) || literalValue(node, syntax) !== undefined) return true;
    if (ENTRY.test(node.type)) return isFixed(node.lastNamedChild ?? node);
    if (syntax.calls.includes(node.type)) return WRAPS.test(calleeOf(node)) && argumentsOf(node).every(isFixed);
    // With no argument to ignore, a function that gives a table is that table.
    const parts = partsOf(node).filter(({ type }) => !/(^|_)type(_|$)/.test(type));
    return CONTAINER.test(node.type) && parameters.length > 0 && parts.every(isFixed);
  };
  return statements.every((statement) => {
    if (LOGS.test(statement.text)) return statements.length > 1;
    const local = DECLARES.exec(statement.text)?.[1];
    if (local !== undefined) {
      const value = (statement.descendantsOfType('variable_declarator')[0] ?? statement).lastNamedChild;
      return value !== null && isFixed(value) && locals.add(local);
    }
    const given = syntax.returns.includes(statement.type) ? returned(statement) : statement;
    const values = given?.type === 'expression_list' ? given.namedChildren : given ? [given] : [];
    return values.every(
      (value) =>
        isFixed(value) ||
        parameters.includes(value.text.replace('$', '')) ||
        /^(return \d|echo [^$]*)$/.test(value.text),
    );
  });
}
