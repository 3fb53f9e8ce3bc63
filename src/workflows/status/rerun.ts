import { existsSync } from 'node:fs';
import type { Project } from '../../engine/project.ts';
import { currentBranch } from '../../git/branches.ts';
import { readQueue } from '../../journal/delivery.ts';
import type { RunStarted } from '../../journal/events.ts';
import { isSpecScope, workId } from '../../journal/work-id.ts';
import { RoundfixError } from '../../system/errors.ts';
import { shellQuote } from '../../system/text.ts';
import type { Digest } from './digest.ts';
import type { StatusItem } from './item.ts';

type Command = NonNullable<RunStarted['command']>;

/** The command line that goes on with an item: what was first typed, and the flags that aim it at that one item. */
export interface Rerun {
  command: Command;
  flags: string[];
}

/** They were meant for one time, or for how that one was watched. */
const ONE_TIME = /^--(no-)?(fresh|detach|json|approve|interactive)(=.*)?$/;
/** These work on whichever branch the checkout is on. */
const ON_CURRENT_BRANCH = ['cycle', 'review', 'tdd'];

export async function rerunOf({ repository, stateDir }: Project, item: StatusItem): Promise<Rerun> {
  if (item.delivery) {
    const flags = readQueue(stateDir)?.started.foreground ? ['--foreground'] : [];
    return { command: { args: ['deliver', 'retry', item.delivery], cwd: repository.root }, flags };
  }
  const run = item.runs.at(-1) as Digest;
  const typed = isSpecScope(run.scope) ? implementCommand(item.runs, run) : run.command;
  if (!typed) {
    throw new RoundfixError('preflight', `${run.id} did not record the command that made it`, {
      hint: `Run that \`roundfix ${run.kind}\` command again.`,
    });
  }
  const cwd = [typed.cwd, run.checkout].find(existsSync) ?? repository.root;
  const args = withoutFlags(typed.args, ['--format', '--task']).filter((arg) => !ONE_TIME.test(arg));
  const [name = ''] = args;
  const { branch } = run;
  if (ON_CURRENT_BRANCH.includes(name) && branch && branch !== (await currentBranch({ ...repository, cwd }))) {
    throw new RoundfixError('preflight', `${item.id} is work on ${branch}, and the checkout is not on that branch`, {
      hint: `Run \`git switch ${shellQuote(branch)}\` first.`,
    });
  }
  const task = isSpecScope(run.scope) && item.id !== workId(run.scope) ? item.work[0]?.key : undefined;
  const flags = [
    ...(name === 'implement' && branch ? ['--branch', branch] : []),
    ...(task ? ['--task', task] : []),
    ...(typed.args.includes('--approve') ? ['--cmd', run.target.slice('check:'.length)] : []),
  ];
  return { command: { args, cwd: typed.args.includes('--approve') ? run.checkout : cwd }, flags };
}

/** `settle`, an export and an import share a Spec's scope, but only `implement` goes on with it. */
function implementCommand(runs: readonly Digest[], { scope, checkout }: Digest): Command {
  const isPlain = (args: string[] = []): boolean =>
    args[0] === 'implement' && !args.some((arg) => /^--(export|import)\b/.test(arg));
  const { args = ['implement'], cwd = checkout } = runs.findLast((run) => isPlain(run.command?.args))?.command ?? {};
  const isNamed = args.some((arg) => /^--spec\b/.test(arg));
  return { args: isNamed ? args : [...args, '--spec', scope.slice('spec:'.length)], cwd };
}

/** `args` less each of `flags` and its value. */
export function withoutFlags(args: readonly string[], flags: readonly string[]): string[] {
  const isNamed = (arg = ''): boolean => flags.includes(arg.split('=')[0] ?? '');
  return args.filter((arg, index) => !isNamed(arg) && !flags.includes(args[index - 1] ?? ''));
}
