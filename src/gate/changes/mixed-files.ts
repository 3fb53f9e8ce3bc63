import { posix } from 'node:path';
import type { Kind } from '../../toolchains/file-kinds.ts';
import { MAKEFILE_NAMES, parseMakefile, variablesIn } from '../../toolchains/makefile.ts';
import { isStub, type Manifest, parseManifest, scriptsOf } from '../../toolchains/manifest.ts';

/** How to tell the part of a file that judges from the rest. */
export interface Mixture {
  kind: Kind;
  /** The judging part, each line at its number where the format allows; blank where there is none. */
  judging(text: string): string;
  /** The text with all else as in `source` and the judging part as in `judging`. */
  cross(source: string, judging: string): string;
}

/** A stretch of a file. Those with a key judge, and are matched by it between two versions. */
export interface Part {
  text: string;
  key?: string;
}

const RUNNER_KEYS = ['jest', 'mocha', 'vitest', 'ava', 'tap', 'c8', 'nyc', 'workspaces', 'autoload-dev'];
const PYTHON_RUNNER_TABLE = /^\[+(tool[.:])?(pytest|tox|test\]|project\.entry-points\.["']?pytest11)/;
/** All else in a `Cargo.toml` chooses what is built and tested. */
const CARGO_PRODUCT_TABLE = /^\[+([^\]]*dependencies|(workspace\.)?(package|lints)|patch|badges)\b/;
const MAKE_SWITCH = /^(SHELL|\.SHELLFLAGS|MAKEFLAGS|\.IGNORE)$/;

/** `called` are the package scripts and make targets that judge. */
export function mixtureOf(path: string, called: ReadonlySet<string>): Mixture | undefined {
  const name = posix.basename(path);
  if (name === 'package.json' || name === 'composer.json') return manifestMixture(called);
  if (MAKEFILE_NAMES.includes(name)) return byParts('script', (text) => makefileParts(text, called));
  if (name === 'pyproject.toml' || name === 'setup.cfg') return byParts('config', pythonParts);
  return name === 'Cargo.toml' ? byParts('build', cargoParts) : undefined;
}

function manifestMixture(called: ReadonlySet<string>): Mixture {
  const judgingScripts = (manifest: Manifest | undefined): [string, string][] =>
    [...scriptsOf(manifest)].filter(([name, body]) => called.has(name) && !isStub(body));
  const settings = (manifest: Manifest | undefined): Manifest =>
    Object.fromEntries(RUNNER_KEYS.map((key) => [key, manifest?.[key]]));
  return {
    kind: 'script',
    judging(text) {
      const manifest = parseManifest(text);
      const entries = [...judgingScripts(manifest), ...Object.entries(settings(manifest))];
      const lines = entries.flatMap(([key, value]) =>
        value === undefined ? [] : `${key}: ${JSON.stringify(value, null, 1)}`,
      );
      return lines.sort().join('\n');
    },
    cross(source, judging) {
      const [base, other] = [parseManifest(source), parseManifest(judging)];
      if (!base) return source;
      const kept = [...scriptsOf(base)].filter(([name]) => !called.has(name));
      const scripts = Object.fromEntries([...kept, ...judgingScripts(other)]);
      return `${JSON.stringify({ ...base, ...settings(other), scripts }, null, /^[ \t]+/m.exec(source)?.[0] ?? 2)}\n`;
    },
  };
}

export function byParts(kind: Kind, split: (text: string) => Part[]): Mixture {
  return {
    kind,
    judging: (text) =>
      join(
        split(text).map((part) => (part.key === undefined ? { text: part.text.replace(/.+/g, '') } : part)),
      ).trimEnd(),
    cross(source, judging) {
      const offered = split(judging).filter((part) => part.key !== undefined);
      const crossed = split(source).flatMap((part) => {
        if (part.key === undefined) return part;
        const at = offered.findIndex(({ key }) => key === part.key);
        return at < 0 ? [] : offered.splice(at, 1);
      });
      // A doctest means nothing outside its docstring; any other part that is new can go at the end.
      return join([...crossed, ...offered.filter(({ key }) => !key?.startsWith('>>>'))]);
    },
  };
}

function join(parts: readonly Part[]): string {
  return parts.map(({ text }) => (text === '' || text.endsWith('\n') ? text : `${text}\n`)).join('');
}

function makefileParts(text: string, called: ReadonlySet<string>): Part[] {
  const parts = parseMakefile(text);
  const rules = parts.filter(({ targets }) => targets.some((target) => called.has(target)));
  // A variable that the build uses too, such as a list of sources, is the build's.
  const building = new Set(
    parts.flatMap((part) => (part.targets.length > 0 && !rules.includes(part) ? variablesIn(part.text) : [])),
  );
  const used = new Set(rules.flatMap((rule) => variablesIn(rule.body)).filter((name) => !building.has(name)));
  return parts.map((part) => {
    const name = part.variable ?? part.targets.join(' ');
    const judges =
      rules.includes(part) || used.has(part.variable ?? '') || (rules.length > 0 && MAKE_SWITCH.test(name));
    return { text: part.text, key: judges ? name : undefined };
  });
}

function tablesOf(text: string): Part[] {
  return text.split(/^(?=\[)/m).map((table) => ({ text: table, key: table.split('\n', 1)[0]?.trim() }));
}

function pythonParts(text: string): Part[] {
  return tablesOf(text).map((table) => (PYTHON_RUNNER_TABLE.test(table.text) ? table : { text: table.text }));
}

function cargoParts(text: string): Part[] {
  return tablesOf(text).flatMap((table) => {
    if (table.text.startsWith('[') && !CARGO_PRODUCT_TABLE.test(table.text)) return table;
    return table.text.split(/(?<=\n)/).map((line) => ({ text: line, key: /^autotests\b/.exec(line)?.[0] }));
  });
}

/** Whether two versions of a judging part are the same, wherever in their file they stand. */
export function isSamePart(one = '', other = ''): boolean {
  const packed = (text: string): string => text.replace(/^\s*\n/gm, '').trim();
  return packed(one) === packed(other);
}
