import { readlinkSync } from 'node:fs';
import { basename, isAbsolute, join, relative, resolve } from 'node:path';
import { MODE } from '../../git/trees.ts';
import { RoundfixError } from '../../system/errors.ts';
import { ifExists, isInside, readIfExists } from '../../system/files.ts';
import type { Environment } from '../../system/process.ts';
import { findProgram } from '../../system/programs.ts';
import { someOf } from '../../system/text.ts';
import { parseManifest, scriptsOf } from '../../toolchains/manifest.ts';
import { simpleCommands } from '../../toolchains/shell.ts';
import type { IsolatedCopy } from '../../workspace/isolated-copy.ts';
import { findOutsideInstalls } from '../../workspace/outside-installs.ts';
import { isEditableInstall, namesFolder, readScript } from '../../workspace/relocation.ts';
import { fileFinder } from '../../workspace/tree-listing.ts';
import { eachFile } from '../../workspace/untracked-files.ts';
import type { RepairCheck } from './check.ts';

const findSuspects = fileFinder(
  (name, { mode }) => mode === MODE.symlink || /\.(pth|egg-link)$|^__editable__/.test(name),
);
const SCRIPT_RUNNERS = /\b(npm|pnpm|yarn|bun)\b/;

/** Refuses a check that would reach the user's own files from the copy: it would judge code that nobody changed. */
export function requireSelfContained(copy: IsolatedCopy, check: RepairCheck, env: Environment): void {
  const { root } = copy.repository;
  if (namesFolder(Buffer.from(check.command).toString('latin1'), root)) {
    throw new RoundfixError('preflight', `the check names ${root}, so it would resolve outside the isolated copy`, {
      hint: 'Give --cmd relative paths.',
    });
  }
  const escapes = [...new Set([...linksAndInstalls(copy, check, env), ...shims(root, check, env)])];
  if (escapes.length === 0) return;
  const names = escapes.map((path) => (isInside(root, path) ? relative(root, path) : path));
  throw new RoundfixError(
    'preflight',
    `the check would resolve outside the isolated copy, because this points back into ${root}: ${someOf(names, 6)}`,
    {
      hint: 'Make the link or shim relative, or pass a check that stands up in a copy, such as --cmd "PYTHONPATH=src python3 -m pytest".',
    },
  );
}

function linksAndInstalls(copy: IsolatedCopy, { command }: RepairCheck, env: Environment): string[] {
  const { root } = copy.repository;
  // PYTHONPATH is searched before any editable install.
  const overridden = /\bPYTHONPATH=/.test(command);
  const found = !overridden && /py|tox|nox|make/.test(command) ? findOutsideInstalls(root, env) : [];
  function examine(path: string, isLink: boolean, within: string): void {
    const file = join(root, path);
    const target = isLink ? (ifExists(() => readlinkSync(file)) ?? '') : '';
    // A link that stays within one ignored folder moves with it.
    if (isAbsolute(target) && isInside(root, target) && !isInside(join(root, within), target)) found.push(file);
    if (!isLink && !overridden && namesFolder(readScript(file) ?? '', root)) found.push(file);
  }
  for (const [path, { mode }] of findSuspects(copy.tree)) {
    if (mode === MODE.symlink || isEditableInstall(path)) examine(path, mode === MODE.symlink, path);
  }
  for (const stock of copy.ignored) {
    eachFile(stock, (path, { kind }) => {
      if (kind === 'link' || isEditableInstall(path)) examine(path, kind === 'link', stock.path);
    });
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
  return command.split(/\s+/).flatMap((word) => scripts.get(word) ?? []);
}
