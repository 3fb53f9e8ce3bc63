import type { Node } from 'web-tree-sitter';
import type { Folder } from '../folder.ts';
import { JOBS } from '../jobs.ts';
import { argumentsOf, calleeOf, nameOf } from '../nodes.ts';
import { readMinitest } from '../runners/minitest.ts';
import { readRspec } from '../runners/rspec.ts';
import type { Declaration, InferredCheck, Syntax, Toolchain } from '../toolchain.ts';

const syntax: Syntax = {
  grammars: { ruby: /\.(rb|rake|gemspec)$|(^|\/)(Rakefile|Gemfile)$/ },
  shebang: /\bruby\b/,
  comments: ['comment'],
  strings: ['string', 'heredoc_body', 'simple_symbol', 'regex'],
  literals: ['integer', 'float', 'true', 'false', 'nil'],
  functions: ['method', 'singleton_method', 'lambda'],
  calls: ['call'],
  conditions: ['if', 'unless', 'elsif', 'if_modifier', 'unless_modifier', 'conditional', 'case'],
  returns: ['return'],
  imports: [],
  arms: ['when', 'in_clause'],
  returnsLast: true,
  underTest:
    /\benv\.test\?|\bdefined\?[( ](::)?(RSpec|Minitest|Test::Unit)|(\$0|\$PROGRAM_NAME).{0,30}(rspec|_test|_spec)/,
  readsCaller: /(?<![.@:\w])caller(_locations)?\b/,
  mutation: {
    failure: 'raise',
    comment: '#',
    nothing: 'nil',
    statements: ['call', 'assignment', 'operator_assignment', 'binary'],
    wrongResults: [[/./, 'nil']],
  },
  tests: {
    nodes: ['call', 'method', 'class'],
    declaredBy,
    skip: /^(RSpec\.)?x(it|specify|example|describe|context|scenario)$|^:?(skip|pending|omit)($|:(?! ?false))/,
    focus: /^f(it|describe|context)$|^:?focus\b/,
    assertion: /^(assert|refute|flunk$|expect\b|is_expected\b)|\.(should|must_|wont_)/,
  },
};

function declaredBy(node: Node): Declaration | undefined {
  if (node.type === 'class') return { kind: 'suite', title: nameOf(node), marks: [] };
  if (node.type === 'method') {
    const title = nameOf(node);
    return title?.text.startsWith('test_') ? { kind: 'test', title, marks: bareWordsIn(node) } : undefined;
  }
  const callee = calleeOf(node);
  const [, suite, test] =
    /^(?:RSpec\.)?[xf]?(?:(describe|context|feature)|(it|specify|example|scenario|test))$/.exec(callee) ?? [];
  if (!(suite ?? test)) return undefined;
  const [title, ...options] = argumentsOf(node);
  const marks = [callee, ...options.map(({ text }) => text)];
  if (suite) return { kind: 'suite', title, marks };
  // An example with no block is pending.
  return {
    kind: 'test',
    title,
    marks: [...marks, ...(node.childForFieldName('block') ? bareWordsIn(node) : ['pending'])],
  };
}

/** A call without arguments, such as `skip`, is only a name to the grammar. */
function bareWordsIn(test: Node): string[] {
  const isStatement = ({ parent }: Node): boolean =>
    /^(body_statement|block_body|then|\w+_modifier)$/.test(parent?.type ?? '');
  return test.descendantsOfType('identifier').flatMap((name) => (isStatement(name) ? name.text : []));
}

async function inferCheck(folder: Folder): Promise<InferredCheck | undefined> {
  const launcher = folder.has('Gemfile') ? 'bundle exec ' : '';
  const hasSpecs = launcher ? folder.has('spec') : (await folder.list('spec')).some((name) => name.endsWith('.rb'));
  if (hasSpecs || folder.has('.rspec')) return { run: `${launcher}rspec`, naming: '--format documentation' };
  if (!folder.has('Rakefile') || !folder.has('test')) return undefined;
  if (!launcher && !/\btest/i.test(await folder.read('Rakefile'))) return undefined;
  return { run: `${launcher}rake test`, naming: 'TESTOPTS=-v' };
}

export const ruby: Toolchain = {
  name: 'Ruby',
  sources: /\.rb$/,
  syntax,
  buildProducts: /(?:^|\/)(vendor\/bundle)\/|(?:^|\/)(coverage)\/\.(resultset|last_run)|\.gem$/,
  checkers: {
    settings: /^\.(rubocop[\w-]*\.yml|standard(_todo)?\.yml|simplecov)$/,
    floors: /^\w+_helper\.rb$/,
    suppression: /# ?((rubocop|standard) ?: ?(disable|todo)|:nocov:|typed: (ignore|false))/,
    wide: /:nocov:|typed:/,
    off: /typed: ignore/,
  },
  manifests: /^(Gemfile|Rakefile|\.rspec|.+\.gemspec)$/,
  lockfiles: /^Gemfile\.lock$/,
  inferCheck,
  packageManager: async (folder) => (folder.has('Gemfile') ? 'bundler' : undefined),
  async formatter(folder) {
    const line = folder.has('.standard.yml')
      ? 'standardrb --fix'
      : folder.has('.rubocop.yml') && 'rubocop --fix-layout';
    return line ? `${folder.has('Gemfile') ? 'bundle exec ' : ''}${line}` : undefined;
  },
  install: {
    manifests: /^Gemfile(\.lock)?$/,
    lockfiles: ['Gemfile.lock'],
    declared: (_, text) => text,
    gathers: () => false,
    // Gems that the machine lacks go into the workspace, and not among the user's own.
    installer: ({ has }) =>
      has('Gemfile') ? 'bundle check || (bundle config set --local path vendor/bundle && bundle install)' : undefined,
    isInstalled: ({ installed }) => installed.includes('vendor'),
  },
  testFiles: /_spec\.rb$|(^|\/)spec\/.*\.rb$/,
  buildFiles: /^[Rr]akefile$|\.rake$/,
  runnerConfig: /^\.rspec$/,
  runnerVariables: /\b(SPEC_OPTS|TESTOPTS|RUBYOPT)=/,
  programs: {
    tools: /bundle/,
    launchers: /bundle exec/,
    interpreters: /ruby/,
    analysers: /rubocop|standardrb|srb tc/,
    checks: new RegExp(`rake${JOBS}`),
  },
  runners: [
    { program: /rspec/, read: readRspec },
    { program: /rails test/, read: readMinitest },
    { program: /rake (test|spec)/, takesJobs: true },
  ],
};
