import { readlinkSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { MODE } from '../../git/trees.ts';
import { RoundfixError } from '../../system/errors.ts';
import { ifExists, isInside, readIfExists } from '../../system/files.ts';
import type { Invocation } from '../../system/invocation.ts';
import type { Environment } from '../../system/process.ts';
import { findProgram } from '../../system/programs.ts';
import { someOf } from '../../system/text.ts';
import { isAtOrUnder } from '../../system/tree-paths.ts';
import { parseManifest, scriptsOf } from '../../toolchains/manifest.ts';
import { simpleCommands } from '../../toolchains/shell.ts';
import { separateBuilds } from '../../workspace/builds.ts';
import type { IsolatedCopy } from '../../workspace/isolated-copy.ts';
import { findOutsideInstalls } from '../../workspace/outside-installs.ts';
import { isEditableInstall, mayNameItsTree, namesFolder, readScript } from '../../workspace/relocation.ts';
import { fileFinder } from '../../workspace/tree-listing.ts';
import { eachFile } from '../../workspace/untracked-files.ts';
import { commandLine, type RepairCheck } from './check.ts';

const findSuspects = fileFinder(
  (name, { mode }) => mode === MODE.symlink || /\.(pth|egg-link)$|^__editable__/.test(name),
);
const SCRIPT_RUNNERS = /\b(npm|pnpm|yarn|bun)\b/;

/** Refuses a check that would reach the user's own files from the copy: it would judge code that nobody changed. */
export async function requireSelfContained(
  copy: IsolatedCopy,
  check: RepairCheck,
  invocation: Invocation,
): Promise<void> {
  const { root } = copy.repository;
  if (namesFolder(Buffer.from(check.command).toString('latin1'), root)) {
    throw new RoundfixError('preflight', `the check names ${root}, so it would resolve outside the isolated copy`, {
      hint: 'Give --cmd relative paths.',
    });
  }
  const found = [
    ...(await findOutsideInstalls(copy, commandLine(check), invocation)),
    ...committedEscapes(copy, check),
    ...shims(root, check, invocation.env).filter((file) => !isRelocated(copy, relative(root, file))),
    ...fixedBuilds(copy, check),
  ];
  const escapes = [...new Set(found)];
  if (escapes.length === 0) return;
  const names = escapes.map((path) => (isInside(root, path) ? relative(root, path) : path));
  throw new RoundfixError(
    'preflight',
    `the check would resolve outside the isolated copy, because this points back into ${root}: ${someOf(names, 6)}`,
    {
      hint: 'Make the link or shim relative, build in a folder of its own, or pass a check that stands up in a copy, such as --cmd "PYTHONPATH=src python3 -m pytest".',
    },
  );
}

/** Those among the ignored files are pointed at the copy. These cannot be, without changing the tree that is judged. */
function committedEscapes({ repository: { root }, tree }: IsolatedCopy, { command }: RepairCheck): string[] {
  // PYTHONPATH is searched before any editable install.
  const overridden = /\bPYTHONPATH=/.test(command);
  return findSuspects(tree).flatMap(([path, { mode }]) => {
    const file = join(root, path);
    if (mode !== MODE.symlink)
      return !overridden && isEditableInstall(path) && namesFolder(readScript(file) ?? '', root) ? file : [];
    const target = ifExists(() => readlinkSync(file)) ?? '';
    return isAbsolute(target) && isInside(root, target) ? file : [];
  });
}

function isRelocated({ ignored }: IsolatedCopy, path: string): boolean {
  return mayNameItsTree(path) && ignored.some((source) => isAtOrUnder(source.path, path));
}

/** A CMake build among the sources, or one that knows the project by another name, would go on building the original. */
function fixedBuilds({ repository: { root }, tree, ignored }: IsolatedCopy, { command }: RepairCheck): string[] {
  if (!/\b(c?make|ctest|ninja)\b/.test(command)) return [];
  const isUsed = (path: string): boolean => !path.includes('/') || command.includes(dirname(path));
  const found: string[] = [];
  for (const source of separateBuilds(ignored, { root, tree }).sources) {
    eachFile(source, (path) => basename(path) === 'CMakeCache.txt' && isUsed(path) && found.push(join(root, path)));
  }
  return found;
}

/** The scripts that the check starts, by path, through PATH or from `package.json`, which name the user's folder. */
function shims(root: string, { command, folder }: RepairCheck, env: Environment): string[] {
  const cwd = join(root, folder);
  const PATH = [join(cwd, 'node_modules/.bin'), join(root, 'node_modules/.bin'), env.PATH].join(':');
  const lines = SCRIPT_RUNNERS.test(command) ? [command, ...packageScripts(cwd, command)] : [command];
  const started = lines.flatMap(simpleCommands).flatMap(({ words: [program = '', first = ''] }) => {
    if (/^(ba|da|z)?sh$/.test(basename(program))) return resolve(cwd, first);
    return findProgram(program === 'npx' ? first : program, { PATH }, cwd) ?? [];
  });
  // pnpm writes the project's path into NODE_PATH, which the copy gets rewritten; what it starts is found relatively.
  return started.filter((file) => namesFolder((readScript(file) ?? '').replace(/^.*NODE_PATH=.*$/gm, ''), root));
}

function packageScripts(cwd: string, command: string): string[] {
  const scripts = scriptsOf(parseManifest(readIfExists(join(cwd, 'package.json'))));
  return simpleCommands(command).flatMap(({ words }) => words.flatMap((word) => scripts.get(word) ?? []));
}
