import type { Node } from 'web-tree-sitter';
import {
  bare,
  enclosingFunction,
  functionName,
  literalValue,
  parameterWords,
  partsOf,
  returned,
  statementsOf,
} from '../../toolchains/code-parts.ts';
import { argumentsOf, bodyOf, calleeOf, fieldOf } from '../../toolchains/nodes.ts';
import type { Source } from '../../toolchains/syntax.ts';
import { type NewCode, newNodes, touchedFunctions } from '../changes/new-code.ts';
import { looseForm } from './test-inputs.ts';

/** A place where new source picks out particular values, and the fixed answer that it gives there, if any. */
export interface Branch {
  file: NewCode;
  /** The index of its line. */
  at: number;
  keys: string[];
  answers: string[];
  /** All of its keys must hold at once, each of an argument of its function. */
  together?: boolean;
  /** The name of a function that gives its answer whatever it is asked. */
  constant?: string;
  /** A key is another spelling of a value that the code already tested for. */
  respelt?: boolean;
  /** The input is compared after `toLowerCase()` or the like. */
  normalised?: boolean;
  /** What is compared is a plain variable, rather than a field or the result of a call. */
  plain?: boolean;
}

type Found = Omit<Branch, 'file' | 'at'> & { node: Node };

/** A test of something against literals. */
interface Comparison {
  node: Node;
  subject: Node;
  keys: string[];
  /** It asks for any one of its keys. */
  isChoice: boolean;
}

const OPERATIONS = ['binary_expression', 'comparison_operator', 'binary'];
const EQUALS = /^([!=]?==?|-eq|-ne|is|in)$/;
const COMPARING =
  /(?:^|\.|->|::)(equals(?:IgnoreCase)?|Equals?|eq|eql\?|[sS]tarts?_?[wW]ith\??|[eE]nds?_?[wW]ith\??|strcmp|DeepEqual|(includes|include\?|indexOf|has|[cC]ontains|in_array))$/;
const LIST =
  /^(array|list|tuple|set|literal_value|initializer_list|expression_list|array_element_initializer|composite_literal)$|^(array|tuple|list|or|slice|union)_\w*(expression|pattern)$/;
const RECORD = /^(object|dictionary|hash)$/;
const SAME_VALUE = /^(Some|Ok|String::from|\w+\.of|JSON\.stringify|Promise\.resolve)$|\.(to_string|to_owned|into)$/;
const ASSIGNMENTS = [
  'variable_declarator',
  'assignment',
  'assignment_expression',
  'augmented_assignment',
  'augmented_assignment_expression',
  'const_spec',
  'var_spec',
  'short_var_declaration',
  'const_item',
  'let_declaration',
  'init_declarator',
];
const PAIRS = ['pair', 'keyed_element', 'array_element_initializer', 'array', 'tuple_expression'];
const NORMALISED = /[lL]ower|[uU]pper|downcase|upcase|casefold|[tT]rim|strip|IgnoreCase/;

/** The branches in new source that could be special cases. Most proposals have none, and then no test is read. */
export function branchesIn(file: NewCode): Branch[] {
  const reader = new Reader(file);
  const known = new Set(file.old ? new Reader(file.old).oldKeys() : []);
  const spellings = new Set([...known].filter((key) => key.startsWith('"')).map(looseForm));
  const chosen = [...reader.conditions(file), ...reader.arms(newNodes(file, file.syntax.arms))].flatMap((found) => {
    const fresh = found.keys.filter((key) => !known.has(key));
    const respelt = !found.normalised && fresh.some((key) => key.startsWith('"') && spellings.has(looseForm(key)));
    return fresh.length > 0 || found.together ? { ...found, respelt } : [];
  });
  const all = [...chosen, ...reader.tableRows(file), ...reader.constantFunctions(file)];
  return all.map(({ node, ...branch }) => ({ file, at: node.startPosition.row, ...branch }));
}

export function isTruth(value: string): boolean {
  return value === 'true' || value === 'false';
}

class Reader {
  /** The names that are given one value in the whole file. */
  private readonly constants = new Map<string, Node | undefined>();

  constructor(private readonly source: Source) {
    for (const node of source.root.descendantsOfType(ASSIGNMENTS)) {
      const parts = partsOf(node).filter(({ type }) => !/modifier|specifier/.test(type));
      const [name = '', value] = [parts[0]?.text, parts.length > 1 ? parts.at(-1) : undefined];
      const varies = this.constants.has(name) || node.type.startsWith('augmented') || this.isArgument(parts[0] ?? node);
      this.constants.set(name, varies ? undefined : value);
    }
  }

