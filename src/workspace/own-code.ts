import { delimiter, dirname, join, relative, resolve } from 'node:path';
import type { GitPlace } from '../git/git.ts';
import type { ObjectStore } from '../git/objects.ts';
import { RoundfixError } from '../system/errors.ts';
import { isInside } from '../system/files.ts';
import { type Command, type Environment, runProcess, shell } from '../system/process.ts';
import { shellQuote } from '../system/text.ts';
import { commandSpans, valuesOf } from '../toolchains/command-spans.ts';
import { folderInTree } from '../toolchains/folder.ts';
import type { ImportAnswer, Importer, OwnModule } from '../toolchains/imports/importer.ts';
import { parseManifest } from '../toolchains/manifest.ts';
import { doesNothing, onlyInspects, spell, toolchainRunBy } from '../toolchains/shell.ts';
import type { Toolchain } from '../toolchains/toolchain.ts';
import { matchProgram, TOOLCHAINS } from '../toolchains/toolchains.ts';
import { fileFinder, folderAt, type TreeListing } from './tree-listing.ts';

/** A folder that holds a tree, and the way to run a command in it. */
export interface Asked extends GitPlace {
  confine?(command: Command): Command;
}

/** A shell line that has one of a check's interpreters say where it would import the project from. */
export interface Question {
  importer: Importer;
  modules: OwnModule[];
  script: string;
  /** It goes through a tool such as `poetry run`, which may have an environment for each folder. */
  isLaunched: boolean;
}

const TIMEOUT_MS = 60_000;
const SAMPLES = /(^|\/)(_*fixtures?_*|testdata|templates?|examples?|tests?|vendor|third.?party)(\/|$)/;
/** What an earlier command of the line does to the shell that starts the interpreter. */
const SETS_THE_SHELL = /^(cd|export|unset) |^(\.|source) \S*\/activate$/;
const IMPORTING = TOOLCHAINS.flatMap((toolchain) => {
  const findManifests = fileFinder((name) => toolchain.manifests?.test(name) ?? false);
  const findSources = fileFinder((name) => toolchain.sources?.test(name) ?? false);
  return toolchain.imports ? { toolchain, importer: toolchain.imports, findManifests, findSources } : [];
});

export async function questionsFor(
  line: string,
  objects: ObjectStore,
  tree: TreeListing,
  place: Asked,
): Promise<Question[]> {
  const questions: Question[] = [];
  for (const { toolchain, importer, findManifests, findSources } of IMPORTING) {
    if (findSources(tree).length === 0) continue;
    const homes = new Set(['.', ...findManifests(tree).map(([path]) => dirname(path))]);
    const modules: OwnModule[] = [];
    for (const home of [...homes].filter((one) => !SAMPLES.test(one))) {
      const found = await importer.modulesIn(await folderInTree(objects, tree.id, place.cwd, home));
      modules.push(...found.map((module) => ({ ...module, folder: join(home, module.folder) })));
    }
    questions.push(...questionsTo(toolchain, { importer, modules }, line, place));
  }
  return questions;
}

function questionsTo(
  toolchain: Toolchain,
  about: Pick<Question, 'importer' | 'modules'>,
  line: string,
  place: Asked,
): Question[] {
  const names = [...new Set(about.modules.map(({ name }) => name))];
  const questions: Question[] = [];
  const steps: string[] = [];
  let { cwd } = place;
  for (const span of commandSpans(line)) {
    const [launcher, words] = [valuesOf(span.launcher), valuesOf(span.words)];
    const command = { words: [...launcher, ...words], piped: false, subshells: [] };
    // From there on, what is imported is what the check itself has installed.
    if (matchProgram('installers', spell(words))) break;
    if (SETS_THE_SHELL.test(words.join(' '))) {
      steps.push(line.slice(span.pos, span.end));
      if (words[0] === 'cd') cwd = resolve(cwd, words[1] ?? '');
    } else if (
      !doesNothing(command) &&
      !onlyInspects(command) &&
      (toolchainRunBy(command) ?? toolchain) === toolchain
    ) {
      const asking = about.importer.question({ launcher, words }, names, { cwd, env: place.env });
      const variables = line.slice(span.pos, (span.launcher[0] ?? span.words[0])?.pos);
      const script = asking && [...steps, variables + asking.map(shellQuote).join(' ')].join(' && ');
      if (script) questions.push({ ...about, script, isLaunched: asking[1] === 'run' });
    }
  }
  return questions;
}

