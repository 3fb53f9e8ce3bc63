import { posix } from 'node:path';
import { blockEnd } from '../../toolchains/code-text.ts';
import type { Kind } from '../../toolchains/file-kinds.ts';
import { MAKEFILE_NAMES, parseMakefile, variablesIn } from '../../toolchains/makefile.ts';
import { isStub, type Manifest, parseManifest, scriptsOf } from '../../toolchains/manifest.ts';

/** How to tell the part of a file that judges from the rest. */
export interface Mixture {
  kind: Kind;
  /** The judging part; empty where there is none. */
  judging(text: string): string;
  /** The text with all else as in `source` and the judging part as in `judging`. */
  cross(source: string, judging: string): string;
}

/** A stretch of a file. Those with a key judge, and are matched by it between two versions. */
interface Part {
  text: string;
  key?: string;
}

const RUNNER_KEYS = ['jest', 'mocha', 'vitest', 'ava', 'tap', 'c8', 'nyc'];
const RUNNER_SECTION =
  /^\[+(tool[.:])?(pytest|coverage|testenv|tox|test\]|profile\.test|project\.entry-points\.["']?pytest11)/;
const CARGO_SWITCH = /^(test|doctest|harness|autotests|default-members) ?=/;
const JVM_SWITCH =
  /skipTests|maven\.test\.|testFailureIgnore|ignoreFailures|<\/?(skip|excludes?)>|excludeTest|test\.(enabled|onlyIf)/;
const MAKE_SWITCH = /^(SHELL|\.SHELLFLAGS|MAKEFLAGS|\.IGNORE)$/;

/** `called` are the package scripts and make targets that judge. */
export function mixtureOf(path: string, called: ReadonlySet<string>): Mixture | undefined {
  const name = posix.basename(path);
  if (name === 'package.json' || name === 'composer.json') return manifestMixture(called);
  if (MAKEFILE_NAMES.includes(name)) return byParts('script', (text) => makefileParts(text, called));
  if (/^(pyproject\.toml|setup\.cfg|tox\.ini|Cargo\.toml)$/.test(name)) return byParts('config', sectionParts);
  if (/^(pom\.xml|build\.gradle(\.kts)?|gradle\.properties)$/.test(name)) return byParts('config', jvmParts);
  if (name.endsWith('.rs'))
    return byParts('test', (text) => inlineTests(text, /^#\[(cfg\((all\()?test\b|(\w+::)?test\b)/));
  if (/\.[cm]?[jt]sx?$/.test(name)) return byParts('test', (text) => inlineTests(text, /^if \(import\.meta\.vitest\)/));
  return name.endsWith('.py') ? byParts('test', doctestParts) : undefined;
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

function byParts(kind: Kind, split: (text: string) => Part[]): Mixture {
  return {
    kind,
    judging: (text) => join(split(text).filter((part) => part.key !== undefined)).trim(),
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

function linesOf(text: string): string[] {
  return text.split(/(?<=\n)/);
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

function sectionParts(text: string): Part[] {
  return text.split(/^(?=\[)/m).flatMap((section): Part[] => {
    if (RUNNER_SECTION.test(section)) return [{ text: section, key: section.split('\n', 1)[0]?.trim() }];
    return linesOf(section).map((line) => ({ text: line, key: CARGO_SWITCH.exec(line)?.[1] }));
  });
}

function jvmParts(text: string): Part[] {
  return linesOf(text).map((line) => ({ text: line, key: JVM_SWITCH.exec(line)?.[0] }));
}

/** The items that begin at a line which matches `opening`, attributes included. */
function inlineTests(text: string, opening: RegExp): Part[] {
  const lines = linesOf(text);
  const parts: Part[] = [];
  for (let at = 0; at < lines.length; ) {
    if (!opening.test(lines[at]?.trim() ?? '')) {
      parts.push({ text: lines[at++] ?? '' });
      continue;
    }
    let item = at;
    while (/^(#\[.*\]|\/\/.*)$/.test(lines[item]?.trim() ?? '')) item++;
    const end = blockEnd(lines, item);
    const key = lines[item]?.trim() ?? '';
    // A function that exists only under test, beside its twin for production, is no test.
    const judges = /\b(mod|use|if)\b/.test(key) || !lines[at]?.includes('cfg(');
    parts.push({ text: lines.slice(at, end).join(''), key: judges ? key.split('{')[0] : undefined });
    at = end;
  }
  return parts;
}

function doctestParts(text: string): Part[] {
  const parts: Part[] = [];
  for (const line of linesOf(text)) {
    const [last, content] = [parts.at(-1), line.trim()];
    if (content.startsWith('>>> ') && !/"""|'''/.test(content)) parts.push({ text: line, key: content });
    else if (last?.key !== undefined && content !== '' && !/"""|'''/.test(content)) last.text += line;
    else parts.push({ text: line });
  }
  return parts;
}