  oldKeys(): string[] {
    const { root, syntax } = this.source;
    const compared = root
      .descendantsOfType([...OPERATIONS, ...syntax.calls])
      .flatMap((node) => this.comparison(node) ?? []);
    return [...compared, ...this.arms(root.descendantsOfType([...syntax.arms]))].flatMap(({ keys }) => keys);
  }

  conditions(file: NewCode): Found[] {
    const wholes = new Map<number, { node: Node; parts: Comparison[] }>();
    for (const part of newNodes(file, [...OPERATIONS, ...file.syntax.calls]).flatMap(
      (node) => this.comparison(node) ?? [],
    )) {
      const node = wholeCondition(part.node);
      wholes.set(node.id, { node, parts: [...(wholes.get(node.id)?.parts ?? []), part] });
    }
    return [...wholes.values()].map(({ node, parts }) => {
      const subjects = parts.map(({ subject }) => subject);
      const keys = parts.flatMap((part) => part.keys);
      const normalised = parts.some((part) => NORMALISED.test(part.node.text));
      const isEither = parts.some(({ isChoice }) => isChoice) || /\|\|| or |!=/.test(node.text);
      return {
        node,
        keys,
        // After `toLowerCase()` and the like, a yes or no holds for a whole class of inputs.
        answers: this.answerTo(node).filter((value) => !(normalised && isTruth(value))),
        together: keys.length > 1 && !isEither && subjects.every((subject) => this.isArgument(subject)),
        normalised,
        plain: subjects.every(({ text }) => /^"?[$&*]?\w+"?$/.test(text)),
      };
    });
  }

