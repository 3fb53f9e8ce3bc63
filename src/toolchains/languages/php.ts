import type { Node } from 'web-tree-sitter';
import type { Folder } from '../folder.ts';
import { findComposerDrift } from '../installs/composer.ts';
import { JOB } from '../jobs.ts';
import { manifestMixture } from '../judging-parts.ts';
import { parseManifest, scriptsOf } from '../manifest.ts';
import { annotationsOf, argumentsOf, calleeOf, nameOf } from '../nodes.ts';
import { readPhpunit } from '../runners/phpunit.ts';
import type { Declaration, InferredCheck, Syntax, Toolchain } from '../toolchain.ts';

const syntax: Syntax = {
  grammars: { php: /\.php$/ },
  shebang: /\bphp\b/,
  comments: ['comment'],
  strings: ['string', 'encapsed_string', 'heredoc', 'nowdoc'],
  literals: ['integer', 'float', 'boolean', 'null'],
  functions: ['function_definition', 'method_declaration', 'anonymous_function', 'arrow_function'],
  calls: [
    'function_call_expression',
    'member_call_expression',
    'nullsafe_member_call_expression',
    'scoped_call_expression',
    'object_creation_expression',
  ],
  conditions: ['if_statement', 'else_if_clause', 'conditional_expression', 'switch_statement', 'match_expression'],
  returns: ['return_statement'],
  imports: ['namespace_use_declaration'],
  arms: ['case_statement', 'match_conditional_expression'],
  underTest: /\bPHPUNIT_\w+|\brunningUnitTests\(|\bclass_exists\(.{0,4}PHPUnit/,
  readsCaller: /\bdebug_backtrace\(/,
  mutation: {
    failure: 'throw new \\Error(); @',
    wrongResults: [
      [/^bool$/, '!(@)'],
      [/^(int|float)$/, '(@) + 1'],
      [/^string$/, "'x' . (@)"],
      [/^(array|iterable)$/, '[]'],
      [/^\?|\bnull\b|^mixed$|\.php$/, 'null'],
    ],
  },
  tests: {
    nodes: ['method_declaration', 'class_declaration', 'function_call_expression'],
    declaredBy,
    skip: /markTest(Skipped|Incomplete)$|^(skip|todo)$|^Requires|@requires\b/,
    focus: /^only$/,
    assertion: /(^|->|::)(assert|expect|fail$)/,
  },
};

function declaredBy(node: Node): Declaration | undefined {
  if (node.type === 'function_call_expression') return declaredByPest(node);
  const above = node.previousNamedSibling;
  const marks = [...annotationsOf(node), ...(above?.type === 'comment' ? (above.text.match(/@\w+/g) ?? []) : [])];
  const title = nameOf(node);
  if (node.type === 'class_declaration') return { kind: 'suite', title, marks };
  const isTest = title?.text.startsWith('test') || marks.some((mark) => /^@test$|(^|\\)Test$/.test(mark));
  return isTest ? { kind: 'test', title, marks } : undefined;
}

/** Pest marks a test by the calls that follow it: `it(...)->skip()`. */
function declaredByPest(call: Node): Declaration | undefined {
  const callee = calleeOf(call);
  if (!/^(it|test|describe)$/.test(callee)) return undefined;
  const marks: string[] = [];
  for (let at = call.parent; at?.type === 'member_call_expression'; at = at.parent) marks.push(nameOf(at)?.text ?? '');
  return { kind: callee === 'describe' ? 'suite' : 'test', title: argumentsOf(call)[0], marks };
}

const REPORT = '.phpunit.junit.xml';

async function inferCheck(folder: Folder): Promise<InferredCheck | undefined> {
  if (scriptsOf(parseManifest(await folder.read('composer.json'))).has('test')) return { run: 'composer test' };
  if (!folder.has('phpunit.xml', 'phpunit.xml.dist', 'phpunit.dist.xml')) return undefined;
  const isVendored = folder.has('composer.json') || folder.installed('vendor/bin/phpunit');
  return { run: isVendored ? 'vendor/bin/phpunit' : 'phpunit', naming: `--log-junit ${REPORT}` };
}

/** In a script of Composer's, `@name` runs another script, but for a few names that are its own. */
function asShell(script: string): string {
  return script.replace(/(?<=^|&& )@(\S+)/g, (_, name: string) =>
    name === 'putenv' ? 'export' : /^(php|composer)$/.test(name) ? name : `composer run ${name}`,
  );
}

export const php: Toolchain = {
  name: 'PHP',
  sources: /\.php$/,
  syntax,
  buildProducts: /(?:^|\/)(vendor)\/(composer\/|autoload\.php)|\.phpunit\.(result\.)?cache/,
  checkers: {
    settings: /^(phpstan[\w.-]*\.neon(\.dist)?|(psalm[\w-]*|\.?phpcs)\.xml(\.dist)?)$/,
    suppression: /@(phpstan-ignore|psalm-suppress|codeCoverageIgnore|codingStandardsIgnore)|phpcs:(ignore|disable)/,
    wide: /Start|File|phpcs:disable/,
    off: /[iI]gnoreFile/,
  },
  manifests: /^(composer\.json|phpunit(\.dist)?\.xml(\.dist)?)$/,
  lockfiles: /^composer\.lock$/,
  inferCheck,
  packageManager: async (folder) => (folder.has('composer.json') ? 'composer' : undefined),
  async formatter(folder) {
    if (folder.has('.php-cs-fixer.php', '.php-cs-fixer.dist.php')) return 'vendor/bin/php-cs-fixer fix';
    return (await folder.read('composer.json')).includes('"laravel/pint"') ? 'vendor/bin/pint' : undefined;
  },
  install: {
    manifests: /^composer\.(json|lock)$/,
    lockfiles: ['composer.lock'],
    declared: (_, text) => text,
    gathers: () => false,
    installer: ({ has }) => (has('composer.json') ? 'composer install --no-interaction' : undefined),
    isInstalled: ({ installed }) => installed.includes('vendor'),
    findDrift: findComposerDrift,
  },
  testFiles: /[a-z0-9]Tests?\.php$/,
  mixture: (name, called) => (name === 'composer.json' ? manifestMixture(['autoload-dev'], called) : undefined),
  runnerConfig: /^phpunit(\.dist)?\.xml(\.dist)?$/,
  programs: {
    tools: /composer/,
    interpreters: /php/,
    scripts: { runners: /composer/, manifest: 'composer.json', folderFlags: /^(-d|--working-dir)$/, asShell },
    analysers: /phpstan|psalm|phpcs|php-cs-fixer|pint/,
    checks: new RegExp(String.raw`composer( -[\w-]+)*( run)? ${JOB}`),
  },
  runners: [{ program: /(php \S*)?(phpunit|pest)/, read: readPhpunit, reports: REPORT }],
};
