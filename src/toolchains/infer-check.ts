import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Config } from '../config/schema.ts';
import type { ObjectStore } from '../git/objects.ts';
import type { Repository } from '../git/repository.ts';
import { listTree, MODE, readFileAt, type TreeEntry } from '../git/trees.ts';
import { listFolder, readIfExists } from '../system/files.ts';
import { isExecutable } from '../system/programs.ts';
import { isStub, parseManifest, scriptsOf } from './manifest.ts';

/** One folder of a tree, as the rules below see it. */
interface Folder {
  entries: ReadonlyMap<string, TreeEntry>;
  has(...names: string[]): boolean;
  /** Whether the tree has the file here or in a folder above, as a workspace's lockfile is. */
  inherits(...names: string[]): Promise<boolean>;
  /** The text of the first of these files that exists. */
  read(...names: string[]): Promise<string>;
  list(name: string): Promise<string[]>;
  /** Whether the checkout has it, ignored or not. */
  installed(path: string): boolean;
}

type Rule = (folder: Folder) => Promise<string | undefined>;

/** The configured check, or else the one that the files of `commit` imply. */
export async function findRepositoryCheck(
  { objects, root }: Repository,
  config: Config,
  commit: string,
): Promise<string | undefined> {
  return config.defaults.verification ?? inferRepositoryCheck(objects, commit, root);
}

/**
 * The command that tests a project, going by its files; undefined where it has no tests to run.
 * `root` is the checkout, for ignored things such as a virtualenv. `folder` names a sub-package, to be run in there.
 */
export async function inferRepositoryCheck(
  objects: ObjectStore,
  treeish: string,
  root: string,
  folder = '',
): Promise<string | undefined> {
  return firstCommand(await openFolder(objects, treeish, root, folder));
}

/** The same for the files of a checkout as they are, committed or not. */
export function inferCheckOnDisk(root: string): Promise<string | undefined> {
  const entry = (name: string): TreeEntry => ({
    id: '',
    mode: isExecutable(join(root, name)) ? MODE.executable : MODE.file,
  });
  const has = (...names: string[]): boolean => names.some((name) => existsSync(join(root, name)));
  return firstCommand({
    entries: new Map(listFolder(root).map((name) => [name, entry(name)])),
    has,
    inherits: async (...names) => has(...names),
    read: async (...names) => names.map((name) => readIfExists(join(root, name))).find(Boolean) ?? '',
    list: async (name) => listFolder(join(root, name)),
    installed: has,
  });
}

async function firstCommand(view: Folder): Promise<string | undefined> {
  for (const rule of [node, make, cargo, go, python, maven, gradle, bundler, composer, dotnet]) {
    const command = await rule(view);
    if (command) return command;
  }
  return undefined;
}

async function openFolder(objects: ObjectStore, treeish: string, root: string, path: string): Promise<Folder> {
  const parts = path.split('/').filter((part) => part !== '' && part !== '.');
  const within = (name: string, depth = parts.length): string => [...parts.slice(0, depth), name].join('/');
  const entries = await listTree(objects, treeish, parts.join('/'));
  return {
    entries,
    has: (...names) => names.some((name) => entries.has(name)),
    async inherits(...names) {
      const paths = [...parts, ''].flatMap((_, depth) => names.map((name) => within(name, depth)));
      return (await Promise.all(paths.map((each) => objects.find(`${treeish}:${each}`)))).some(Boolean);
    },
    async read(...names) {
      const name = names.find((candidate) => entries.has(candidate));
      return (name && (await readFileAt(objects, treeish, within(name)))?.toString()) ?? '';
    },
    list: async (name) => (entries.has(name) ? [...(await listTree(objects, treeish, within(name))).keys()] : []),
    installed: (name) => existsSync(join(root, within(name))),
  };
}

const node: Rule = async (folder) => {
  const { scripts, manager } = await packageScriptsIn(folder);
  const script = scripts.test?.trim();
  if (!script || isStub(script)) return undefined;
  // `bun test` is bun's own runner, not the script.
  return manager === 'bun' ? 'bun run test' : `${manager} test`;
};

export interface PackageScripts {
  manager: string;
  scripts: Record<string, string>;
}

/** The scripts in a tree's `package.json`, and the package manager that runs them. */
export async function readPackageScripts(objects: ObjectStore, treeish: string, root: string): Promise<PackageScripts> {
  return packageScriptsIn(await openFolder(objects, treeish, root, ''));
}

