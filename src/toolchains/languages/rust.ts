import type { Node } from 'web-tree-sitter';
import { cargo } from '../builds/cargo.ts';
import type { Folder } from '../folder.ts';
import { matcherOf } from '../globs.ts';
import { JOB } from '../jobs.ts';
import { byParts, doctestKeys, type KeyedSpan, type Part, tablesOf } from '../judging-parts.ts';
import { parseToml, stringsAt, valueAt } from '../manifest.ts';
import { attributesAbove, nameOf } from '../nodes.ts';
import { readCargo } from '../runners/cargo.ts';
import { readNextest } from '../runners/nextest.ts';
import type { Declaration, Syntax, Toolchain } from '../toolchain.ts';

/** All else in a `Cargo.toml` chooses what is built and tested. */
const PRODUCT_TABLE = /^\[+([^\]]*dependencies|(workspace\.)?(package|lints)|patch|badges)\b/;

const syntax: Syntax = {
  grammars: { rust: /\.rs$/ },
  comments: ['line_comment', 'block_comment'],
  strings: ['string_literal', 'raw_string_literal', 'char_literal'],
  literals: ['integer_literal', 'float_literal', 'boolean_literal'],
  functions: ['function_item', 'closure_expression'],
  calls: ['call_expression', 'macro_invocation'],
  conditions: ['if_expression', 'match_expression'],
  returns: ['return_expression'],
  imports: ['use_declaration', 'extern_crate_declaration'],
  arms: ['match_arm'],
  returnsLast: true,
  underTest: /\bcfg!\((not\()?test\)|#\[cfg\(not\(test\)\)/,
  readsCaller: /\b(Location::caller|Backtrace::\w*capture|thread::current\(\)\.name)\(/,
  mutation: {
    failure: 'if true { panic!() } @',
    wrongResults: [
      [/^bool$/, '!(@)'],
      [/^[iu](\d+|size)$/, '(@) ^ 1'],
      [/^f\d+$/, '(@) + 1.0'],
      [/^String$/, 'String::from("x") + &(@)'],
      [/^&('\w+ )?str$/, '{ let _ = @; "x" }'],
      [/^(Option|Vec|HashMap|HashSet|BTreeMap)</, '{ let mut wrong = @; let _ = std::mem::take(&mut wrong); wrong }'],
    ],
  },
  tests: {
    nodes: ['function_item', 'mod_item'],
    declaredBy,
    skip: /^#\[(ignore|should_panic|cfg_attr\(.*\bignore\b|cfg\((?!test\)))/,
    assertion: /(^|::|\.)(debug_|prop_)?assert|^(panic|unreachable)$/,
  },
  inline: {
    sign: /#\[(cfg\((all\()?test\b|(\w+::)?test\b)|\/\/[/!] ?```/,
    kind: 'test',
    find: (root) => [...testItemsIn(root), ...doctestsIn(root)],
  },
};

function declaredBy(item: Node): Declaration | undefined {
  const attributes = attributesAbove(item);
  const marks = attributes.map(({ text }) => text.replace(/\s+/g, ''));
  const declaration = { title: nameOf(item), marks, first: attributes[0] };
  if (item.type === 'mod_item') return { ...declaration, kind: 'suite' };
  const isTest = marks.some((mark) => /^#\[(\w+::)*(\w*test|test_case|quickcheck)\b/.test(mark));
  return isTest ? { ...declaration, kind: 'test' } : undefined;
}

function testItemsIn(root: Node): KeyedSpan[] {
  return root.descendantsOfType(['mod_item', 'use_declaration', 'function_item']).flatMap((item) => {
    const [attributes, name] = [attributesAbove(item), nameOf(item)?.text];
    // A function that exists only under test, beside its twin for production, is no test.
    const judges = item.type === 'function_item' ? /#\[(\w+::)?test\b/ : /#\[cfg\((all\()?test\b/;
    const isTests = attributes.some(({ text }) => judges.test(text)) || (item.type === 'mod_item' && name === 'tests');
    const { startIndex } = attributes[0] ?? item;
    return isTests ? { startIndex, endIndex: item.endIndex, key: name ?? item.text } : [];
  });
}

function doctestsIn(root: Node): KeyedSpan[] {
  const keyFor = doctestKeys();
  const fences = root.descendantsOfType('line_comment').filter(({ text }) => /^\/\/[/!] ?```/.test(text));
  return fences.flatMap(({ startIndex }, at) => {
    const closing = fences[at + 1];
    if (at % 2 === 1 || !closing) return [];
    let owner = closing.nextNamedSibling;
    while (owner && /comment$|^attribute_item$/.test(owner.type)) owner = owner.nextNamedSibling;
    const endIndex = closing.startIndex + closing.text.trimEnd().length;
    return { startIndex, endIndex, key: keyFor(owner ? nameOf(owner)?.text : '') };
  });
}

function manifestParts(text: string): Part[] {
  return tablesOf(text).flatMap((table) => {
    if (table.text.startsWith('[') && !PRODUCT_TABLE.test(table.text)) return table;
    return table.text.split(/(?<=\n)/).map((line) => ({ text: line, key: /^autotests\b/.exec(line)?.[0] }));
  });
}

async function isWorkspace(folder: Folder): Promise<boolean> {
  return valueAt(await parseToml(await folder.read('Cargo.toml')), 'workspace') !== undefined;
}

async function reaches(line: string, from: Folder, path: string): Promise<boolean> {
  const manifest = await parseToml(await from.read('Cargo.toml'));
  const testsMembers = / (--workspace|--all|-p|--package)\b/.test(line) || !valueAt(manifest, 'package');
  if (!testsMembers || !valueAt(manifest, 'workspace') || (await isWorkspace(await from.open(path)))) return false;
  return !(await matcherOf(stringsAt(manifest, 'workspace.exclude')))(path);
}

export const rust: Toolchain = {
  name: 'Rust',
  sources: /\.rs$/,
  syntax,
  buildProducts: /(?:^|\/)(target)\/(debug\/|release\/|CACHEDIR\.TAG|\.rustc_info)|\.(rlib|rmeta|profraw)$/,
  checkers: {
    settings: /^\.?(clippy|rustfmt)\.toml$/,
    shared: { files: /^Cargo\.toml$/, keys: /^(workspace\.)?lints$/ },
    nodes: ['attribute_item', 'inner_attribute_item'],
    suppression: /^#!?\[(cfg_attr\(.*)?((allow|expect)\(|rustfmt::skip|coverage\(off)/,
    wide: /^#!/,
    off: /^#!\[allow\(.*\b(warnings|clippy::all)\b/,
  },
  manifests: /^Cargo\.toml$/,
  lockfiles: /^Cargo\.lock$/,
  async inferCheck(folder) {
    if (!folder.has('Cargo.toml')) return undefined;
    return { run: (await isWorkspace(folder)) ? 'cargo test --workspace' : 'cargo test', naming: '--no-fail-fast' };
  },
  reaches,
  isWorkspace,
  packageManager: async (folder) => (folder.has('Cargo.toml') ? 'cargo' : undefined),
  formatter: async (folder) => (folder.has('Cargo.toml') ? 'cargo fmt --all' : undefined),
  builds: [cargo],
  watching: {
    watchers: [{ program: /cargo watch( -[cq])* (-x|--exec) \w+(?=$)/, drop: /^(watch|-[cqx]|--exec)$/ }],
    banner: /\[Finished running\. Exit status/,
  },
  inlineTests: /#\[(\w+::)*test\b/,
  mixture: (name) => (name === 'Cargo.toml' ? byParts('build', manifestParts) : undefined),
  runnerConfig: /^nextest\.toml$/,
  standIns: /(^|\/)\.cargo\/config(\.toml)?$/,
  programs: {
    tools: /cargo/,
    analysers: /cargo( \+\S+)? (clippy|fmt|check)|rustfmt/,
    checks: new RegExp(`cargo (${JOB}|clippy)`),
    installers: /cargo (install|add|remove|update)/,
    wholeSuite: /cargo test$/,
  },
  runners: [
    { program: /cargo( \+\S+)? test/, read: readCargo },
    { program: /cargo( \+\S+)? nextest/, read: readNextest },
  ],
};
