import { posix } from 'node:path';
import type { Node } from 'web-tree-sitter';
import { shellQuote } from '../../system/text.ts';
import type { Folder } from '../folder.ts';
import { matcherOf } from '../globs.ts';
import { pythonImports } from '../imports/python.ts';
import { findPythonDrift, REQUIREMENTS, virtualenvOf } from '../installs/python.ts';
import { byParts, doctestKeys, type KeyedSpan, type Part, tablesOf } from '../judging-parts.ts';
import { parseToml, stringsAt, valueAt } from '../manifest.ts';
import { nameOf } from '../nodes.ts';
import { readPytest } from '../runners/pytest.ts';
import { readUnittest } from '../runners/unittest.ts';
import type { Declaration, Ecosystem, InferredCheck, Syntax, Toolchain } from '../toolchain.ts';

const MANIFESTS = /^(pyproject\.toml|setup\.(py|cfg)|requirements[\w-]*\.txt|Pipfile|manage\.py|tox\.ini|pytest\.ini)$/;

/** The keys of a `pyproject.toml` that say what is installed. */
const DEPENDENCY_KEYS = [
  'project.dependencies',
  'project.optional-dependencies',
  'dependency-groups',
  'tool.uv.dev-dependencies',
  'tool.uv.sources',
  'tool.uv.workspace',
  'tool.poetry.dependencies',
  'tool.poetry.dev-dependencies',
  'tool.poetry.group',
  'tool.pdm.dev-dependencies',
  'tool.rye.dev-dependencies',
  'tool.hatch.envs',
  'tool.setuptools.dynamic.dependencies',
];

