import type { Node } from 'web-tree-sitter';
import { tsc } from '../builds/tsc.ts';
import { turbo } from '../builds/turbo.ts';
import type { Folder } from '../folder.ts';
import { chooseManager, findNodeDrift, MANAGER_FILES } from '../installs/node.ts';
import { JOB } from '../jobs.ts';
import { manifestMixture } from '../judging-parts.ts';
import { isStub, parseManifest, scriptsOf } from '../manifest.ts';
import { argumentsOf, calleeOf } from '../nodes.ts';
import { readBun } from '../runners/bun.ts';
import { readJest } from '../runners/jest.ts';
import { readMocha } from '../runners/mocha.ts';
import { readNodeSpec, readTap } from '../runners/tap.ts';
import { readVitest } from '../runners/vitest.ts';
import type { Declaration, Ecosystem, InferredCheck, Syntax, Toolchain, Watching } from '../toolchain.ts';
import { reaches } from './node-workspace.ts';

const TEST_TOOLS = 'mocha|jest|@jest|vitest|@vitest|ava|tap|tape|jasmine|chai|expect|should|supertest|sinon|assert';
const DEPENDENCY_FIELDS = /^(\w*[dD]ependencies|overrides|resolutions|workspaces|pnpm)$/;
const RUNNER_KEYS = ['jest', 'mocha', 'vitest', 'ava', 'tap', 'c8', 'nyc', 'workspaces'];
const INSTALL_SCRIPTS = ['preinstall', 'install', 'postinstall', 'prepare'];

