import { posix } from 'node:path';
import { parseDocument } from 'yaml';
import { isRecord } from '../system/is-record.ts';
import type { Step } from './check-scripts.ts';
import type { Folder } from './folder.ts';
import { stepsOf } from './reach.ts';
import { doesNothing, onlyInspects, programOf, spell, unwrap } from './shell.ts';
import { inFolder, simpleCommands } from './shell-words.ts';
import { matchProgram } from './toolchains.ts';

interface Script {
  folder: string;
  text: string;
}

/** The commands behind the actions that projects use in place of a `run`. */
const ACTIONS = new Map([
  ['golangci/golangci-lint-action', 'golangci-lint run'],
  ['astral-sh/ruff-action', 'ruff check'],
  ['psf/black', 'black --check .'],
  ['jakebailey/pyright-action', 'pyright'],
]);
const REWRITES = / (--(fix|write|apply|autocorrect)[\w-]*|-w)( |$)|^(rubocop|standardrb|clang-format)\b.* -[aAi]( |$)/;
const FORMATTER =
  /^(prettier|black|isort|(go|gofump|rust|sh)f?m?t|goimports|pint|php-cs-fixer|clang-format|\S+( \+\S+)? (fmt|format))\b/;
const ONLY_REPORTS = / (--(check[\w-]*|diff|dry-run|list-different|test|verify-no-changes)|-[cdln])( |$)/;

/** The lint, type and format checks that the project's CI runs, less those that `known` runs already. */
export async function findCiChecks(top: Folder, known: string | undefined): Promise<string[]> {
  const keyOf = ({ folder, command }: Step): string => `${posix.normalize(folder)} ${spell(unwrap(command.words))}`;
  const seen = new Set((await stepsOf(top, known ?? '')).map(keyOf));
  const found: string[] = [];
  for (const line of (await scriptsOfCi(top)).flatMap(linesOf)) {
    const steps = (await stepsOf(top, line)).filter(({ followed, command }) => !followed && !doesNothing(command));
    const analysing = steps.filter(({ command }) => matchProgram('analysers', spell(unwrap(command.words))));
    if (analysing.every((step) => seen.has(keyOf(step))) || !steps.every(isHarmless)) continue;
    for (const step of analysing) seen.add(keyOf(step));
    found.push(line);
  }
  return found;
}

function isHarmless({ command }: Step): boolean {
  const line = spell(unwrap(command.words));
  if (REWRITES.test(line) || / (--version|--help)$/.test(line) || command.words.some((word) => /^1?>/.test(word)))
    return false;
  if (FORMATTER.test(line)) return ONLY_REPORTS.test(line);
  return onlyInspects(command) || /^(test|\[)$/.test(programOf(command));
}

/** Each line of a script that stands by itself, as a command for the top of the project. */
function linesOf({ folder: start, text }: Script): string[] {
  if (/^\s*(if|for|while|case) |<</m.test(text)) return [];
  let folder = start;
  return text
    .replace(/\s*\\\r?\n\s*/g, ' ')
    .split(/\r?\n/)
    .flatMap((written) => {
      const [line, at] = [written.trim(), posix.normalize(folder).replace(/^\.$|^\.\/|\/$/g, '')];
      for (const { words, subshells } of simpleCommands(line)) {
        if (words[0] === 'cd' && subshells.length === 0) folder = posix.join(folder, words[1] ?? '.');
      }
      // What CI fills in means nothing here.
      return /\$[^(]|^#|^$/.test(line) || at.includes('$') ? [] : inFolder(at, line);
    });
}

async function scriptsOfCi(top: Folder): Promise<Script[]> {
  const workflows = (await top.list('.github/workflows')).filter((name) => /\.ya?ml$/.test(name)).sort();
  const paths = [...workflows.map((name) => `.github/workflows/${name}`), '.gitlab-ci.yml', '.circleci/config.yml'];
  const scripts: Script[] = [];
  for (const path of paths) {
    const document = parseDocument(await top.read(path), { logLevel: 'silent' });
    const settings: unknown = document.errors.length === 0 && document.toJS({ maxAliasCount: -1 });
    if (!isRecord(settings)) continue;
    const judgesChanges = /push|pull_request|merge_group|workflow_call/.test(
      Object.keys(asMapping(settings.on)).join(),
    );
    if (judgesChanges || !path.startsWith('.github/')) scripts.push(...scriptsIn(settings, '.', new Set()));
  }
  return scripts;
}

function asMapping(value: unknown): Record<string, unknown> {
  return isRecord(value) ? value : Object.fromEntries([value].flat().map((name) => [name, true]));
}

/** GitHub and CircleCI call a script `run`, and GitLab `script`. */
function scriptsIn(value: unknown, outer: string, visited: Set<unknown>): Script[] {
  if (visited.has(value)) return [];
  visited.add(value);
  if (Array.isArray(value)) return value.flatMap((each) => scriptsIn(each, outer, visited));
  if (!isRecord(value) || value['continue-on-error'] === true || value.allow_failure === true) return [];
  const [run, inputs] = [asMapping(value.run), asMapping(value.with)];
  const defaults = asMapping(asMapping(value.defaults).run);
  const named = [value, run, inputs, defaults].map((each) => each['working-directory']).find(Boolean);
  const folder = typeof named === 'string' ? named : outer;
  const action = inputs.args === undefined ? ACTIONS.get(String(value.uses).replace(/@.*/, '')) : undefined;
  const lines = [value.run, run.command, value.script, action].flat(2).filter((each) => typeof each === 'string');
  if (lines.length > 0) return [{ folder, text: lines.join('\n') }];
  return Object.entries(value).flatMap(([key, inner]) => (key === 'with' ? [] : scriptsIn(inner, folder, visited)));
}
