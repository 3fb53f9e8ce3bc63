import { isRecord } from '../../system/is-record.ts';
import { parseManifest } from '../manifest.ts';
import type { Installation, Package } from '../toolchain.ts';
import { differs } from './drift.ts';

type Comparison = (lock: string, home: Installation) => string | undefined | Promise<string | undefined>;

interface Manager {
  name: string;
  /** The files by which a project is known to use it. */
  lockfiles: string[];
  signs?: string[];
  /** What it leaves where it has installed. */
  records: string[];
  install: string;
  compare: Comparison;
}

const NPM: Manager = {
  name: 'npm',
  lockfiles: ['npm-shrinkwrap.json', 'package-lock.json'],
  records: ['node_modules/.package-lock.json'],
  install: 'npm install --no-save --include=dev --no-audit --no-fund',
  compare: compareNpm,
};

const MANAGERS: readonly Manager[] = [
  {
    name: 'pnpm',
    lockfiles: ['pnpm-lock.yaml'],
    signs: ['pnpm-workspace.yaml'],
    records: ['node_modules/.modules.yaml'],
    install: 'CI=true pnpm install --no-frozen-lockfile',
    compare: comparePnpm,
  },
  {
    name: 'yarn',
    lockfiles: ['yarn.lock'],
    records: ['node_modules/.yarn-integrity', 'node_modules/.yarn-state.yml', '.pnp.cjs'],
    install: 'YARN_ENABLE_IMMUTABLE_INSTALLS=false yarn install',
    compare: (lock, home) => (lock.includes('\n__metadata:') ? compareBerry(lock, home) : compareYarn(lock, home)),
  },
  {
    name: 'bun',
    lockfiles: ['bun.lock'],
    signs: ['bun.lockb'],
    records: [],
    install: 'bun install',
    compare: compareBun,
  },
  NPM,
];

const filesOf = ({ lockfiles, signs = [] }: Manager): string[] => [...lockfiles, ...signs];
export const MANAGER_FILES = [...MANAGERS.flatMap(filesOf), '.yarnrc.yml'];

/** Many projects have the lockfiles of several. Then it is the one that the user has installed with. */
export function chooseManager({ has, holds }: Pick<Package, 'has' | 'holds'>): Manager {
  const locked = MANAGERS.filter((manager) => filesOf(manager).some(has));
  const [first = NPM] = locked;
  // npm keeps a classic yarn.lock up to date beside its own, and comes with Node.
  const needsNoYarn = first.name === 'yarn' && locked.includes(NPM) && !has('.yarnrc.yml');
  return locked.find(({ records }) => records.some(holds)) ?? (needsNoYarn ? NPM : first);
}

/** By each package manager's own record of what it installed. Without that record, nothing is known. */
export async function findNodeDrift(home: Installation): Promise<string | undefined> {
  const { lockfiles, compare } = chooseManager(home);
  const name = lockfiles.find(home.has);
  const drift = name && (await compare(await home.committed(name), home));
  return drift && `${drift} in ${name}`;
}

function tableAt(value: unknown, key: string): Record<string, unknown> {
  const table = isRecord(value) ? value[key] : undefined;
  return isRecord(table) ? table : {};
}

async function parseLock(text: string): Promise<unknown> {
  const { parseAllDocuments } = await import('yaml');
  const document = parseAllDocuments(text, { uniqueKeys: false }).at(-1);
  return document?.errors.length === 0 ? document.toJS() : undefined;
}

