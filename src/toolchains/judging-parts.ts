import { isRecord } from '../system/is-record.ts';
import { isStub, type Manifest, parseManifest, spellManifest } from './manifest.ts';

/** The part that a file plays in judging. */
export type Kind =
  | 'test'
  /** Code that tests use: helpers, mocks, set-up. */
  | 'support'
  /** Snapshots, fixtures and golden files. */
  | 'data'
  /** What the check runs, or something that can stand in for the runner. */
  | 'script'
  | 'config'
  /** A build file, which lists the source and also chooses what is tested. */
  | 'build';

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

/** The place of a part that judges. */
export interface KeyedSpan {
  startIndex: number;
  endIndex: number;
  key: string;
}

const DOCTEST = '>>>';

/** Gives doctests their keys, in order. Each is known by what it documents and by its place there. */
export function doctestKeys(): (documented?: string) => string {
  const seen = new Map<string, number>();
  return (name = '') => {
    seen.set(name, (seen.get(name) ?? 0) + 1);
    return `${DOCTEST} ${name} ${seen.get(name)}`;
  };
}

/** A JSON manifest, of which the scripts that are `called` judge, and the settings under `runnerKeys`. */
export function manifestMixture(runnerKeys: readonly string[], called: ReadonlySet<string>): Mixture {
  // As they are written, since Composer's lists of commands are no shell lines.
  const scripts = (manifest: Manifest | undefined): [string, unknown][] =>
    Object.entries(isRecord(manifest?.scripts) ? manifest.scripts : {});
  const judgingScripts = (manifest: Manifest | undefined): [string, unknown][] =>
    scripts(manifest).filter(([name, body]) => called.has(name) && !isStub(String(body)));
  const settings = (manifest: Manifest | undefined): Manifest =>
    Object.fromEntries(runnerKeys.map((key) => [key, manifest?.[key]]));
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
      const crossed = [...scripts(base).filter(([name]) => !called.has(name)), ...judgingScripts(other)];
      return spellManifest({ ...base, ...settings(other), scripts: Object.fromEntries(crossed) }, source);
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
      return join([...crossed, ...offered.filter(({ key }) => !key?.startsWith(DOCTEST))]);
    },
  };
}

function join(parts: readonly Part[]): string {
  return parts.map(({ text }) => (text === '' || text.endsWith('\n') ? text : `${text}\n`)).join('');
}

/** The tables of a TOML file, or the sections of an INI file, each under its heading. */
export function tablesOf(text: string): Part[] {
  return text.split(/^(?=\[)/m).map((table) => ({ text: table, key: table.split('\n', 1)[0]?.trim() }));
}