/** Undefined where there is no such interpreter, or it does not start. The check will say that better. */
export async function ask({ script }: Question, place: Asked, signal: AbortSignal): Promise<ImportAnswer | undefined> {
  const { cwd, env, confine = (command) => command } = place;
  const { stdout } = await runProcess({ ...confine(shell(script)), cwd, env, signal, timeoutMs: TIMEOUT_MS });
  const answer = parseManifest(stdout.toString().trimEnd().split('\n').at(-1));
  return answer?.found ? (answer as unknown as ImportAnswer) : undefined;
}

/** A folder of the tree, and the place outside the workspace from which its code would be imported. */
type Detour = [folder: string, location: string];

/** Sees to it that the checks of one project's workspaces import the code that is in them. */
export class OwnCode {
  /** For each search path variable, the folders of a workspace that go first in it. */
  private readonly first = new Map<string, string[]>();
  private readonly settled = new Map<string, Promise<void>>();
  private readonly lines = new Set<string>();

  constructor(
    private readonly objects: ObjectStore,
    private readonly checkout: string,
    private readonly invocation: { signal: AbortSignal; note(text: string): void },
  ) {}

  environment({ cwd, env }: GitPlace): Environment {
    const paths = [...this.first].map(([variable, folders]) => {
      return [variable, [...folders.map((folder) => join(cwd, folder)), env[variable] || []].flat().join(delimiter)];
    });
    return { ...env, ...Object.fromEntries(paths) };
  }

  /** Asks each interpreter once, in a workspace that holds `tree`. `place.env` is the one before `environment`. */
  async require(line: string, tree: TreeListing, place: Asked): Promise<void> {
    if (this.lines.has(line)) return;
    for (const question of await questionsFor(line, this.objects, tree, place)) {
      const key = question.script.replaceAll(place.cwd, '');
      if (!this.settled.has(key)) this.settled.set(key, this.settle(question, tree, place));
      await this.settled.get(key);
    }
    this.lines.add(line);
  }

  private async settle(question: Question, tree: TreeListing, place: Asked): Promise<void> {
    const { variable } = question.importer;
    const detours = await this.detours(question, tree, place);
    const folders = [...new Set(detours.map(([folder]) => folder))];
    if (folders.length === 0) return;
    this.first.set(variable, [...new Set([...(this.first.get(variable) ?? []), ...folders])]);
    const [still] = await this.detours(question, tree, place);
    if (still) {
      throw new RoundfixError(
        'preflight',
        `the check would import this project from ${still[1]}, and not test the proposal`,
        {
          hint: `Put ${still[0]} first in the ${variable} that the check sets, or set worktree.bootstrap to a command that installs the project in a workspace, such as \`python3 -m venv .venv && .venv/bin/pip install -e .\`, and run your check through that virtualenv.`,
        },
      );
    }
    this.invocation.note(
      `the check would import this project from ${detours[0]?.[1]}, so ${variable} now leads to each workspace's own ${folders.join(', ')}`,
    );
  }

  private async detours(question: Question, tree: TreeListing, place: Asked): Promise<Detour[]> {
    const { modules, importer } = question;
    const answer = await ask(question, { ...place, env: this.environment(place) }, this.invocation.signal);
    if (!answer) return [];
    const { searched, found } = answer;
    const own = (folder: string): string => resolve(place.cwd, folder);
    const byModule = modules.flatMap((module): Detour[] => {
      const location = found[module.name];
      const isOwn = modules.some(({ name, folder }) => name === module.name && own(folder) === location);
      const isTracked =
        location && isInside(place.cwd, location) && folderAt(tree, relative(place.cwd, location) || '.');
      return location && !isOwn && !isTracked && importer.isCopy(module, location) ? [[module.folder, location]] : [];
    });
    // These hold what has no name that could be asked for, such as a namespace package.
    const byFolder = searched.flatMap((location, at): Detour[] => {
      const folder = relative(this.checkout, location) || '.';
      const isShadowed = searched.slice(0, at).includes(own(folder));
      return isInside(this.checkout, location) && folderAt(tree, folder) && !isShadowed ? [[folder, location]] : [];
    });
    return [...byModule, ...byFolder];
  }
}
