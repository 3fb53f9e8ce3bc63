import { posix } from 'node:path';
import type { ObjectStore } from '../git/objects.ts';
import { MODE, textOf } from '../git/trees.ts';
import { isCode } from './file-kinds.ts';
import { expandRecipe, MAKEFILE_NAMES, makeArguments, readMakefiles } from './makefile.ts';
import { isStub, parseManifest, scriptsOf } from './manifest.ts';
import { programOf, runsTests, type SimpleCommand, simpleCommands, unwrap } from './shell.ts';
import { leadingWords, matchProgram, TOOLCHAINS } from './toolchains.ts';

/** Something that a command line runs by name: a package script, a make target, or a file of the repository. */
export interface Callee {
  type: 'script' | 'target' | 'file';
  /** The manifest, the Makefile, or the file itself. */
  path: string;
  name: string;
  /** Missing where it does not exist. */
  body?: string;
  /** It is there to check the product, and is not a part of it or of its build. */
  judges: boolean;
  /** It is a file that the line, a package script or a recipe runs, rather than another file. */
  direct?: boolean;
  /** For a target, the folder that make runs in. */
  folder?: string;
}

/** All that a command line runs, followed through package scripts, Makefiles and shell scripts. */
export interface CheckScripts {
  callees: Callee[];
  /** The commands that the line, its package scripts and its recipes come down to. */
  commands: SimpleCommand[];
}

/** One command, at any depth. */
export interface Step {
  command: SimpleCommand;
  folder: string;
  /** It runs a package script, a target or a shell script, whose commands are steps too. */
  followed: boolean;
  /** The manifest whose script it is part of. */
  manifest?: string;
  /** The text of the file that it runs, where the project has that. */
  source?: string;
}

type ReadText = (path: string) => Promise<string | undefined>;

interface Caller {
  folder: string;
  /** A package script or a target that judges. What it calls does too, unless its name says otherwise. */
  judges: boolean;
  /** A shell script, which may well run the product in order to test it. */
  isFile: boolean;
  manifest?: string;
}

const CHECK_NAME =
  /(^|[^a-z])(pre|post|run|type)?(tests?|checks?|verify|specs?|lint|ci|e2e|smoke|coverage|qa)([^a-z]|$)/i;
const PRODUCT_NAME =
  /(^|[^a-z])(build|compile|bundle|gen|generate|codegen|prepare|install|clean|migrate|start|index|main|cli|app|server|all)([^a-z]|$)/i;
export const PRODUCT_FOLDER = /(^|\/)(src|lib|app|cmd|pkg|internal|dist)\//;
const FOLDER_FLAGS = /^(--prefix|--cwd|--dir|-C|-w|--workspace)$/;
const MOST_CALLEES = 200;

export async function checkScriptsAt(objects: ObjectStore, tree: string, line: string): Promise<CheckScripts> {
  return checkScriptsIn(line, readerOf(objects, tree));
}

/** Reads the files of a tree by paths that may lead out of it. */
export function readerOf(objects: ObjectStore, tree: string): ReadText {
  return async (path) => {
    // Git reads a path that starts with a dot or a slash in ways of its own.
    const found = /^\.{0,2}(\/|$)/.test(path) ? undefined : await objects.find(`${tree}:${path}`);
    return found?.type === 'blob' ? textOf(objects, { mode: MODE.file, id: found.id }) : undefined;
  };
}

export async function checkScriptsIn(line: string, read: ReadText): Promise<CheckScripts & { steps: Step[] }> {
  const walk = new Walk(read);
  await walk.script(line, { folder: '.', judges: false, isFile: false });
  return walk;
}

export function isShellScript(path: string, text: string): boolean {
  return /\.(ba|z)?sh$/.test(path) || /^#!.*\b(ba|da|z)?sh\b/.test(text.slice(0, 80));
}

class Walk implements CheckScripts {
  readonly steps: Step[] = [];
  readonly callees: Callee[] = [];
  readonly commands: SimpleCommand[] = [];

  constructor(private readonly read: ReadText) {}

  async script(text: string, caller: Caller): Promise<void> {
    const folders = new Map<number | undefined, string>();
    for (const command of simpleCommands(text)) {
      const [first = '', ...args] = unwrap(command.words);
      const program = programOf(command);
      const folder =
        [undefined, ...command.subshells].flatMap((each) => folders.get(each) ?? []).at(-1) ?? caller.folder;
      const here = { ...caller, folder };
      const step: Step = { command, folder, followed: true, manifest: caller.manifest };
      this.steps.push(step);
      if (program === 'cd') folders.set(command.subshells.at(-1), posix.join(folder, args[0] ?? '.'));
      else if (program === 'make') await this.make(args, here);
      else if (/^(ba)?sh$/.test(program) && /^-\w*c$/.test(args[0] ?? '')) await this.script(args[1] ?? '', here);
      else if (!(await this.packageScripts(program, args, here))) {
        if (!caller.isFile) this.commands.push(command);
        const operands = matchProgram('interpreters', program) ? executedBy(args) : first.includes('/') ? [first] : [];
        step.followed = false;
        for (const operand of operands) Object.assign(step, await this.file(posix.join(folder, operand), here));
      }
    }
  }

