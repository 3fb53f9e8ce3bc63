import { isRecord } from '../../system/is-record.ts';
import { parseManifest, parseToml, valueAt } from '../manifest.ts';
import type { Installation, Package } from '../toolchain.ts';
import { differs } from './drift.ts';

export const REQUIREMENTS = [
  'requirements.txt',
  'requirements-dev.txt',
  'requirements-test.txt',
  'dev-requirements.txt',
];

interface Pin {
  name: string;
  version: string;
  /** It is wanted on every platform, and with no extra. */
  required: boolean;
}

export function virtualenvOf({ installed }: Package): string | undefined {
  return installed.find((name) => /env/i.test(name) && !name.endsWith('.egg-info'));
}

export const normalName = (name: unknown): string =>
  String(name)
    .toLowerCase()
    .replace(/[-_.]+/g, '_');

/** The name and version of the distribution that a folder in `site-packages` describes. */
export function distributionIn(entry: string): [name: string, version: string][] {
  const [, name, version] = /^([^-]+)-([^-]+?)(-py.*)?\.(dist-info|egg-info|egg)$/.exec(entry) ?? [];
  return name && version ? [[normalName(name), version]] : [];
}

/** Compares the project's virtualenv with the file that its installer reads. */
export async function findPythonDrift(home: Installation): Promise<string | undefined> {
  const virtualenv = virtualenvOf(home);
  if (!virtualenv) return undefined;
  const sites = home.list(`${virtualenv}/lib`).flatMap((name) => (/^py/.test(name) ? `${name}/site-packages` : []));
  const installed = new Map(sites.flatMap((site) => home.list(`${virtualenv}/lib/${site}`)).flatMap(distributionIn));
  const lockfile = ['uv.lock', 'poetry.lock', 'Pipfile.lock'].find(home.has);
  for (const file of lockfile ? [lockfile] : REQUIREMENTS.filter(home.has)) {
    const pins = await pinsIn(file, await home.committed(file));
    for (const { name, version, required } of pins) {
      const found = installed.get(name);
      // A lockfile may hold several versions, each for its own platform.
      const fits = found ? pins.some((pin) => pin.name === name && isSameVersion(pin.version, found)) : !required;
      if (!fits) return `${differs(name, found, version)} in ${file}`;
    }
  }
  return undefined;
}

function isSameVersion(a: string, b: string): boolean {
  const plain = (version: string): string => version.replace(/\+.*/, '').replace(/(\.0)+$/, '');
  return plain(a) === plain(b);
}

async function pinsIn(file: string, text: string): Promise<Pin[]> {
  if (file.endsWith('.txt')) {
    return Array.from(text.matchAll(/^([\w.-]+)(?:\[.*\])? *== *([\w.+!]+)(?![\w.+!*])(.*)/gm), (match) => {
      return { name: normalName(match[1]), version: match[2] ?? '', required: !match[3]?.includes(';') };
    });
  }
  if (file === 'Pipfile.lock') {
    const lock = parseManifest(text);
    return [lock?.default, lock?.develop].flatMap((group) =>
      Object.entries(isRecord(group) ? group : {}).flatMap(([name, entry]) => {
        const version = valueAt(entry, 'version');
        const required = !valueAt(entry, 'markers');
        return typeof version === 'string' ? { name: normalName(name), version: version.slice(2), required } : [];
      }),
    );
  }
  const packages = tablesAt(await parseToml(text), 'package');
  const project = packages.find(({ source }) => (valueAt(source, 'editable') ?? valueAt(source, 'virtual')) === '.');
  const direct = [...tablesAt(project, 'dependencies'), ...tablesAt(project, 'dev-dependencies.dev')];
  const required = new Set(direct.flatMap(({ name, marker }) => (marker ? [] : [name])));
  return packages
    .filter(({ source, version }) => version && !valueAt(source, 'editable'))
    .map(({ name, version }) => ({ name: normalName(name), version: String(version), required: required.has(name) }));
}

function tablesAt(document: unknown, key: string): Record<string, unknown>[] {
  const value = valueAt(document, key);
  return Array.isArray(value) ? value.filter(isRecord) : [];
}