function compareNpm(lock: string, home: Installation): string | undefined {
  const record = parseManifest(home.read('node_modules/.package-lock.json'));
  if (!record) return undefined;
  const recorded = tableAt(record, 'packages');
  for (const [path, wanted] of Object.entries(tableAt(parseManifest(lock), 'packages'))) {
    if (!path.includes('node_modules/') || !isRecord(wanted) || !wanted.version) continue;
    // Each package is asked itself: `--package-lock-only` rewrites npm's record, and installs nothing.
    const version = parseManifest(home.read(`${path}/package.json`))?.version;
    const mayBeAbsent = wanted.optional || wanted.devOptional || wanted.peer || wanted.extraneous;
    // A link is one that the user made on purpose.
    if (tableAt(recorded, path).link || isSameVersion(version, wanted.version) || (!version && mayBeAbsent)) continue;
    return differs(path.replace(/^.*node_modules\//, ''), version, wanted.version);
  }
  return undefined;
}

function isSameVersion(a: unknown, b: unknown): boolean {
  const plain = (version: unknown): string => String(version).replace(/^[v=]|\+.*/g, '');
  return plain(a) === plain(b);
}

async function comparePnpm(lock: string, home: Installation): Promise<string | undefined> {
  const record = home.read('node_modules/.pnpm/lock.yaml');
  if (!record || record === lock) return undefined;
  const [locked, installed] = await Promise.all([parseLock(lock), parseLock(record)]);
  if (!locked || !installed) return undefined;
  for (const [folder, wanted] of Object.entries(tableAt(locked, 'importers'))) {
    for (const field of ['dependencies', 'devDependencies']) {
      const [wants, has] = [tableAt(wanted, field), tableAt(tableAt(tableAt(installed, 'importers'), folder), field)];
      const name = Object.keys(wants).find((one) => tableAt(wants, one).version !== tableAt(has, one).version);
      if (name) return differs(name, tableAt(has, name).version, tableAt(wants, name).version);
    }
  }
  return unlocked(Object.keys(tableAt(installed, 'packages')), Object.keys(tableAt(locked, 'packages')));
}

function unlocked(installed: readonly string[], locked: readonly string[]): string | undefined {
  const known = new Set(locked);
  const stray = installed.find((name) => !known.has(name));
  return stray && `${stray} is installed, but is not`;
}

function compareYarn(lock: string, home: Installation): string | undefined {
  const record = parseManifest(home.read('node_modules/.yarn-integrity'));
  if (!record) return undefined;
  const installed = new Set(Object.values(tableAt(record, 'lockfileEntries')));
  const locked = Array.from(lock.matchAll(/^ {2}resolved "(.+)"/gm), ([, address = '']) => address);
  const missing = locked.find((address) => !installed.has(address));
  return missing && `${missing.replace(/^.*\/|#.*$/g, '')} is not installed, but is`;
}

async function compareBerry(lock: string, home: Installation): Promise<string | undefined> {
  const record = await parseLock(home.read('node_modules/.yarn-state.yml'));
  const locked = isRecord(record) ? await parseLock(lock) : undefined;
  if (!isRecord(record) || !isRecord(locked)) return undefined;
  // A package with peers is installed once for each set of them, under a name that the lockfile does not hold.
  const installed = Object.keys(record).map((locator) => locator.replace(/@virtual:\w+#/, '@'));
  const resolutions = Object.keys(locked).map((key) => String(tableAt(locked, key).resolution));
  const missing = (await directDependencies(home)).find((name) => !installedVersion(home, name));
  return unlocked(installed.slice(1), resolutions) ?? (missing && `${missing} is not installed, but is`);
}

async function compareBun(lock: string, home: Installation): Promise<string | undefined> {
  const locked = tableAt(await parseLock(lock), 'packages');
  for (const name of await directDependencies(home)) {
    const [wanted, version] = [/@(\d[^,]*)/.exec(String(locked[name]))?.[1], installedVersion(home, name)];
    if (wanted && wanted !== version) return differs(name, version, wanted);
  }
  return undefined;
}

async function directDependencies(home: Installation): Promise<string[]> {
  const manifest = parseManifest(await home.committed('package.json'));
  return Object.entries({ ...tableAt(manifest, 'dependencies'), ...tableAt(manifest, 'devDependencies') }).flatMap(
    ([name, range]) => (String(range).includes(':') ? [] : name),
  );
}

function installedVersion(home: Installation, name: string): unknown {
  return parseManifest(home.read(`node_modules/${name}/package.json`))?.version;
}
