// On Linux, Node starts a program by forking all of itself, which takes longer than most gits and many checks do. So
// shells are kept to fork in its place. Each runs one program at a time, which has the shell's group and pipes to itself.
import { constants, existsSync } from 'node:fs';
import { couldNotStart, fork } from './fork.ts';
import { readProc } from './process-table.ts';
import { findProgram } from './programs.ts';
import type { Environment, Launch, Running } from './running.ts';
import { END_OUTPUTS, SharedOutput } from './shared-output.ts';
import { shellRequestFor } from './shell-request.ts';
import { watchGroup } from './watchdog.ts';

/** With a handler, and not ignored: the shell outlives a `kill 0`, and its programs inherit nothing. */
const OPENING = 'set +aeuvx; trap : HUP INT QUIT PIPE ALRM TERM USR1 USR2; exec 4>&2 5>&1 2>/dev/null\n';
const MOST_IDLE = 12;

const isWorthIt = existsSync('/proc/self/fdinfo');
const idle: KeptShell[] = [];

/** Undefined where Node must start it. A program that `isTrusted` leaves nothing running, and its pipes as they were. */
export function runInKeptShell(launch: Launch, isTrusted: boolean): Running | undefined {
  const request = isWorthIt ? shellRequestFor(launch) : undefined;
  // Node says better why a program does not start.
  if (!request || !existsSync(launch.cwd) || !findProgram(launch.program, launch.env, launch.cwd)) return undefined;
  // What an agent leaves unseen on a shell's pipes must never meet git, or a check in another folder.
  const key = JSON.stringify([isTrusted || launch.cwd, request.env]);
  const at = idle.findLastIndex((shell) => shell.key === key);
  const [shell = new KeptShell(key, isTrusted, request.env)] = at < 0 ? [] : idle.splice(at, 1);
  return shell.run(launch, request.script);
}

class KeptShell {
  private readonly shell: ReturnType<typeof fork>;
  private readonly stdout: SharedOutput;
  private readonly stderr: SharedOutput;
  private isDismissed = false;
  /** Hears how the program ended, or else how the shell did. */
  private listener: { ran(code: number): void; died(code: Promise<number>): void } | undefined;

  constructor(
    readonly key: string,
    private readonly isTrusted: boolean,
    env: Environment,
  ) {
    const shell = fork({ program: '/bin/sh', args: [], cwd: '/', env }, 4);
    const dismiss = (): void => this.dismiss();
    this.shell = shell;
    this.stdout = new SharedOutput(shell.stdout, dismiss);
    this.stderr = new SharedOutput(shell.stderr, dismiss);
    const unwatch = isTrusted || shell.group === undefined ? undefined : watchGroup(shell.group, 'idle');
    void shell.code.then(dismiss, dismiss).then(unwatch);
    shell.stdio[3]
      ?.on('data', (line: Buffer) => this.listener?.ran(Number(line.toString())))
      .on('error', dismiss)
      .on('close', () => this.listener?.died(shell.code));
    shell.write(OPENING);
  }

  run(launch: Launch, script: string): Running {
    const { shell } = this;
    shell.keepAlive(true);
    shell.write(this.isTrusted ? script + END_OUTPUTS : script);
    return {
      group: shell.group,
      stdout: this.stdout.open(),
      stderr: this.stderr.open(),
      code: new Promise((resolve, reject) => {
        // Killed, it was killed with its group. Otherwise it could not fork.
        const settle = (code: number): void =>
          code > 128 ? resolve(code) : reject(couldNotStart(launch, new Error('no process could be made')));
        this.listener = { ran: resolve, died: (code) => code.then(settle, reject) };
      }),
      write() {},
      keepAlive: shell.keepAlive,
      abandon: () => this.dismiss(),
      finish: () => void this.finish(),
    };
  }

  private async finish(): Promise<void> {
    this.listener = undefined;
    if (this.isDismissed || (!this.isTrusted && this.hasNonBlockingPipe())) return this.dismiss();
    // Only now is it known that nothing of the program's is left to write.
    if (!this.isTrusted) this.shell.write(END_OUTPUTS);
    await Promise.all([this.stdout.ended, this.stderr.ended]);
    if (this.isDismissed) return;
    this.shell.keepAlive(false);
    if (idle.push(this) > MOST_IDLE) idle[0]?.dismiss();
  }

  /** A program may leave one so, and the next would then fail to write. */
  private hasNonBlockingPipe(): boolean {
    // Not 1, which is lent to another pipe while the shell reports an exit code.
    return [4, 5].some((descriptor) => {
      const [, flags] = /^flags:\s*(\d+)/m.exec(readProc(`${this.shell.group}/fdinfo/${descriptor}`)) ?? [];
      return flags === undefined || (Number.parseInt(flags, 8) & constants.O_NONBLOCK) !== 0;
    });
  }

  /** It exits once its program has, and the pipes then close as any child's do. */
  private dismiss(): void {
    if (idle.includes(this)) idle.splice(idle.indexOf(this), 1);
    this.isDismissed = true;
    this.shell.stdio[0].end();
  }
}
