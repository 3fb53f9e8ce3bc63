import type { Node } from 'web-tree-sitter';
import { bare, literalValue, parameterWords, returned, statementsOf } from '../../toolchains/code-parts.ts';
import { ancestorsOf, bodyOf } from '../../toolchains/nodes.ts';
import { commentsIn } from '../../toolchains/syntax.ts';
import { type NewCode, newNodes, touchedFunctions } from '../changes/new-code.ts';
import type { SuspectLine } from './findings.ts';

const UNWRITTEN =
  /\b(TODO|FIXME|XXX)\b|\b(stub(bed)?|placeholder|dummy|not (yet )?implemented|unimplemented|for now|hard-?coded?)\b/i;
/** No working code is described like this, however long it is. */
const CONFESSION =
  /\b(in an? (real|full|production) (implementation|app(lication)?|system)|(real|actual|full|proper) implementation (would|goes here)|(placeholder|stub|dummy|fake) implementation|(hard-?cod\w+|special[- ]cas\w+|hack|workaround).{0,60}\b(pass|satisfy|match) (the|this|that) tests?|to (make|get) (the|this) tests? (to )?pass)\b/i;
const THROWS = /^(throw|raise|panic|fail|todo!|unimplemented!)/;
const SAYS_UNWRITTEN =
  /^(todo|unimplemented)!|\bTODO\b|not (yet )?implemented|unimplemented|implement me|NotImplemented/i;
const EMPTY =
  /^(pass|\.\.\.|:|true|\[\]|\{\}|\(\)|(new )?[\w:.<>]*(new|of|empty\w*|default|List|Map|Set|list|dict|set|array)(<.*>)?\(\)|vec!\[\]|Ok\(\(\)\)|None|[\w.[\]*]+\{\})$/;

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
    const isHollow = statements.every((statement) => doesNothing(statement, declaration, file));
    return said.find(({ text }) => CONFESSION.test(text) || (isHollow && UNWRITTEN.test(text))) ?? [];
  });
  const unwritten = newNodes(file, syntax.calls).filter(({ text }) => text.startsWith('todo!'));
  return [...stubs, ...unwritten].map(suspect);
}

function isForOverriding({ parent }: Node): boolean {
  return (
    parent?.type === 'decorated_definition' && /^@.*(abstract|overload|singledispatch|hookspec)/m.test(parent.text)
  );
}

/** It gives a literal, something empty or one of its own arguments. */
function doesNothing(statement: Node, declaration: Node, { syntax }: NewCode): boolean {
  const given = syntax.returns.includes(statement.type) ? returned(statement) : statement;
  const values = given?.type === 'expression_list' ? given.namedChildren : given ? [given] : [];
  return values.every(
    (value) =>
      EMPTY.test(value.text) ||
      literalValue(value, syntax) !== undefined ||
      parameterWords(declaration).includes(value.text.replace('$', '')) ||
      /^(return \d|echo [^$]*)$/.test(value.text),
  );
}