const syntax: Syntax = {
  grammars: { javascript: /\.[cm]?jsx?$/, typescript: /\.[cm]?ts$/, tsx: /\.tsx$/ },
  shebang: /\b(node|bun|deno)\b/,
  comments: ['comment'],
  strings: ['string', 'template_string', 'regex'],
  literals: ['number', 'true', 'false', 'null', 'undefined'],
  functions: [
    'function_declaration',
    'function_expression',
    'arrow_function',
    'method_definition',
    'generator_function',
    'generator_function_declaration',
  ],
  calls: ['call_expression', 'new_expression'],
  conditions: ['if_statement', 'ternary_expression', 'switch_statement'],
  returns: ['return_statement'],
  imports: ['import_statement'],
  arms: ['switch_case'],
  underTest:
    /\b(JEST_WORKER_ID|VITEST(_\w+)?|NODE_TEST_\w+|MOCHA_\w+|npm_lifecycle_(event|script))\b|\b(global|globalThis|window)(\??\.|\[['"])(it|test|describe|expect|jest|vi|mocha|before|beforeEach|afterEach|__vitest\w*)\b|\btypeof (it|test|describe|expect|jest|vi|mocha|beforeEach|afterEach) ?[!=]=|['"](it|test|describe|expect|jest)['"] in (global|window)/,
  testTools:
    /(require\(|import\(|from |import )['"](node:test|mocha|vitest|@jest\/globals|chai|supertest|sinon|should|expect)['"/]/,
  rigsTests:
    /\.(strictEqual|deepEqual|deepStrictEqual|toBe|toEqual|prototype\.(assert|expect)) ?=(?![=>])|\b(global|globalThis)\.(expect|assert|it|test) ?=(?!=)/,
  readsCaller: /Error\(.{0,40}\)\)?\.stack\b|\.caller\b|\bgetCallSites?\(|\bcaptureStackTrace\(/,
  mutation: {
    failure: 'if (true) throw new Error(); @',
    wrongResults: [
      [/\.[cm]?jsx?$/, 'undefined'],
      [/^(?!void$|never$|Promise<void>$)/, '(undefined as never)'],
    ],
  },
  tests: {
    nodes: ['call_expression'],
    declaredBy,
    skip: /^x(it|test|describe|context|specify)\b|^(it|test|describe|suite|context|ctx|t|this)(\.\w+)*\.(skip|todo|skipIf|runIf|fails|failing|fixme)\b|^(skip|todo|ignore|fails)(:(?!false)|$)/,
    focus: /^f(it|describe)\b|\.only\b|^only:(?!false)/,
    assertion:
      /^(\w+\.)?(assert|expect)|\.(should|expect)\b|^t\.(?!test$|skip$|todo$|end$|mock|after|before|log$|diag)/,
  },
  inline: {
    sign: /import\.meta\.vitest/,
    kind: 'test',
    find: (root) =>
      root.namedChildren
        .filter(({ type, text }) => type === 'if_statement' && /^if ?\(import\.meta\.vitest\)/.test(text))
        .map(({ startIndex, endIndex }) => ({ startIndex, endIndex, key: 'vitest' })),
  },
};

function declaredBy(call: Node): Declaration | undefined {
  const callee = calleeOf(call);
  const [, suite, test] =
    /^(?:(?:t|test|Deno)\.)?[xf]?(?:(describe|suite|context)|(it|test|specify))(?:$|\.(?!before|after|step|extend|use|set|configure))/.exec(
      callee,
    ) ?? [];
  const [title, ...rest] = argumentsOf(call);
  // In `it.each(rows)('title', ...)` the outer call declares, and `test.skip()` in a test declares nothing.
  const isCalled = call.parent?.type === 'call_expression';
  const isTitled = title && (rest.length > 0 || syntax.strings.includes(title.type));
  if (!(suite ?? test) || isCalled || !isTitled) return undefined;
  const options = rest.flatMap((each) => (each.type === 'object' ? each.namedChildren : []));
  const marks = [callee, ...options.map(({ text }) => text.replace(/[\s'"]/g, ''))];
  return { kind: suite ? 'suite' : 'test', title, marks };
}

async function inferCheck(folder: Folder): Promise<InferredCheck | undefined> {
  const script = (await scriptsIn(folder)).get('test')?.trim();
  if (!script || isStub(script)) return undefined;
  const manager = await managerOf(folder);
  // `bun test` is bun's own runner, not the script.
  const run = manager === 'bun' ? 'bun run test' : `${manager} test`;
  const flag = namingFlag(script);
  return { run, naming: flag && manager === 'npm' ? `-- ${flag}` : flag };
}

/** Arguments go to the end of a script. The other runners name their tests unasked. */
function namingFlag(script: string): string | undefined {
  const [, runner, flags = ''] =
    /(?:^|&& )(?:(?:cross-env|\w+=\S*) )*(jest|vitest)((?: [\w./=:-]+)*)$/.exec(script) ?? [];
  if (!runner || / --(reporter|verbose|json|silent| |$)/.test(flags)) return undefined;
  return runner === 'jest' ? '--verbose' : '--reporter=verbose';
}

async function scriptsIn(folder: Folder): Promise<Map<string, string>> {
  return scriptsOf(parseManifest(await folder.read('package.json')));
}

async function managerOf(folder: Folder): Promise<string> {
  const { packageManager } = parseManifest(await folder.read('package.json')) ?? {};
  const declared = /^(npm|pnpm|yarn|bun)@/.exec(String(packageManager))?.[1];
  if (declared) return declared;
  const inherited = await Promise.all(MANAGER_FILES.map((name) => folder.inherits(name)));
  const has = (name: string): boolean => inherited[MANAGER_FILES.indexOf(name)] === true;
  return chooseManager({ has, holds: (path) => folder.installed(path) }).name;
}

function dependenciesIn(text: string): string {
  // The check will say what is wrong with a broken manifest better than an installer would.
  const manifest = parseManifest(text) ?? {};
  const fields = Object.keys(manifest)
    .filter((key) => DEPENDENCY_FIELDS.test(key) && Object.keys(manifest[key] ?? {}).length > 0)
    .sort()
    .map((key) => [key, Object.entries(manifest[key] ?? {}).sort()]);
  const scripts = scriptsOf(manifest);
  return fields.length === 0 ? '' : JSON.stringify([fields, INSTALL_SCRIPTS.map((name) => scripts.get(name))]);
}

const install: Ecosystem = {
  manifests: /^(package(-lock)?\.json|npm-shrinkwrap\.json|pnpm-(lock|workspace)\.yaml|yarn\.lock|bun\.lockb?)$/,
  lockfiles: ['package-lock.json', 'npm-shrinkwrap.json', 'pnpm-lock.yaml', 'yarn.lock', 'bun.lock', 'bun.lockb'],
  declared(name, text) {
    if (name === 'package.json') return dependenciesIn(text);
    // A release renumbers the project itself at the top of npm's lockfile, and installs nothing new.
    if (name === 'package-lock.json') return text.slice(text.search(/"node_modules\/|"dependencies"|$/));
    return text;
  },
  gathers: (name, declared) => name === 'pnpm-workspace.yaml' || declared.includes('["workspaces",'),
  installer: (home) => (home.has('package.json') ? chooseManager(home).install : undefined),
  isInstalled: ({ has, installed }) =>
    has('.pnp.cjs') || installed.some((name) => name === 'node_modules' || name.startsWith('.pnp.')),
  findDrift: findNodeDrift,
};

async function formatter(folder: Folder): Promise<string | undefined> {
  const scripts = await scriptsIn(folder);
  const writes = (name: string): boolean => /^(?!.*(--check|--list-different| -[cl]\b))./.test(scripts.get(name) ?? '');
  const script = ['format:write', 'format:fix', 'format', 'fmt', 'prettier'].find(writes);
  if (script) return `${await managerOf(folder)} run ${script}`;
  const { devDependencies } = parseManifest(await folder.read('package.json')) ?? {};
  const uses = (name: string): boolean => Object.hasOwn(devDependencies ?? {}, name);
  if (uses('@biomejs/biome')) return 'npx --no-install biome format --write .';
  return uses('prettier') ? 'npx --no-install prettier --write .' : undefined;
}

const watching: Watching = {
  watchers: [
    {
      program: /(react-scripts|craco|react-app-rewired|rescripts) test/,
      drop: /^--watch(All)?(=true)?$/,
      add: '--watchAll=false',
    },
    { program: /ng test/, drop: /^--watch(=true)?$/, add: '--watch=false' },
    { program: /karma start/, drop: /^--(no-single-run|auto-watch)$/, add: '--single-run' },
    { program: /vitest/, drop: /^(--watch(=true)?|-w|--ui|watch|dev)$/ },
    { program: /mocha|ava|tap|tsc|vue-tsc/, drop: /^(--watch(=true)?|-w)$/ },
    { program: /jest|node|tsx|deno|bun|npm|pnpm|yarn|wtr|web-test-runner/, drop: /^--watch(All)?(=true)?$/ },
  ],
  banner:
    /Watch Usage|[Ww](atch|ait)ing for (file )?changes|press h to show help|\[mocha\] waiting|\[nodemon\].*waiting/,
};

export const node: Toolchain = {
  name: 'JavaScript',
  sources: /\.([cm]?[jt]sx?|vue|svelte)$/,
  syntax,
  buildProducts:
    /(?:^|\/)(node_modules|\.next|\.nuxt|\.svelte-kit|\.turbo|\.parcel-cache|\.nyc_output)\/|(?:^|\/)(dist)\/.*\.([cm]?js|css|map|d\.ts)$|(?:^|\/)(build|out)\/.*\.(js|css)\.map$|(?:^|\/)(?:npm-debug|yarn-error)\.log$|(?:^|\/)(coverage)\/(lcov|clover|coverage-|tmp\/)|\.tsbuildinfo$|(?:^|\/)\.eslintcache$/,
  checkers: {
    settings:
      /^([jt]sconfig[\w.-]*\.json|\.(eslint|prettier|stylelint|oxlint)(rc.*|ignore)|(eslint|prettier|stylelint|xo)\.config\.\w+|biome\.jsonc?)$/,
    shared: { files: /^package\.json$/, keys: /^(eslintConfig|eslintIgnore|xo|standard|stylelint|prettier|c8|nyc)$/ },
    floors: /^(\.(nyc|c8)rc.*|(jest|vitest|vite)\.config\..*)$/,
    suppression:
      /^\W*(@ts-(ignore|expect-error|nocheck)|(es|ox)lint-disable|eslint\s+\S+:|(ts|style)lint[:-]disable|Flow(FixMe|Ignore)|(biome|prettier|deno-lint|svelte)-ignore|(istanbul|[cv]8) ignore|node:coverage (ignore|disable))/,
    wide: /@ts-nocheck|lint-disable(?!-)|eslint\s+\S+:|-ignore-(all|start|file)|ignore (file|start)|coverage disable/,
    off: /@ts-nocheck|lint-disable\s*(\*\/|--|$)|biome-ignore-all lint:|lint-ignore-file$/,
  },
  manifests: /^package\.json$/,
  lockfiles: /^(package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|yarn\.lock|bun\.lockb?)$/,
  inferCheck,
  reaches,
  isWorkspace: async (folder) =>
    folder.has('pnpm-workspace.yaml', 'lerna.json') ||
    parseManifest(await folder.read('package.json'))?.workspaces !== undefined,
  packageManager: async (folder) =>
    folder.names.some((name) => install.manifests.test(name)) ? managerOf(folder) : undefined,
  commandFor: async (job, folder) =>
    (await scriptsIn(folder)).get(job) ? `${await managerOf(folder)} run ${job}` : undefined,
  formatter,
  install,
  builds: [tsc, turbo],
  watching,
  testFiles: /\.cy\.[cm]?[jt]sx?$|(^|\/)spec\/.*\.[cm]?js$/,
  mixture: (name, called) => (name === 'package.json' ? manifestMixture(RUNNER_KEYS, called) : undefined),
  buildFiles: /^((turbo|nx|lerna|deno|project)\.jsonc?|pnpm-workspace\.yaml|\.babelrc.*|babel\.config\.\w+)$/,
  runnerConfig:
    /^(\.mocharc.*|mocha\.opts|\.taprc|\.nycrc.*|\.c8rc.*|jasmine\.m?js(on)?|node\.config\.json|setupTests\..*|(jest|vitest|vite|karma|playwright|cypress|ava|wdio)([.-][\w-]+)?\.(conf|config|setup|workspace)\..*)$/,
  standIns: new RegExp(
    String.raw`(^|/)(node_modules/(\.bin|${TEST_TOOLS})/|patches/(${TEST_TOOLS})[+@]|(\.npmrc|\.yarnrc(\.yml)?|\.pnpmfile\.cjs|bunfig\.toml)$)`,
  ),
  runnerVariables: /\b(NODE_OPTIONS|MOCHA_OPTIONS|npm_config_\w+)=/,
  programs: {
    tools: /npm|pnpm|yarn|bun/,
    launchers: /npx|bunx|pnpx|c8|nyc|dotenv|(pnpm|yarn|npm) exec/,
    interpreters: /node|tsx|ts-node|deno|bun/,
    scripts: { runners: /npm|pnpm|yarn|bun|turbo|lerna|run-s|run-p|npm-run-all|node --run/, manifest: 'package.json' },
    analysers: /tsc|vue-tsc|eslint|biome|prettier|oxlint|stylelint/,
    checks: new RegExp(
      String.raw`(npm|pnpm|yarn|bun|deno)( (-w|--workspace|--filter|-F|--prefix|-C)[ =]\S+| -[\w-]+)*( run| task)? (${JOB}|t)|(pnpm |yarn )?(vitest|jest|mocha|ava|tsc|eslint)`,
    ),
    installers: /(npm|pnpm|yarn) (install|i|add|remove|update)/,
    wholeSuite: /(npm|pnpm|yarn|bun)( run)? test$/,
  },
  namingVariables: { NX_DEFAULT_OUTPUT_STYLE: 'static' },
  runners: [
    { program: /(node|tsx)( -\S+)* --test/, read: readNodeSpec },
    { program: /tap|tape|ava|jasmine|(npm|pnpm|yarn|deno) test/, read: readTap },
    { program: /mocha/, read: readMocha },
    { program: /jest/, read: readJest },
    { program: /vitest/, read: readVitest },
    { program: /bun test/, read: readBun },
  ],
};
