import { shellQuote } from '../../system/text.ts';

/** A folder that has its own manifest. */
export interface Package {
  has(name: string): boolean;
  /** The names of what the user's checkout has installed directly in it. */
  installed: readonly string[];
}

/** A package manager that installs into the project. Go, Cargo and Maven fetch what they need as they build. */
export interface Ecosystem {
  manifests: RegExp;
  lockfiles: readonly string[];
  /** The part of a manifest that says what is installed; empty where it asks for nothing. */
  declared(name: string, text: string): string;
  /** Whether the packages below this manifest are installed with it. */
  gathers(name: string, declared: string): boolean;
  installer(home: Package): string | undefined;
  /** Whether what the user installed is tied to the path of their checkout, and so of no use in a copy. */
  staysBehind?(home: Package): boolean;
}

const NODE_FIELDS = /^(\w*[dD]ependencies|overrides|resolutions|workspaces|pnpm)$/;
const INSTALL_SCRIPTS = ['preinstall', 'install', 'postinstall', 'prepare'];

function nodeDeclaration(text: string): string {
  try {
    const manifest = JSON.parse(text.replace(/^\uFEFF/, ''));
    const fields = Object.keys(manifest)
      .filter((key) => NODE_FIELDS.test(key) && Object.keys(manifest[key] ?? {}).length > 0)
      .sort()
      .map((key) => [key, Object.entries(manifest[key]).sort()]);
    return fields.length === 0 ? '' : JSON.stringify([fields, INSTALL_SCRIPTS.map((name) => manifest.scripts?.[name])]);
  } catch {
    // The check will say what is wrong with it better than an installer would.
    return '';
  }
}

const node: Ecosystem = {
  manifests: /^(package(-lock)?\.json|npm-shrinkwrap\.json|pnpm-(lock|workspace)\.yaml|yarn\.lock|bun\.lockb?)$/,
  lockfiles: ['package-lock.json', 'npm-shrinkwrap.json', 'pnpm-lock.yaml', 'yarn.lock', 'bun.lock', 'bun.lockb'],
  declared(name, text) {
    if (name === 'package.json') return nodeDeclaration(text);
    // A release renumbers the project itself at the top of npm's lockfile, and installs nothing new.
    if (name === 'package-lock.json') return text.slice(text.search(/"node_modules\/|"dependencies"|$/));
    return text;
  },
  gathers: (name, declared) => name === 'pnpm-workspace.yaml' || declared.includes('["workspaces",'),
  installer({ has }) {
    if (!has('package.json')) return undefined;
    if (has('pnpm-lock.yaml') || has('pnpm-workspace.yaml')) return 'CI=true pnpm install --no-frozen-lockfile';
    if (has('yarn.lock')) return 'YARN_ENABLE_IMMUTABLE_INSTALLS=false yarn install';
    if (has('bun.lock') || has('bun.lockb')) return 'bun install';
    return 'npm install --no-save --include=dev --no-audit --no-fund';
  },
};

/** The tables and arrays of a `pyproject.toml` that name dependencies. */
function pythonDeclaration(text: string): string {
  let [inTable, inArray] = [false, false];
  const lines = text.split('\n').filter((line) => {
    if (line.startsWith('[')) inTable = /dependenc|uv\.(sources|workspace)/.test(line);
    const keep = inTable || inArray || /^(dev-)?dependencies\s*=/.test(line);
    inArray = keep && !inTable && !line.replace(/"[^"]*"|'[^']*'/g, '').includes(']');
    return keep;
  });
  return lines.join('\n').trim();
}

const virtualenvOf = ({ installed }: Package): string | undefined =>
  installed.find((name) => /env/i.test(name) && !name.endsWith('.egg-info'));

const python: Ecosystem = {
  manifests: /^(pyproject\.toml|uv\.lock|poetry\.lock|Pipfile(\.lock)?|[\w-]{0,20}requirements[\w-]{0,20}\.txt)$/,
  lockfiles: ['uv.lock', 'poetry.lock', 'Pipfile.lock'],
  declared: (name, text) => (name === 'pyproject.toml' ? pythonDeclaration(text) : text),
  gathers: (_, declared) => declared.includes('[tool.uv.workspace]'),
  installer(home) {
    if (home.has('uv.lock')) return 'uv sync --inexact';
    if (home.has('poetry.lock')) return 'POETRY_VIRTUALENVS_IN_PROJECT=true poetry install';
    if (home.has('Pipfile')) return 'PIPENV_VENV_IN_PROJECT=1 pipenv install --dev';
    // Without a virtualenv in the project, pip would change the user's own Python.
    const virtualenv = virtualenvOf(home);
    if (!virtualenv) return undefined;
    const lists = ['requirements.txt', 'requirements-dev.txt', 'requirements-test.txt', 'dev-requirements.txt'];
    const wanted = lists.filter(home.has).map((name) => `-r ${name}`);
    return `${shellQuote(`${virtualenv}/bin/python`)} -m pip install ${wanted.join(' ') || '-e .'}`;
  },
  staysBehind: (home) => (home.has('poetry.lock') || home.has('Pipfile')) && !virtualenvOf(home),
};

const ruby: Ecosystem = {
  manifests: /^Gemfile(\.lock)?$/,
  lockfiles: ['Gemfile.lock'],
  declared: (_, text) => text,
  gathers: () => false,
  installer: ({ has }) => (has('Gemfile') ? 'bundle install' : undefined),
};

const php: Ecosystem = {
  manifests: /^composer\.(json|lock)$/,
  lockfiles: ['composer.lock'],
  declared: (_, text) => text,
  gathers: () => false,
  installer: ({ has }) => (has('composer.json') ? 'composer install --no-interaction' : undefined),
};

export const ECOSYSTEMS = [node, python, ruby, php];
