import { existsSync } from 'node:fs';
import { delimiter } from 'node:path';
import type { Config } from '../config/schema.ts';
import type { GitPlace } from '../git/git.ts';
import { RoundfixError, toRoundfixError } from '../system/errors.ts';
import { type Command, type Environment, runProcess, shell } from '../system/process.ts';
import { oneLine, shellQuote } from '../system/text.ts';
import type { Use } from './workspace.ts';

interface Confinement {
  config: Config;
  workspace: GitPlace;
  /** Folders outside the workspace that it depends on, such as the objects that its `.git` borrows. */
  readable: readonly string[];
  use: Use;
}

interface Walls extends GitPlace {
  readable: readonly string[];
  writable: readonly string[];
  offline: boolean;
}

/** These describe the host, and would be wrong in an image. */
const HOST_VARIABLES = /^(PATH|HOME|PWD|OLDPWD|SHELL|TMPDIR|HOSTNAME|_|(DOCKER|XDG|LD|DYLD|SSH)_\w+)$/;
const TURN_VARIABLES = ['RUN_ID', 'ROLE', 'WORK_ITEM', 'ATTEMPT', 'FILES'].map((name) => `ROUNDFIX_${name}`);
// A container lasts as long as its first process. This one ends on SIGTERM even if the command ignores it.
const KEEPER = 'trap "exit 143" TERM; exec 3<&0; "$@" <&3 & wait $!';
const PROBE_TIMEOUT_MS = 10 * 60_000;

/** The command line that runs `command` in the configured sandbox. */
export function confine(command: Command, { config, workspace, readable, use }: Confinement): Command {
  if (config.sandbox === 'none') return command;
  const walls: Walls = {
    cwd: workspace.cwd,
    env: workspace.env,
    readable,
    writable: [...config.sandbox_writable, ...(use.writable ?? []), workspace.cwd],
    offline: use.role === 'check' && !config.verification.network,
  };
  return config.sandbox === 'docker'
    ? inDocker(command, walls, config.sandbox_image ?? '')
    : inBubblewrap(command, walls);
}

function inBubblewrap({ program, args }: Command, { cwd, env, readable, writable, offline }: Walls): Command {
  // /tmp is private, so whatever of the real one the command or its environment names is put back, read-only.
  const named = [program, ...args, ...readable, ...Object.values(env)].join(delimiter);
  const temporary = new Set(named.match(/(?<![\w./-])\/tmp\/[^/\s:;'"]+/g));
  const options = [
    ...['--ro-bind', '/', '/', '--dev', '/dev', '--proc', '/proc', '--tmpfs', '/tmp', '--setenv', 'TMPDIR', '/tmp'],
    ...[...temporary].flatMap((path) => ['--ro-bind-try', path, path]),
    ...writable.flatMap((path) => ['--bind-try', path, path]),
    ...['--unshare-pid', '--unshare-ipc', '--cap-drop', 'ALL', '--die-with-parent', '--chdir', cwd],
    ...(offline ? ['--unshare-net'] : []),
  ];
  return { program: 'bwrap', args: [...options, '--', program, ...args] };
}

function inDocker({ program, args }: Command, walls: Walls, image: string): Command {
  const { cwd, env, readable, writable, offline } = walls;
  const mount = (path: string, mode: string): string[] =>
    existsSync(path) ? ['--volume', `${path}:${path}:${mode}`] : [];
  // By name only: a value on the command line could be read by every user of the machine.
  const names = [...Object.keys(env).filter((name) => !HOST_VARIABLES.test(name)), ...TURN_VARIABLES];
  const options = [
    ...['run', '--rm', '--interactive', '--init', '--read-only', '--tmpfs', '/tmp:exec', '--cap-drop', 'ALL'],
    ...['--user', `${process.getuid?.()}:${process.getgid?.()}`, '--workdir', cwd, '--env', 'HOME'],
    ...readable.flatMap((path) => mount(path, 'ro')),
    ...writable.flatMap((path) => mount(path, 'rw')),
    ...names.flatMap((name) => ['--env', name]),
    // uv and Go refuse to run without a cache that they can write.
    ...(writable.includes(`${env.HOME}/.cache`) ? [] : ['--env', 'XDG_CACHE_HOME=/tmp/cache']),
    ...(offline ? ['--network', 'none'] : []),
  ];
  // PATH is the image's, behind the workspace's own folders, such as an active virtual environment.
  const ownFolders = env.PATH?.split(delimiter).filter((folder) => folder.startsWith(`${cwd}/`)) ?? [];
  const keeper = ownFolders.length > 0 ? `PATH=${shellQuote(ownFolders.join(':'))}:$PATH; ${KEEPER}` : KEEPER;
  return {
    program: 'docker',
    args: [...options, '--entrypoint', '/bin/sh', image, '-c', keeper, 'sh', program, ...args],
  };
}

/** A sandbox that was asked for and cannot start is an error. Nothing is ever run without it instead. */
export async function requireSandbox(config: Config, env: Environment, signal: AbortSignal): Promise<void> {
  const { sandbox, sandbox_image: image, verification } = config;
  const refuse = (message: string, hint: string): never => {
    throw new RoundfixError('preflight', message, { hint });
  };
  if (sandbox === 'none') {
    if (verification.network) return;
    refuse('verification.network is false, but no sandbox enforces it', 'Set sandbox to bubblewrap or docker.');
  }
  if (sandbox === 'docker' && !image) {
    refuse(
      'sandbox is docker, but sandbox_image is not set',
      'Set sandbox_image to an image that has your tools and agent.',
    );
  }
  const walls = { cwd: '/', env, readable: [], writable: [], offline: !verification.network };
  const probe = sandbox === 'docker' ? inDocker(shell('true'), walls, image ?? '') : inBubblewrap(shell('true'), walls);
  const { code, stderr } = await runProcess({ ...probe, cwd: '/', env, signal, timeoutMs: PROBE_TIMEOUT_MS }).catch(
    (error) => {
      signal.throwIfAborted();
      return { code: 127, stderr: toRoundfixError(error).message };
    },
  );
  if (code === 0) return;
  refuse(
    `the ${sandbox} sandbox cannot start: ${oneLine(stderr.toString()) || `exit ${code}`}`,
    `Install ${sandbox} and check that you may use it here, or set sandbox: none.`,
  );
}
