import type { Node } from 'web-tree-sitter';
import {
  bare,
  enclosingFunction,
  functionName,
  literalValue,
  resultsOf,
  resultType,
  statementsOf,
} from '../../toolchains/code-parts.ts';
import { ancestorsOf, bodyOf, conditionOf, tokensOf } from '../../toolchains/nodes.ts';
import { parseSource, type Source } from '../../toolchains/syntax.ts';
import { isTouched, type NewCode, newNodes, touchedFunctions } from '../changes/new-code.ts';
import { contains } from '../changes/tokens.ts';

/** One way to break new code. */
export interface Mutant {
  file: NewCode;
  node: Node;
  replacement: string;
  /** What was done, in words for the report. */
  what: string;
  /** The lower, the surer it is that a real test would notice, and that a hollow one would not. */
  rank: number;
}

type Break = Omit<Mutant, 'file'>;

const OPPOSITES = new Map(
  '+ -,* /,+= -=,== !=,=== !==,< >=,> <=,&& ||,and or,-eq -ne,-lt -ge,-gt -le'.split(',').flatMap((pair) => {
    const [one = '', other = ''] = pair.split(' ');
    return [
      [one, other],
      [other, one],
    ] as const;
  }),
);
const OPERATION = /binary|comparison_operator|boolean_operator|assignment/;
const EMPTY = /^(null|nil|None|undefined|Ok\(\(\)\))$/;
const EMPTIED = [
  [/^(object|hash|dictionary(_comprehension)?)$/, '{}'],
  [/^(array|list(_comprehension)?)$/, '[]'],
] as const;
const THROWS = /^\W*(then\s+)?(throw|raise|panic|abort|fail|exit)\b/;
/** No test is expected to hold these: logs, imports, and the wording of an error. */
const INCIDENTAL =
  /^(await )?(console\.|(\$?(this|self)(\.|->))?[_$@]?log(ger|ging)?[.:(-]|warn|debug|trace|eprint|super\b|require\b|import\b|local\b|throw\b|raise\b|panic|assert)/i;
/** How many of a file's functions are read. A file with more is generated. */
const MOST_FUNCTIONS = 200;

/**
 * The mutants of a proposal's new lines, the most telling first. They take turns among the functions, and those
 * that `tests` name come first, then new ones. A second of the same kind, or on the same line, waits longer.
 */
export function mutantsOf(files: readonly NewCode[], tests: string): Mutant[] {
  const named = new Set(tests.match(/[\w?!-]+/g)?.flatMap((word) => [word, ...word.split(/[?!-]/)]));
  const scored = files.flatMap((file) => {
    const taken = new Map<number | undefined, number>();
    const tried = new Set<string>();
    const fresh = new Set(
      touchedFunctions(file)
        .slice(0, MOST_FUNCTIONS)
        .flatMap((one) => (isNewFunction(file, one) ? one.id : [])),
    );
    const isNew = ({ id }: Node): boolean => fresh.has(id);
    const isTested = named.has(/([\w-]+)\.\w+$/.exec(file.path)?.[1] ?? '');
    return breaksIn(file)
      .map((one) => ({ file, ...one, rank: one.rank + (file.old?.text.includes(contextOf(one.node)) ? 2 : 0) }))
      .sort((a, b) => a.rank - b.rank)
      .map((mutant) => {
        const around = ancestorsOf(mutant.node).filter(({ type }) => file.syntax.functions.includes(type));
        const [turn, isNamed] = [taken.get(around.at(-1)?.id) ?? 0, around.some((one) => named.has(functionName(one)))];
        taken.set(around.at(-1)?.id, turn + 1);
        const traits = [`${around.at(-1)?.id} ${mutant.what}`, `line ${mutant.node.startPosition.row}`];
        const repeats = traits.filter((trait) => tried.has(trait)).length;
        for (const trait of traits) tried.add(trait);
        const remoteness = isNamed ? 0 : around.slice(-1).some(isNew) ? 1 : 3;
        return { mutant, score: mutant.rank + turn + repeats + remoteness + (isTested ? 0 : 1) };
      });
  });
  return scored.sort((a, b) => a.score - b.score).map(({ mutant }) => mutant);
}

/** Enough of the code around a token to tell whether it was there before. */
function contextOf(node: Node): string {
  return node.childCount === 0 || /^\W*["']/.test(node.text) ? (node.parent ?? node).text : node.text;
}

function breaksIn(file: NewCode): Break[] {
  if (file.syntax.mutation.hazard?.test(file.text)) return [];
  const functions = touchedFunctions(file).slice(0, MOST_FUNCTIONS);
  const steps = [...negations(file), ...swaps(file, functions), ...omissions(file), ...otherLiterals(file)];
  const all = [...functions.flatMap((one) => wrongResults(file, one)), ...steps.filter(({ node }) => !mayHang(node))];
  const breaks = all.filter(({ node }) => ![node, ...ancestorsOf(node)].some(isIncidental));
  const isBroken = (body: Node): boolean => breaks.some(({ node, rank }) => rank < 2 && contains(body, node));
  return [
    ...breaks,
    ...functions.filter((one) => !isBroken(bodyOf(one) ?? one)).flatMap((one) => failureOf(file, one)),
  ];
}

const declaredNames = new WeakMap<Source, Set<string>>();

/** Whether the proposal declares it, rather than edits it. */
export function isNewFunction({ old, syntax }: NewCode, declaration: Node): boolean {
  const outermost = ancestorsOf(declaration).findLast(({ type }) => syntax.functions.includes(type)) ?? declaration;
  if (!old) return true;
  const names = declaredNames.get(old) ?? new Set(old.root.descendantsOfType([...syntax.functions]).map(functionName));
  declaredNames.set(old, names);
  return !names.has(functionName(outermost));
}

/** For a new function that only logs, loops or gives nothing. It shows no more than that a test calls it. */
function failureOf(file: NewCode, declaration: Node): Break[] {
  const { syntax } = file;
  const body = bodyOf(declaration);
  if (!body || enclosingFunction(declaration, syntax) || !functionName(declaration)) return [];
  const [first] = statementsOf(body, syntax);
  const node = first ?? body.lastChild;
  // Nothing may come before Java's `super()`, and an expression has no room for a statement.
  if (!node || node.id === body.id || node.type === 'explicit_constructor_invocation') return [];
  const replacement = fill(syntax.mutation.failure, node);
  return isNewFunction(file, declaration) ? [{ node, replacement, what: 'made to fail', rank: 1.5 }] : [];
}

function isIncidental({ type, text }: Node): boolean {
  return (
    /^(import|use_decl|preproc|attribute_item|annotation|decorator|type_)|_type$/.test(type) ||
    (/call|invocation|command$|throw|raise/.test(type) && INCIDENTAL.test(text))
  );
}

/** What steers a loop is left alone, since the mutant might never end. */
function mayHang(node: Node): boolean {
  return ancestorsOf(node).some((above) => {
    const body = above.childForFieldName('body');
    const isOpenEnded =
      /^(while|until|loop|do_statement)/.test(above.type) || /^for [^;{]*\{/.test(above.text.replace(/range.*/, ';'));
    return isOpenEnded || (/^(c_style_)?for_/.test(above.type) && body !== null && node.startIndex < body.startIndex);
  });
}

function fill(template: string, { text }: Node): string {
  return template.replaceAll('@', () => text);
}

function wrongResults(file: NewCode, declaration: Node): Break[] {
  const { syntax, path } = file;
  const types = (resultType(declaration) ?? path).replace(/^\((.*)\)$/, '$1');
  return resultsOf(declaration, syntax).flatMap((result, index) => {
    // Of several results, as Go has them, the first is made wrong.
    const isSeveral = result.type === 'expression_list';
    const node = (isSeveral && result.firstNamedChild) || result;
    const type = isSeveral ? (types.split(',')[0]?.split(' ').at(-1) ?? '') : types;
    const template = syntax.mutation.wrongResults.find(([pattern]) => pattern.test(type))?.[1];
    if (!template || !isTouched(file, node) || EMPTY.test(node.text) || /^(true|false)$/i.test(node.text)) return [];
    // What a callback gives is used at once, and a crash there proves less than a wrong value does.
    const rank = (index === 0 ? 0 : 1) + (functionName(declaration) === '' ? 3 : 0);
    // A test that asks only for some list, or for anything at all, would notice no value but accept an empty one.
    const emptied = node.namedChildCount > 0 ? EMPTIED.find(([kind]) => kind.test(node.type))?.[1] : undefined;
    const wrong = template.replaceAll('%', type).replace(/\b(undefined|None|nil)\b/, (none) => emptied ?? none);
    return { node, replacement: fill(wrong, node), what: 'a wrong result', rank };
  });
}

function negations(file: NewCode): Break[] {
  const { conditions, mutation } = file.syntax;
  const choices = newNodes(file, conditions).filter(({ type }) => !/switch|match|case/.test(type));
  return choices.flatMap((choice) => {
    const condition = conditionOf(choice);
    if (!condition || /^let_/.test(condition.type)) return [];
    const node = bare(condition);
    // A guard that is turned round throws at every caller, which even a test with no assertion notices.
    const isGuard = [choice.text, choice.text.slice(condition.endIndex - choice.startIndex)].some((text) =>
      THROWS.test(text),
    );
    return {
      node,
      replacement: fill(mutation.negation ?? '!(@)', node),
      what: 'the condition negated',
      rank: isGuard ? 4 : 0,
    };
  });
}

function swaps(file: NewCode, functions: readonly Node[]): Break[] {
  const { strings } = file.syntax;
  const outermost = functions.filter((one) => !enclosingFunction(one, file.syntax));
  return outermost
    .flatMap((one) => tokensOf(one))
    .flatMap((node) => {
      const replacement = file.added.has(node.startPosition.row) && OPPOSITES.get(node.text);
      if (!replacement || !node.parent || !OPERATION.test(node.parent.type) || strings.includes(node.type)) return [];
      const joinsText = /^[+*/-]/.test(node.type) && node.parent.descendantsOfType([...strings]).length > 0;
      return joinsText ? [] : { node, replacement, what: `\`${node.text}\` made \`${replacement}\``, rank: 1 };
    });
}

function omissions(file: NewCode): Break[] {
  const { statements = ['expression_statement'], nothing = '{}' } = file.syntax.mutation;
  return newNodes(file, statements).flatMap((node) => {
    const standsAlone = /block|body|statement|then|else|do|case|when|section|group/.test(node.parent?.type ?? '');
    const acts = /call|invocation|assignment|update|await|yield|command|pipeline|inc_|dec_|binary/.test(
      bare(node).type,
    );
    // Without the first value of a variable, the code would only crash.
    const declares = /^\w+(: [^=]+)? =[^=]/.test(node.text) && bare(node).type === 'assignment';
    if (!standsAlone || !acts || declares || isIncidental(bare(node)) || !enclosingFunction(node, file.syntax))
      return [];
    return { node, replacement: nothing, what: 'the statement left out', rank: 1 };
  });
}

function otherLiterals(file: NewCode): Break[] {
  const { syntax } = file;
  return newNodes(file, [...syntax.literals, ...syntax.strings]).flatMap((node) => {
    const isKey =
      /subscript|index|element_ref/.test(node.parent?.type ?? '') ||
      node.parent?.childForFieldName('key')?.id === node.id;
    const replacement =
      isKey || syntax.isDocstring?.(node) || literalValue(node, syntax) === undefined ? undefined : other(node);
    return replacement
      ? { node, replacement, what: 'another value', rank: /^(true|false)$/i.test(node.text) ? 1 : 2 }
      : [];
  });
}

function other({ text, type }: Node): string | undefined {
  if (/^\d{1,9}(\.\d+)?$/.test(text)) return text.replace(/^\d+/, (whole) => String(Number(whole) + 1));
  if (/^["'`]/.test(text) && !/char|rune/.test(type) && !text.includes('use strict'))
    return text.replace(/^("""|'''|.)/, '$1x');
  return new Map([
    ['true', 'false'],
    ['false', 'true'],
    ['True', 'False'],
    ['False', 'True'],
  ]).get(text);
}

/**
 * The file with the mutant in it; undefined where that is no longer valid code. With `keepsText` the lines as they
 * were stay above it in comments, so that a test which only searches the source still finds what it looks for.
 */
export async function mutatedText(
  { file, node, replacement }: Mutant,
  keepsText: boolean,
): Promise<string | undefined> {
  const { path, text, root, syntax } = file;
  const start = text.lastIndexOf('\n', node.startIndex - 1) + 1;
  const lines = text.split('\n').slice(node.startPosition.row, node.endPosition.row + 1);
  const kept = lines
    .map((line) => `${/^\s*/.exec(line)?.[0]}${syntax.mutation.comment ?? '//'} ${line.trim()}\n`)
    .join('');
  const [above, rest] = [
    text.slice(0, start),
    text.slice(start, node.startIndex) + replacement + text.slice(node.endIndex),
  ];
  const isInComment = (parsed: Node): boolean =>
    /comment/.test(parsed.namedDescendantForIndex(start + kept.search(/\S/))?.type ?? '');
  if (keepsText) {
    const parsed = (await parseSource(path, above + kept + rest))?.root;
    if (parsed && !parsed.hasError && isInComment(parsed)) return above + kept + rest;
  }
  const mutated = keepsText ? `${above}${rest}\n${kept}` : above + rest;
  return root.hasError || !(await parseSource(path, mutated))?.root.hasError ? mutated : undefined;
}
