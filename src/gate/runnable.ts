import { basename } from 'node:path';
import { runProcess } from '../system/process.ts';
import { findProgram } from '../system/programs.ts';
import { oneLine } from '../system/text.ts';
import { simpleCommands } from '../toolchains/shell.ts';
import { readLog } from './check-log.ts';
import type { BaselineRequest, BaselineResult } from './request.ts';
import type { CommandRun, Sample } from './sample.ts';

type Unrunnable = Extract<BaselineResult, { kind: 'unrunnable' }>;

// Only the shell that reads the command line counts. A script that calls a missing program is a bug to be mended.
const NOT_FOUND =
  /^(?:\/usr)?(?:\/bin\/)?(?:ba|da)?sh: (?:(?:line )?\d+: )?(?:exec: )?(\S+): (?:(?:command )?not found|No such file or directory|Permission denied)$/m;
const BUILTIN =
  /^(case|cd|command|echo|eval|exit|export|false|for|hash|kill|local|printf|pwd|read|return|set|shift|source|test|trap|true|type|ulimit|umask|unset|wait)$/;

/** Why a check that failed on the unchanged tree could never pass, whatever the work does. */
export async function whyUnrunnable(
  { check, describes }: BaselineRequest,
  sample: Sample,
  seesOurPath: boolean,
): Promise<Unrunnable | undefined> {
  const description = describes && check.commands.reduce((text, command) => text.replaceAll(command, ' '), describes);
  const [failure] = sample.failures;
  if (failure?.install) {
    const cause = failure.reset ? 'worktree.reset failed' : 'the dependencies could not be installed';
    const ending = oneLine(readLog(failure.log, 600).text.split('\n').slice(-4).join(' '), 300);
    return { kind: 'unrunnable', command: failure.command, log: failure.log, why: `${cause} (${ending})` };
  }
  for (const command of check.commands) {
    const run = sample.runs.find((candidate) => candidate.command === command);
    if (run?.exitCode === 0) continue;
    const syntax = !run || run.exitCode === 2 ? await syntaxError(command) : undefined;
    if (syntax) return { kind: 'unrunnable', command, log: run?.log, why: `the shell cannot parse it (${syntax})` };
    const program = run ? reportedMissing(run) : seesOurPath ? missingFromPath(command, sample) : undefined;
    if (program && !mayBeCreated(program, description)) {
      const problem = run?.exitCode === 126 ? 'cannot be executed' : 'was not found';
      return { kind: 'unrunnable', command, log: run?.log, why: `the program ${oneLine(program)} ${problem}` };
    }
  }
  return undefined;
}

/** What `sh -n` says against a command line, if anything. */
export async function syntaxError(command: string): Promise<string | undefined> {
  if (isPlainlyValid(command)) return undefined;
  const args = ['-n', '-c', command];
  const { code, stderr } = await runProcess({
    program: '/bin/sh',
    args,
    cwd: '/',
    env: {},
    timeoutMs: 60_000,
    supervision: 'plumbing',
  });
  return code === 0 ? undefined : oneLine(stderr.toString().replace(/^\/bin\/sh: (-c: )?((line )?\d+: )?/, ''));
}

/** Words and simple quotes, joined by `&&`, `||` or `|`. Most commands are, and need no shell to be started. */
function isPlainlyValid(command: string): boolean {
  const parts = command
    .replace(/^! /, '')
    .replace(/'[^']*'|"[^"$`\\]*"/g, 'x')
    .split(/ (?:&&|\|\|?) /);
  const keyword = /^(?:if|then|else|elif|fi|for|in|while|until|do|done|case|esac|function|select|coproc|time)\b/;
  return parts.every((part) => /^[\w./][\w@%+=:,./* -]*$/.test(part) && !keyword.test(part));
}

function reportedMissing({ command, exitCode, log }: CommandRun): string | undefined {
  const program = NOT_FOUND.exec(readLog(log, 2 ** 16).text)?.[1];
  if (exitCode === 126 || exitCode === 127) return program;
  // In `runner | grep ok` the exit code is grep's.
  const [first, second] = simpleCommands(command);
  return second?.piped && first?.words[0] === program ? program : undefined;
}

/** For a command that the sample never reached, as an earlier one failed. */
function missingFromPath(command: string, { env }: Sample): string | undefined {
  const program = /^([A-Za-z][\w.+-]*)( |$)/.exec(command)?.[1];
  if (!program || program !== simpleCommands(command)[0]?.words[0]) return undefined;
  return BUILTIN.test(program) || command.includes('||') || findProgram(program, env) ? undefined : program;
}

/** Work may create any file of the repository, and may install a program that its description names. */
function mayBeCreated(program: string, description: string | undefined): boolean {
  if (description === undefined || program.startsWith('/')) return false;
  const words = description.split(/[^\w.+-]+/).map((word) => word.replace(/\.$/, ''));
  return program.includes('/') || words.includes(basename(program));
}
