import { type AndOr, forEachChild, type PipelineNode, parse, type Statement, type SyntaxNode } from 'unbash';
import { oneLine } from '../system/text.ts';
import type { Problems } from './problem.ts';

/** Where a statement stands. */
interface Place {
  /** Its status is that of the script, the function or the subshell around it, and so is seen. */
  isLast: boolean;
  isTop?: boolean;
  inFunction?: boolean;
  /** It is in a block before `&&` or `||`, where `set -e` does not hold. */
  isSheltered?: boolean;
}

/** After a list, this fails where the list did. Unlike `|| false`, it leaves `set -e` on in the list's last command. */
const MUST_HOLD = '; test $? = 0';
const ASKS = /^(! |(test|\[\[?|[ef]?grep|rg|cmp|diff|git (diff|grep)) )/;
const ASKS_THE_MACHINE =
  /^(command -v|which|type|hash) |2> ?\/dev\/null|null 2>&1|^(test|\[\[?) (-[nz] )?"?(\$\{?\w|")/;
const RUNS_TESTS = /^(?!(echo|printf|rm|mkdir|cp|mv|cd|cat|touch|export|\.) ).*(test|jest|spec|check|lint)/;
const READS_STATUS = /^[^\n;]*\$\?/;
const STEERS = /^(exit|return|break|continue|false)$/;
const CANNOT_FAIL = /^(true|:|echo|printf)( |$)/;

/**
 * A fence as one script in which each line must pass. `set -e` alone overlooks `! a`, and the `a` of `a && b`.
 * A line that may as well be a condition is left as it is, with a warning. `line` is that of the script's first.
 */
export function strictScript(script: string, line: number, problems: Problems): string {
  const tree = parse(script);
  const functions = new Map<string, SyntaxNode>();
  const ends: number[] = [];
  const textOf = ({ pos, end }: SyntaxNode): string => script.slice(pos, end);

  function warn(node: SyntaxNode, fix: string): void {
    const at = line + script.slice(0, node.pos).split('\n').length - 1;
    problems.warn(at, `\`${oneLine(textOf(node), 60)}\` can fail without failing this script, despite \`set -e\``, fix);
  }

  /** Whether it leaves or sets a variable, as what follows a condition does. */
  function steers(node: SyntaxNode | undefined, known = functions): boolean {
    if (node?.type === 'BraceGroup') return steers(node.body.commands.at(-1)?.command, known);
    if (node?.type !== 'Command') return false;
    return !node.name || STEERS.test(node.name.value) || steers(known.get(node.name.value), new Map());
  }

  function meaningOf({ commands }: AndOr, { isTop, inFunction }: Place): 'check' | 'condition' | 'unclear' {
    if (steers(commands.at(-1))) return 'condition';
    const [first = '', ...rest] = commands.map(textOf);
    if (inFunction || ASKS_THE_MACHINE.test(first) || functions.has(first.split(' ')[0] ?? '')) return 'unclear';
    const checks = rest.some((text) => ASKS.test(text) || RUNS_TESTS.test(text));
    return !ASKS.test(first) || (isTop && checks) ? 'check' : 'unclear';
  }

  function enforce({ command }: Statement, place: Place): void {
    const members = membersOf(command);
    const [first = command, last = command] = [members[0], members.at(-1)];
    const meaning = command.type === 'AndOr' && command.operators.at(-1) === '&&' && meaningOf(command, place);
    if (meaning === 'unclear')
      warn(first, 'End its line with `|| exit 1` if it must pass, or else write it as an `if`.');
    const canFail = last.type === 'Command' && !steers(last) && !CANNOT_FAIL.test(textOf(last));
    const isOverlooked = meaning ? meaning === 'check' : isNegated(last) || (place.isSheltered && canFail);
    if (!isOverlooked) return;
    if (place.isSheltered) warn(command, 'End its line with `|| exit 1`, or put nothing after the block around it.');
    else ends.push(command.end);
  }

  function visitList(statements: readonly Statement[], outer: Place): void {
    for (const [index, statement] of statements.entries()) {
      const next = statements[index + 1];
      if (statement.background) continue;
      const place = { ...outer, isLast: outer.isLast && !next };
      const members = membersOf(statement.command);
      const isIgnored = statement.command.type === 'AndOr' && /\|\|\s*(true|:)$/.test(textOf(statement));
      for (const member of isIgnored ? [] : members) {
        visit(member, {
          ...place,
          isTop: false,
          ...(member !== members.at(-1) && { isLast: true, isSheltered: true }),
        });
      }
      if (!place.isLast && !(next && READS_STATUS.test(textOf(next)))) enforce(statement, place);
    }
  }

  function visit(node: SyntaxNode, place: Place): void {
    if (node.type === 'CompoundList') visitList(node.commands, place);
    else if (node.type === 'Subshell') visit(node.body, { ...place, isLast: true });
    else if (node.type === 'For' || node.type === 'While') visit(node.body, { ...place, isLast: false });
    else if (node.type === 'Function') {
      functions.set(node.name.value, node.body);
      visit(node.body, { isLast: true, inFunction: true });
    } else if (node.type !== 'Command' && node.type !== 'Word' && !isNegated(node)) {
      const condition = 'clause' in node ? node.clause : undefined;
      forEachChild(node, (child) => {
        if (child !== condition) visit(child, place);
      });
    }
  }

  if (!tree.errors?.length) visitList(tree.commands, { isLast: true, isTop: true });
  const parts = [0, ...ends.sort((a, b) => a - b)].map((start, index) => script.slice(start, ends[index]));
  return `set -e\n${parts.join(MUST_HOLD)}`;
}

function membersOf(command: Statement['command']): readonly PipelineNode[] {
  return command.type === 'AndOr' ? command.commands : [command];
}

function isNegated(node: SyntaxNode): boolean {
  return node.type === 'Pipeline' && node.prefixes.some(({ type }) => type === 'Negation');
}