async function packageScriptsIn(folder: Folder): Promise<PackageScripts> {
  const manifest = parseManifest(await folder.read('package.json'));
  const declared = /^(npm|pnpm|yarn|bun)@/.exec(String(manifest?.packageManager))?.[1];
  return { scripts: Object.fromEntries(scriptsOf(manifest)), manager: declared ?? (await managerByLockfile(folder)) };
}

async function managerByLockfile(folder: Folder): Promise<string> {
  if (await folder.inherits('pnpm-lock.yaml', 'pnpm-workspace.yaml')) return 'pnpm';
  if (await folder.inherits('yarn.lock')) return 'yarn';
  return (await folder.inherits('bun.lock', 'bun.lockb')) ? 'bun' : 'npm';
}

const make: Rule = async (folder) => {
  const lines = (await folder.read('GNUmakefile', 'makefile', 'Makefile')).split('\n');
  const targets = lines.flatMap((line) => /^(\w[\w ./-]*):(?!:?=)/.exec(line)?.[1]?.split(' ') ?? []);
  const target = ['verify', 'test', 'check'].find((name) => targets.includes(name));
  return target && `make ${target}`;
};

const cargo: Rule = async (folder) => {
  if (!folder.has('Cargo.toml')) return undefined;
  return /^\[workspace\]/m.test(await folder.read('Cargo.toml')) ? 'cargo test --workspace' : 'cargo test';
};

const go: Rule = async (folder) => (folder.has('go.mod') ? 'go test ./...' : undefined);

const python: Rule = async (folder) => {
  if (!(await usesPytest(folder))) return undefined;
  if (await folder.inherits('uv.lock')) return 'uv run pytest';
  if (folder.has('poetry.lock') || /^\[tool\.poetry\]/m.test(await folder.read('pyproject.toml'))) {
    return 'poetry run pytest';
  }
  const venv = ['.venv', 'venv'].find((name) => folder.installed(`${name}/pyvenv.cfg`));
  return `${venv ? `${venv}/bin/python` : 'python3'} -m pytest`;
};

async function usesPytest(folder: Folder): Promise<boolean> {
  if (folder.has('pytest.ini', '.pytest.ini', 'pytest.toml', '.pytest.toml', 'conftest.py')) return true;
  const names = [...folder.entries.keys(), ...(await folder.list('tests')), ...(await folder.list('test'))];
  if (names.some((name) => /^(test_.*|.*_test|conftest)\.py$/.test(name))) return true;
  if (folder.has('tests', 'test') && folder.has('pyproject.toml', 'setup.py', 'setup.cfg', 'requirements.txt'))
    return true;
  const settings = await Promise.all(['pyproject.toml', 'setup.cfg', 'tox.ini'].map((name) => folder.read(name)));
  return settings.some((text) => /^\[(tool[.:])?pytest/m.test(text));
}

function wrapperOr(folder: Folder, wrapper: string, program: string): string {
  const mode = folder.entries.get(wrapper)?.mode;
  return mode === undefined ? program : `${mode === MODE.file ? 'sh ' : ''}./${wrapper}`;
}

const maven: Rule = async (folder) =>
  folder.has('pom.xml') ? `${wrapperOr(folder, 'mvnw', 'mvn')} -B test` : undefined;

const gradle: Rule = async (folder) => {
  const found = folder.has('build.gradle', 'build.gradle.kts', 'settings.gradle', 'settings.gradle.kts');
  return found ? `${wrapperOr(folder, 'gradlew', 'gradle')} test` : undefined;
};

const bundler: Rule = async (folder) => {
  if (!folder.has('Gemfile')) return undefined;
  if (folder.has('.rspec', 'spec')) return 'bundle exec rspec';
  return folder.has('Rakefile') && folder.has('test') ? 'bundle exec rake test' : undefined;
};

const composer: Rule = async (folder) => {
  if (!folder.has('composer.json')) return undefined;
  if (scriptsOf(parseManifest(await folder.read('composer.json'))).has('test')) return 'composer test';
  return folder.has('phpunit.xml', 'phpunit.xml.dist', 'phpunit.dist.xml') ? 'vendor/bin/phpunit' : undefined;
};

const dotnet: Rule = async (folder) =>
  [...folder.entries.keys()].some((name) => /\.(slnx?|csproj|fsproj|vbproj)$/.test(name)) ? 'dotnet test' : undefined;
