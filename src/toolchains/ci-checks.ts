import { posix } from 'node:path';
import { parseDocument } from 'yaml';
import { isRecord } from '../system/is-record.ts';
import type { Step } from './check-scripts.ts';
import type { Folder } from './folder.ts';
import { stepsOf } from './reach.ts';
import { doesNothing, onlyInspects, runsTests, spell, unwrap } from './shell.ts';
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
  /^(prettier|black|isort|(go|rust|sh)fmt|gofumpt|goimports|pint|php-cs-fixer|clang-format|\S+( \+\S+)? (fmt|format))\b/;
const JOB_RUNNER = /^(make|just|rake|tox|nox)\b/;
const STATIC_JOB =
  /^(check[:_-])?(lint|type-?check|check-types|types?|typing|mypy|style|format|fmt)([:_-](?!fix|write)[\w:-]+)?$/;
const ONLY_REPORTS = / (--(check[\w-]*|diff|dry-run|list-different|test|verify-no-changes)|-[cdln])( |$)/;

/** The lint, type and format checks that the project's CI runs, less those that `known` runs already. */
export async function findCiChecks(top: Folder, known: string | undefined): Promise<string[]> {
  const keyOf = (step: Step): string => `${posix.normalize(step.folder)} ${lineOf(step)}`;
  const seen = new Set((await stepsOf(top, known ?? '')).map(keyOf));
  const found: string[] = [];
  for (const line of (await scriptsOfCi(top)).flatMap(linesOf)) {
    const all = await stepsOf(top, line);
    const steps = all.filter(({ followed, command }) => !followed && !doesNothing(command));
    const job = jobOf(all);
    const analysing = steps.filter((step) => job !== undefined || matchProgram('analysers', lineOf(step)));
    if (analysing.every((step) => seen.has(keyOf(step))) || !steps.every((step) => isHarmless(step, job))) continue;
    for (const step of analysing) seen.add(keyOf(step));
    found.push(line);
  }
  return found;
}

function lineOf({ command }: Step): string {
  return spell(unwrap(command.words));
}

/** The name of the script or target that a line runs, where that name says that it only checks. */
function jobOf(steps: readonly Step[]): string | undefined {
  const [step, ...more] = steps.filter(({ command }) => !doesNothing(command));
  const runsJob = step && ((step.followed && more.length > 0) || JOB_RUNNER.test(lineOf(step)));
  const name = runsJob ? step.command.words.at(-1) : undefined;
  return name !== undefined && STATIC_JOB.test(name) ? name : undefined;
}

/** Within such a `job`, a program need not be known, so long as nothing says that it rewrites or installs. */
function isHarmless(step: Step, job: string | undefined): boolean {
  const { command } = step;
  const line = lineOf(step);
  const writes = REWRITES.test(line) || command.words.some((word) => /^1?>/.test(word));
  if (writes || / (--version|--help)$/.test(line) || matchProgram('installers', line)) return false;
  if (FORMATTER.test(line) && !line.startsWith('biome ')) return ONLY_REPORTS.test(line);
  if (onlyInspects(command) || /^(test|\[) /.test(line)) return true;
  if (job === undefined || (runsTests(command) && !JOB_RUNNER.test(line))) return false;
  return !/^(format|fmt)$/.test(job) || ONLY_REPORTS.test(line);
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