  /** Whether the command ran a script that exists. */
  private async packageScripts(program: string, args: string[], caller: Caller): Promise<boolean> {
    const line = [program, ...args].join(' ');
    const runner = TOOLCHAINS.map(({ programs }) => programs?.scripts).find((each) =>
      leadingWords(each?.runners, line),
    );
    if (!runner) return false;
    const { manifest, asShell = (script: string) => script, folderFlags = FOLDER_FLAGS } = runner;
    const { folder, operands } = splitArguments(args, caller.folder, folderFlags);
    const path = posix.join(folder, manifest);
    const scripts = scriptsOf(parseManifest(await this.read(path)));
    const named = operands.filter((word) => !/^(run|run-script|workspaces|foreach)$/.test(word));
    const wanted = named.map((name) => (name === 't' ? 'test' : name)).slice(0, /run-/.test(program) ? undefined : 1);
    const names = wanted.flatMap((name) =>
      name.endsWith('*') ? [...scripts.keys()].filter((key) => key.startsWith(name.replace(/\*+$/, ''))) : name,
    );
    for (const name of names.flatMap((each) => [`pre${each}`, each, `post${each}`])) {
      const written = scripts.get(name);
      const body = written === undefined || isStub(written) ? undefined : asShell(written);
      await this.follow({ type: 'script', path, name, body }, { ...caller, folder, manifest });
    }
    return names.some((name) => scripts.has(name));
  }

  private async make(args: string[], caller: Caller): Promise<void> {
    const { folder, files, goals } = makeArguments(args, caller.folder);
    const texts = await Promise.all(MAKEFILE_NAMES.map((name) => this.read(posix.join(folder, name))));
    const usual = MAKEFILE_NAMES[texts.findIndex((text) => text !== undefined)] ?? 'Makefile';
    const names = files.length > 0 ? files : [usual];
    const parts = await readMakefiles(folder, names, this.read);
    const visit = async (name: string, from: Caller): Promise<void> => {
      const all = parts.filter((part) => part.targets.includes(name));
      // The first file has a say in every target, through its variables and what it includes.
      for (const path of new Set([posix.join(folder, names[0] ?? usual), ...all.map((rule) => rule.path)])) {
        const rules = all.filter((rule) => rule.path === path);
        const body = rules.length === 0 ? undefined : expandRecipe(rules.map((rule) => rule.body).join('\n'), parts);
        const callee = await this.follow({ type: 'target', path, name, body, folder }, from);
        if (!callee) continue;
        const needs = rules.flatMap((rule) => rule.prerequisites);
        for (const need of needs) await visit(need, { ...from, judges: callee.judges });
      }
    };
    const byDefault = parts.flatMap((part) => part.targets).filter((name) => !name.startsWith('.'));
    for (const goal of goals.length > 0 ? goals : byDefault.slice(0, 1)) await visit(goal, { ...caller, folder });
  }

  private async file(path: string, caller: Caller): Promise<Pick<Step, 'followed' | 'source'>> {
    const body = await this.read(path);
    await this.follow({ type: 'file', path, name: posix.basename(path), body, direct: !caller.isFile }, caller);
    return { followed: body !== undefined && isShellScript(path, body), source: body };
  }

  private async follow(called: Omit<Callee, 'judges'>, caller: Caller): Promise<Callee | undefined> {
    const { type, path, name, body } = called;
    const byName = CHECK_NAME.test(name) || (!PRODUCT_NAME.test(name) && (caller.judges || startsRunner(called)));
    const callee = { ...called, judges: byName && !(type === 'file' && PRODUCT_FOLDER.test(path)) };
    const seen = this.callees.some(
      (other) => other.path === path && other.name === name && (other.judges || !callee.judges),
    );
    if (seen || this.callees.length >= MOST_CALLEES) return undefined;
    this.callees.push(callee);
    const isFile = type === 'file';
    if (body !== undefined && (!isFile || isShellScript(path, body))) {
      await this.script(body, {
        ...caller,
        judges: callee.judges && !isFile,
        isFile: isFile || caller.isFile,
      });
    }
    return callee;
  }
}

function startsRunner({ type, path, body = '' }: Omit<Callee, 'judges'>): boolean {
  return (type !== 'file' || isShellScript(path, body)) && simpleCommands(body).some(runsTests);
}

/** The file that an interpreter runs, and those that it preloads. The flags after that file are its own. */
function executedBy(args: readonly string[]): string[] {
  const words = args.map((word) => word.replace(/^--(require|import)=/, ''));
  const isFile = (word: string): boolean => /^[\w./][\w./-]*$/.test(word);
  // As in `bash -o pipefail` and `ruby -I lib`.
  const isValue = (word: string, at: number): boolean => /^-([WXI]|[a-z]*o)$/.test(args[at - 1] ?? '') && !isCode(word);
  const named = words.findIndex((word, at) => isFile(word) && !isValue(word, at));
  const script = named < 0 ? words.findIndex(isFile) : named;
  const flags = args.slice(0, script + 1);
  if (flags.some((word) => /^(-e|-c|-p|-n|--eval|--check)$/.test(word)) && args[0] !== '-e') return [];
  const preloads = flags.some((word) => /^(-r|--require|--import)\b/.test(word));
  return words.slice(script, preloads ? undefined : script + 1).filter(isFile);
}

function splitArguments(
  args: readonly string[],
  from: string,
  folderFlag: RegExp,
): { folder: string; operands: string[] } {
  const words = args.flatMap((word) => (word.startsWith('--') ? word.split('=') : word));
  const operands: string[] = [];
  let folder = from;
  for (let word = words.shift(); word !== undefined && word !== '--'; word = words.shift()) {
    if (folderFlag.test(word)) folder = posix.join(folder, words.shift() ?? '.');
    else if (/^(--filter|-F)$/.test(word)) words.shift();
    else if (!/^(-|\d+$)/.test(word)) operands.push(word);
  }
  return { folder, operands };
}