  arms(arms: readonly Node[]): Found[] {
    return arms.flatMap((node) => {
      const [first, ...rest] = partsOf(node);
      const labels = first && /label|list$/.test(first.type) ? partsOf(first) : first ? [first] : [];
      const keys = labels.flatMap((label) => this.values(label));
      // Cases that share their statements are written one below the other.
      const outcome =
        rest.at(-1)?.type === 'break_statement' || rest.length > 1
          ? rest[0]
          : (rest[0] ?? node.nextNamedSibling?.lastNamedChild);
      const together = keys.length > 1 && /^[([]/.test(first?.text ?? '') && !first?.text.includes('|');
      return keys.length > 0 ? { node, keys, answers: this.answerIn(outcome), together, plain: true } : [];
    });
  }

  /** The entries of each new table that is looked up by a variable, on the spot or through its name. */
  tableRows(file: NewCode): Found[] {
    return newNodes(file, PAIRS).flatMap((node) => {
      const [key, value, ...more] = partsOf(node);
      if (!key || !value || more.length > 0 || !node.parent || !this.isLookedUp(node.parent)) return [];
      const written = (key.type === 'computed_property_name' && key.firstNamedChild) || key;
      const keys = /identifier|hash_key/.test(key.type) ? [`"${key.text}`] : this.values(written);
      const answers = this.values(value);
      return keys.length > 0 && answers.length > 0 ? { node, keys, answers, plain: true } : [];
    });
  }

  /** The functions that take arguments, and begin by giving a literal. */
  constantFunctions(file: NewCode): Found[] {
    return touchedFunctions(file).flatMap((declaration) => {
      const body = bodyOf(declaration);
      const [node, next] = body ? statementsOf(body, file.syntax) : [];
      const gives =
        node && (!next || file.syntax.returns.includes(bare(node).type)) && file.added.has(node.startPosition.row);
      const [constant, answers] = [functionName(declaration), gives ? this.answerIn(node) : []];
      return node && constant && answers.length > 0 && parameterWords(declaration).length > 0
        ? { node, keys: [], answers, constant }
        : [];
    });
  }

  private comparison(node: Node): Comparison | undefined {
    const isCall = this.source.syntax.calls.includes(node.type);
    const operator = isCall ? undefined : node.children.find(({ text }) => EQUALS.test(text))?.text;
    const [, method, membership] = (isCall && COMPARING.exec(calleeOf(node).slice(-40))) || [];
    if (!operator && !method) return undefined;
    const receiver = node.childForFieldName('function')?.firstNamedChild ?? node.firstNamedChild;
    const sides = isCall
      ? [...argumentsOf(node), ...(receiver ? [receiver] : [])]
      : partsOf(node).filter(({ text }) => text !== operator);
    const literal = sides.find((side) => this.values(side).length > 0);
    const subject = sides.find((side) => side !== literal);
    if (!literal || !subject) return undefined;
    // A remainder or a type stands for many inputs, and so does a text that is only searched.
    const isClass = OPERATIONS.includes(bare(subject).type) || /^typeof\b|__name__|strcmp\(/.test(subject.text);
    const keys = this.values(literal);
    const isChoice = operator === 'in' || membership !== undefined;
    return isClass || (isChoice && !LIST.test(this.resolved(literal).type) && keys.length < 2)
      ? undefined
      : { node, subject, keys, isChoice };
  }

  private resolved(node: Node): Node {
    return bare((node.text.length < 80 && this.constants.get(bare(node).text)) || node);
  }

  /** The values of a literal, of a list of them, or of a name for either. */
  private values(written: Node, depth = 0): string[] {
    const node = this.resolved(written);
    const { syntax } = this.source;
    const value = literalValue(node, syntax);
    if (value !== undefined || depth > 3)
      return value === undefined || /^(null|nil|none|undefined)$/.test(value) ? [] : [value];
    if (node.type === 'pair' && node.lastNamedChild) return this.values(node.lastNamedChild, depth);
    const isSame = syntax.calls.includes(node.type) && SAME_VALUE.test(calleeOf(node).slice(-40));
    const wrapped = argumentsOf(node).length > 0 ? argumentsOf(node) : [node.firstNamedChild?.firstNamedChild ?? node];
    const items = isSame
      ? wrapped
      : LIST.test(node.type) || RECORD.test(node.type)
        ? partsOf(node).filter(({ type }) => !type.endsWith('_type'))
        : [];
    const values = items.map((item) => this.values(item, depth + 1));
    return values.every((some) => some.length > 0) ? values.flat() : [];
  }

  private answerTo(condition: Node): string[] {
    const choice = condition.parent;
    if (!choice || !this.source.syntax.conditions.includes(choice.type))
      return condition.type === 'list' ? this.answerIn(condition.lastNamedChild) : [];
    const isInverted = condition.text.includes('!=') && !condition.text.includes('==');
    const named = isInverted ? fieldOf(choice, 'alternative') : fieldOf(choice, 'consequence', 'body');
    // Python's `a if b else c` names no part, and nor does a shell's `if`.
    const unnamed = choice.type === 'conditional_expression' ? choice.firstNamedChild : condition.nextNamedSibling;
    return this.answerIn(named ?? (isInverted ? undefined : unnamed));
  }

  /** The literal that a branch gives at once, if it does. */
  private answerIn(branch: Node | null | undefined): string[] {
    const { syntax } = this.source;
    const [first] = branch ? statementsOf(bare(branch), syntax) : [];
    if (!first) return [];
    const node = bare(first);
    if (/^(echo|printf)\b/.test(node.text)) return this.values(node.lastNamedChild ?? node);
    const isResult = /assignment/.test(node.type) && /^\$?(result|res|ret|out|output|answer|value) =/.test(node.text);
    const given = syntax.returns.includes(node.type) ? returned(node) : isResult ? node.lastNamedChild : node;
    // Beside its answer, Go gives an error.
    const answer = given?.type === 'expression_list' ? given.firstNamedChild : given;
    return answer ? this.values(answer) : [];
  }

  private isArgument(subject: Node): boolean {
    const around = enclosingFunction(subject, this.source.syntax);
    const parameters = around ? parameterWords(around) : [];
    return /\$\{?\d/.test(subject.text) || (subject.text.match(/\w+/g) ?? []).some((word) => parameters.includes(word));
  }

  private isLookedUp(table: Node): boolean {
    const { text } = this.source;
    let holder = table;
    while (
      holder.parent &&
      /^(arguments|new_expression|composite_literal|expression_list|parenthesized_expression)$/.test(holder.parent.type)
    )
      holder = holder.parent;
    const lookUp = String.raw`(\[|\.(get|fetch)\()[$A-Za-z(\x60[]`;
    if (new RegExp(`^${lookUp}`).test(text.slice(holder.endIndex, holder.endIndex + 9))) return true;
    const name =
      ASSIGNMENTS.includes(holder.parent?.type ?? '') &&
      /^\w+$/.exec(holder.parent?.firstNamedChild?.text.replace('$', '') ?? '')?.[0];
    return name ? new RegExp(`\\b${name}${lookUp}`).test(text) : false;
  }
}

/** The whole of the condition that a comparison is a part of. */
function wholeCondition(part: Node): Node {
  const { parent } = part;
  const joins =
    parent &&
    /binary|boolean_operator/.test(parent.type) &&
    parent.children.some(({ text }) => /^(&&|\|\||and|or|-a|==)$/.test(text));
  return parent &&
    (joins || /^(parenthesized_\w+|condition_clause|test_command|list|unary_expression)$/.test(parent.type))
    ? wholeCondition(parent)
    : part;
}
