import type { Node } from 'web-tree-sitter';
import type { Folder } from '../folder.ts';
import { argumentsOf, calleeOf, nameOf } from '../nodes.ts';
import type { Declaration, InferredCheck, Syntax, Toolchain } from '../toolchain.ts';

const SOURCES = /\.(sh|bash|zsh|bats)$/;

const syntax: Syntax = {
  grammars: { bash: SOURCES },
  shebang: /\b((ba|da|z)?sh|bats)\b/,
  // With a semicolon, the `@test "name" {` of bats is a command and then a block.
  prepare: (text) => text.replace(/^([ \t]*@test[ \t].*?\S)[ \t](?=[ \t]*\{(\s|$))/gm, '$1;'),
  comments: ['comment'],
  strings: ['string', 'raw_string', 'ansi_c_string', 'heredoc_body'],
  literals: ['number'],
  functions: ['function_definition'],
  calls: ['command'],
  conditions: ['if_statement', 'elif_clause', 'case_statement'],
  returns: [],
  imports: [],
  arms: ['case_item'],
  underTest: /\$\{?BATS_\w+/,
  readsCaller: /\bFUNCNAME\[[1-9@*]|\$\(caller\b/,
  mutation: {
    // A path that has come out empty turns `rm -r "$path"/*` on the whole disk.
    hazard: /\b(rm +-\w*[rR]|rm .*--recursive|find .*-delete|rsync .*--delete)/,
    failure: 'exit 1',
    comment: '#',
    negation: '! { @; }',
    nothing: ':',
    statements: ['command', 'pipeline'],
    wrongResults: [],
  },
  tests: {
    nodes: ['command', 'function_definition'],
    declaredBy,
    skip: /^(skip|startSkipping)$/,
    assertion: /^(assert|refute|(fail|test|diff|cmp|grep)$)/,
    assertStatements: ['test_command'],
  },
};

function declaredBy(node: Node): Declaration | undefined {
  if (node.type === 'function_definition') {
    const title = nameOf(node);
    return /^test[_A-Z]/.test(title?.text ?? '') ? { kind: 'test', title, marks: [] } : undefined;
  }
  if (calleeOf(node) !== '@test') return undefined;
  return { kind: 'test', title: argumentsOf(node)[0], marks: [], last: node.nextNamedSibling ?? node };
}

/** Not recursive, since helper libraries with tests of their own are kept below the tests. */
async function inferCheck(folder: Folder): Promise<InferredCheck | undefined> {
  const found: string[] = [];
  for (const path of ['.', 'test', 'tests']) {
    const names = path === '.' ? folder.names : await folder.list(path);
    if (names.some((name) => name.endsWith('.bats'))) found.push(path);
  }
  return found.length > 0 ? { run: `bats ${found.join(' ')}` } : undefined;
}

export const shell: Toolchain = {
  name: 'shell',
  sources: SOURCES,
  syntax,
  checkers: { settings: /^\.?shellcheckrc$/, suppression: /^# ?shellcheck +disable/, off: /disable=all/ },
  inferCheck,
  testFiles: /\.bats$/,
  programs: {
    launchers: /rtk|nice|command|timeout|xvfb-run/,
    interpreters: /(ba|da|z)?sh|\.|source/,
    analysers: /shellcheck|shfmt/,
  },
  runners: [{ program: /bats/ }],
};