const RUNNER_TABLE = /^\[+(tool[.:])?(pytest|tox|test\]|project\.entry-points\.["']?pytest11)/;

const syntax: Syntax = {
  grammars: { python: /\.pyi?$/ },
  shebang: /\bpython/,
  comments: ['comment'],
  isDocstring: ({ parent }) => parent?.type === 'expression_statement' && parent.namedChildCount === 1,
  strings: ['string'],
  literals: ['integer', 'float', 'true', 'false', 'none'],
  functions: ['function_definition', 'lambda'],
  calls: ['call'],
  conditions: ['if_statement', 'elif_clause', 'conditional_expression', 'match_statement'],
  returns: ['return_statement'],
  imports: ['import_statement', 'import_from_statement', 'future_import_statement'],
  arms: ['case_clause'],
  underTest:
    /\bPYTEST_\w+|['"]_?(pytest|unittest)['"].{0,20}\b(modules|argv)\b|\b(modules|argv)\b.{0,40}['"]_?(pytest|unittest)/,
  testTools: /^\s{0,40}(import|from) (_?pytest|unittest)\b|__import__\(['"]_?pytest/,
  rigsTests: /\bpytest_(runtest_makereport|pyfunc_call|runtest_call|runtestloop|report_teststatus)\b/,
  readsCaller: /\b(inspect\.(stack|currentframe|getouterframes)|_getframe|(extract|format)_stack)\(/,
  mutation: {
    comment: '#',
    negation: 'not (@)',
    nothing: 'pass',
    failure: 'raise RuntimeError',
    wrongResults: [[/^(?!None$)/, 'None']],
  },
  tests: {
    nodes: ['function_definition', 'class_definition'],
    declaredBy,
    skip: /^(@(\w+\.)*(skip|xfail|expectedFailure)|(pytest\.)?(skip|xfail|importorskip)$|(\w+\.)?[sS]kipTest$)/,
    assertion: /(^|\.)(assert|fail$|raises$|warns$)/,
    assertStatements: ['assert_statement'],
  },
  // Apart from its docstring, a doctest is not Python.
  inline: { sign: />>> /, kind: 'data', find: doctestsIn },
};

function declaredBy(definition: Node): Declaration | undefined {
  const title = nameOf(definition);
  const whole = definition.parent?.type === 'decorated_definition' ? definition.parent : definition;
  const marks = whole.children.flatMap(({ type, text }) => (type === 'decorator' ? text : []));
  if (definition.type === 'class_definition') return { kind: 'suite', title, marks };
  const isTest = title?.text.startsWith('test') && !marks.some((mark) => /^@[\w.]*fixture\b/.test(mark));
  return isTest ? { kind: 'test', title, marks, first: whole } : undefined;
}

function doctestsIn(root: Node): KeyedSpan[] {
  const keyFor = doctestKeys();
  return root.descendantsOfType('string_content').flatMap((content) =>
    Array.from(content.text.matchAll(/^[ \t]*>>> .*\n(?:[ \t]*\S.*\n)*/gm), ({ index, 0: text }) => {
      const [startIndex, owner] = [content.startIndex + index, content.parent?.parent?.parent?.parent];
      return { startIndex, endIndex: startIndex + text.length - 1, key: keyFor(owner ? nameOf(owner)?.text : '') };
    }),
  );
}

function settingsParts(text: string): Part[] {
  return tablesOf(text).map((table) => (RUNNER_TABLE.test(table.text) ? table : { text: table.text }));
}

async function pyproject(folder: Folder, key: string): Promise<unknown> {
  return valueAt(await parseToml(await folder.read('pyproject.toml')), key);
}

async function inferCheck(folder: Folder): Promise<InferredCheck | undefined> {
  const venv = ['.venv', 'venv'].find((name) => folder.installed(`${name}/pyvenv.cfg`));
  const isPoetry = folder.has('poetry.lock') || (await pyproject(folder, 'tool.poetry'));
  const launcher = (await folder.inherits('uv.lock')) ? 'uv run' : isPoetry ? 'poetry run' : undefined;
  const python = launcher ? `${launcher} python` : venv ? `${venv}/bin/python` : 'python3';
  const pytest = { run: launcher ? `${launcher} pytest` : `${python} -m pytest`, naming: '-v' };
  if (await asksForPytest(folder)) return pytest;
  if (folder.has('manage.py')) return { run: `${python} manage.py test`, naming: '-v 2' };
  const discovery = await unittestDiscovery(folder);
  // What lies in src/ must be installed before it can be imported, and tox does that.
  if ((discovery === undefined || folder.has('src')) && (await usesTox(folder))) return { run: 'tox -e py' };
  if (discovery !== undefined) return { run: `${python} -m unittest${discovery}`, naming: '-v' };
  return (await hasTests(folder)) ? pytest : undefined;
}

/** Whether it sets pytest up, or depends on it and has tests. */
async function asksForPytest(folder: Folder): Promise<boolean> {
  if (folder.has('pytest.ini', '.pytest.ini', 'pytest.toml', '.pytest.toml', 'conftest.py')) return true;
  if ((await testNames(folder)).includes('conftest.py') || (await pyproject(folder, 'tool.pytest'))) return true;
  const lists = folder.names.filter((name) => MANIFESTS.test(name));
  const texts = await Promise.all(lists.map((name) => folder.read(name)));
  if (texts.some((text) => /^\[(tool:)?pytest/m.test(text))) return true;
  return texts.some((text) => /\bpytest\b/.test(text)) && (await hasTests(folder));
}

async function usesTox(folder: Folder): Promise<boolean> {
  const settings = await folder.read('tox.ini');
  return /^\[testenv\]/m.test(settings) || folder.has('tox.toml') || Boolean(await pyproject(folder, 'tool.tox'));
}

async function testNames(folder: Folder): Promise<string[]> {
  return [...folder.names, ...(await folder.list('tests')), ...(await folder.list('test'))];
}

async function hasTests(folder: Folder): Promise<boolean> {
  if ((await testNames(folder)).some((name) => /^(test_.*|.*_test)\.py$/.test(name))) return true;
  return folder.has('tests', 'test') && folder.has('pyproject.toml', 'setup.py', 'setup.cfg', 'requirements.txt');
}

/** The arguments with which unittest finds every test, where it can. It is the one runner that needs no install. */
async function unittestDiscovery(folder: Folder): Promise<string | undefined> {
  const places = await Promise.all(['', 'tests', 'test'].map((path) => folder.open(path)));
  const [place, ...others] = places.filter(({ names }) => names.some((name) => /^test.*\.py$|_test\.py$/.test(name)));
  if (!place || others.length > 0 || place.names.some((name) => name.endsWith('_test.py'))) return undefined;
  const isTop = place.path === folder.path;
  if (isTop && folder.has('tests', 'test')) return undefined;
  // It does not look into a folder that is no package.
  for (const inner of isTop ? [] : await Promise.all(place.folders.map((name) => place.open(name)))) {
    if (!inner.has('__init__.py') && inner.names.some((name) => /^test.*\.py$/.test(name))) return undefined;
  }
  const texts = await Promise.all(place.names.flatMap((name) => (/^test.*\.py$/.test(name) ? place.read(name) : [])));
  const needsPytest = texts.some((text) => /^(async )?def test|^class Test\w*:|\bpytest\b/m.test(text));
  if (needsPytest || !texts.some((text) => /\bunittest\b/.test(text) && /TestCase\b/.test(text))) return undefined;
  return isTop || place.has('__init__.py') ? '' : ` discover -s ${posix.basename(place.path)}`;
}

/** With no path, pytest collects from every folder, unless its settings list some. */
async function reaches(line: string, from: Folder, path: string): Promise<boolean> {
  if (!/^(pytest|py\.test)( -\S+| \d+| auto)*$/.test(line)) return false;
  const listed = stringsAt(await parseToml(await from.read('pyproject.toml')), 'tool.pytest.ini_options.testpaths');
  const settings = await from.read('pytest.ini', 'tox.ini', 'setup.cfg');
  listed.push(...(/^testpaths *=(.*(?:\r?\n[ \t]+.*)*)/m.exec(settings)?.[1]?.match(/\S+/g) ?? []));
  const isListed = await matcherOf(listed);
  return listed.length === 0 || isListed(`${path}/tests`) || isListed(`${path}/test`);
}

async function packageManager(folder: Folder): Promise<string | undefined> {
  if (folder.has('uv.lock')) return 'uv';
  if (folder.has('poetry.lock')) return 'poetry';
  if (folder.has('Pipfile')) return 'pipenv';
  return folder.has('pyproject.toml', 'requirements.txt', 'setup.py') ? 'pip' : undefined;
}

async function dependenciesIn(text: string): Promise<string> {
  // The check will say what is wrong with a broken file better than an installer would.
  const document = await parseToml(text);
  const declared = DEPENDENCY_KEYS.map((key) => [key, valueAt(document, key)]).filter(([, value]) => value);
  return declared.length === 0 ? '' : JSON.stringify(declared);
}

const install: Ecosystem = {
  manifests: /^(pyproject\.toml|uv\.lock|poetry\.lock|Pipfile(\.lock)?|[\w-]{0,20}requirements[\w-]{0,20}\.txt)$/,
  lockfiles: ['uv.lock', 'poetry.lock', 'Pipfile.lock'],
  declared: (name, text) => (name === 'pyproject.toml' ? dependenciesIn(text) : text),
  gathers: (_, declared) => declared.includes('["tool.uv.workspace",'),
  installer(home) {
    if (home.has('uv.lock')) return 'uv sync --inexact';
    if (home.has('poetry.lock')) return 'POETRY_VIRTUALENVS_IN_PROJECT=true poetry install';
    if (home.has('Pipfile')) return 'PIPENV_VENV_IN_PROJECT=1 pipenv install --dev';
    // Without a virtualenv in the project, pip would change the user's own Python.
    const virtualenv = virtualenvOf(home);
    if (!virtualenv) return undefined;
    const wanted = REQUIREMENTS.filter(home.has).map((name) => `-r ${name}`);
    return `${shellQuote(`${virtualenv}/bin/python`)} -m pip install ${wanted.join(' ') || '-e .'}`;
  },
  isInstalled: (home) => virtualenvOf(home) !== undefined,
  findDrift: findPythonDrift,
  staysBehind: (home) => (home.has('poetry.lock') || home.has('Pipfile')) && !virtualenvOf(home),
};

async function formatter(folder: Folder): Promise<string | undefined> {
  const usesRuff = folder.has('ruff.toml', '.ruff.toml') || (await pyproject(folder, 'tool.ruff'));
  const line = (await pyproject(folder, 'tool.black')) ? 'black .' : usesRuff ? 'ruff format' : undefined;
  if (!line) return undefined;
  if (folder.has('uv.lock', 'poetry.lock')) return `${folder.has('uv.lock') ? 'uv' : 'poetry'} run ${line}`;
  return folder.installed(`.venv/bin/${line.split(' ')[0]}`) ? `.venv/bin/${line}` : line;
}

export const python: Toolchain = {
  name: 'Python',
  sources: /\.py$/,
  syntax,
  buildProducts:
    /(?:^|\/)(__pycache__|\.(?:pytest|mypy|ruff)_cache|\.tox|site-packages|htmlcov|[\w.-]+\.egg-info)\/|(?:^|\/)(dist)\/[^/]+\.tar\.gz$|\.(py[co]|whl)$|(?:^|\/)(?:\.coverage|pyvenv\.cfg)$/,
  checkers: {
    settings: /^(\.?(ruff\.toml|mypy\.ini|flake8|pylintrc|coveragerc)|pyrightconfig\.json)$/,
    shared: {
      files: /^(pyproject\.toml|setup\.cfg|tox\.ini)$/,
      keys: /^(tool[.:])?(mypy|(based)?pyright|ty|ruff|flake8|pylint|pycodestyle|pydocstyle|bandit|black|isort|coverage)\b/,
    },
    floors: /^pytest\.ini$/,
    nodes: ['decorator'],
    suppression:
      /^@(typing\.)?no_type_check$|# ?(type: ?ignore|noqa\b|(ruff|flake8): ?(noqa|disable|isort)|isort: ?(skip|off)|pytype: ?(disable|skip)|pylint: ?(disable|skip-file)|(pyright|pyrefly|ty): ?(ignore|basic|standard|\w+ ?= ?(false|none|warning))|mypy: ?(ignore|disable|allow|no-)|pragma: ?no (cover|branch)|nosec\b|fmt: ?(off|skip))/i,
    wide: /(ruff|flake8|mypy):|skip-file|fmt: ?off|pyright: ?(?! |ignore)/,
    off: /(ruff|flake8): ?noqa$|ignore-errors|skip-file|disable=all/,
  },
  manifests: MANIFESTS,
  lockfiles: /^(uv|poetry|pdm|Pipfile)\.lock$/,
  inferCheck,
  reaches,
  isWorkspace: async (folder) => (await pyproject(folder, 'tool.uv.workspace')) !== undefined,
  packageManager,
  formatter,
  install,
  imports: pythonImports,
  watching: {
    watchers: [
      { program: /pytest/, drop: /^(-f|--looponfail)$/ },
      { program: /ptw|pytest-watch(er)?/, instead: 'pytest', drop: /^--(now|clear)?$/ },
    ],
    banner: /waiting for changes/i,
  },
  mixture: (name) => (/^(pyproject\.toml|setup\.cfg)$/.test(name) ? byParts('config', settingsParts) : undefined),
  runnerConfig: /^(\.?pytest\.(ini|toml)|tox\.ini|conftest\.py|noxfile\.py|\.coveragerc)$/,
  standIns: /^(src\/)?(_?pytest|unittest|pluggy|sitecustomize|usercustomize)(\.py$|\/)/,
  runnerVariables: /\bPYTEST_\w+=/,
  programs: {
    tools: /pytest|uv|poetry/,
    launchers: /(uv|poetry|pipenv|pdm|hatch) run|uvx|python[\d.]*( -[A-Za-ln-z]+)* -m|coverage run/,
    interpreters: /python[\d.]*/,
    analysers: /ruff|mypy|pyright|flake8|black|isort|pylint/,
    checks: /mypy/,
    installers: /(pip3?|uv) (install|add|remove)/,
    wholeSuite: /pytest( -q)?$/,
  },
  runners: [
    { program: /pytest|py\.test|tox/, read: readPytest },
    { program: /unittest|(python[\d.]*( -\w+)* \S*)?manage\.py test|django(-admin)? test/, read: readUnittest },
  ],
};
