import { existsSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { RoundfixError } from '../system/errors.ts';
import { isInside } from '../system/files.ts';
import { isExecutable } from '../system/programs.ts';
import { readCommit } from './commits.ts';
import { type GitPlace, git } from './git.ts';
import type { Repository } from './repository.ts';

const COMMIT_HOOKS = ['pre-commit', 'prepare-commit-msg', 'commit-msg', 'post-commit'];
const COULD_NOT_RUN = /^(fatal|error): cannot (run|exec) |: (command )?not found$|\(code 12[67]\)$/m;

/** The folder of the repository's commit hooks, if it has any. */
export async function findCommitHooks(repository: Repository): Promise<string | undefined> {
  const { root, mainRoot } = repository;
  const { text: configured } = await git(repository, ['rev-parse', '--path-format=absolute', '--git-path', 'hooks']);
  // Husky's folder is ignored, so a linked worktree lacks it, and git would skip the hooks in silence.
  const inMainCheckout = isInside(root, configured) ? join(mainRoot, relative(root, configured)) : configured;
  const folder = [configured, inMainCheckout].find((path) => existsSync(path));
  if (folder) return COMMIT_HOOKS.some((name) => isExecutable(join(folder, name))) ? folder : undefined;
  if (basename(configured) === '_' && COMMIT_HOOKS.some((name) => existsSync(join(dirname(configured), name)))) {
    throw new RoundfixError(
      'preflight',
      'core.hooksPath names a folder that is missing, so the commit hooks cannot run',
      {
        file: relative(root, configured),
        hint: 'Run `npx husky` to install the hooks.',
      },
    );
  }
  return undefined;
}

interface HookTrial {
  /** A private repository whose files are `tree`, on a named branch. */
  workspace: GitPlace;
  hooks: string;
  tree: string;
  message: string;
  timeoutMs: number;
  signal: AbortSignal;
}

/** The tree and message are as the hooks left them. */
export type HookAnswer =
  { kind: 'passed'; tree: string; message: string } | { kind: 'refused'; code: number; output: string };

/** Commits in a workspace, so that the hooks run just as they would for the user. */
export async function commitWithHooks(repository: Repository, trial: HookTrial): Promise<HookAnswer> {
  const { workspace, hooks, tree, message, timeoutMs, signal } = trial;
  await git(workspace, ['read-tree', tree]);
  await git(workspace, ['update-index', '-q', '--refresh'], { expect: 'any' });
  const args = ['commit', '--quiet', '--allow-empty', '--no-gpg-sign', '--cleanup=whitespace', '--file=-'];
  const config = { 'core.hooksPath': hooks, 'maintenance.auto': 'false' };
  const made = await git(workspace, args, {
    input: message,
    config,
    expect: 'any',
    supervision: 'family',
    timeoutMs,
    signal,
  });
  if (made.code !== 0) {
    const output = [made.text, made.stderr].filter(Boolean).join('\n');
    assertHookRan(hooks, output);
    return { kind: 'refused', code: made.code, output };
  }

  const { text: head } = await git(workspace, ['rev-parse', 'HEAD']);
  const pack = await git(workspace, ['pack-objects', '--quiet', '--revs', '--local', '--stdout'], {
    input: 'HEAD\n^HEAD^\n',
  });
  await git(repository, ['unpack-objects', '-q'], { input: pack.bytes });
  const commit = await readCommit(repository.objects, head);
  return { kind: 'passed', tree: commit.tree, message: commit.message };
}

/** What the message's own hooks print in refusing it, or undefined if they take it. No other hook runs. */
export async function refusalOfMessage(trial: Omit<HookTrial, 'tree'>): Promise<string | undefined> {
  const { workspace, hooks, message, timeoutMs, signal } = trial;
  const { text: file } = await git(workspace, ['rev-parse', '--git-path', 'COMMIT_EDITMSG']);
  writeFileSync(resolve(workspace.cwd, file), message);
  for (const [name = '', ...rest] of [['prepare-commit-msg', 'message'], ['commit-msg']]) {
    const ran = await git(workspace, ['hook', 'run', '--ignore-missing', name, '--', file, ...rest], {
      config: { 'core.hooksPath': hooks },
      expect: 'any',
      supervision: 'family',
      timeoutMs,
      signal,
    });
    if (ran.code === 0) continue;
    const output = [ran.text, ran.stderr].filter(Boolean).join('\n');
    assertHookRan(hooks, output);
    return output;
  }
  return undefined;
}

function assertHookRan(hooks: string, output: string): void {
  if (!COULD_NOT_RUN.test(output)) return;
  throw new RoundfixError('infrastructure', `a commit hook could not run: ${output.slice(-2000)}`, {
    file: hooks,
    hint: 'Install what the hook needs, or set `worktree.bootstrap`, then run the same command again.',
  });
}
