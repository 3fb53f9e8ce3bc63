import type { RunEnded, RunStarted } from '../journal/events.ts';
import { toRoundfixError } from '../system/errors.ts';
import type { Invocation } from '../system/invocation.ts';
import { type Command, type Environment, runProcess, shell } from '../system/process.ts';
import { findProgram } from '../system/programs.ts';
import { oneLine } from '../system/text.ts';

interface Ending {
  started: Pick<RunStarted, 'run' | 'kind' | 'target' | 'checkout'>;
  ended: RunEnded;
  consoleLog: string;
}

const TIMEOUT_MS = 30_000;

/** Tells the user that a Run has ended. A notifier that fails earns a note, and never changes the outcome. */
export async function notify(
  settings: { enabled: boolean; command: string },
  ending: Ending,
  { env, note }: Pick<Invocation, 'env' | 'note'>,
): Promise<void> {
  const own = settings.command.trim() !== '';
  const command = own ? shell(settings.command) : desktopNotifier(ending, env);
  if (!settings.enabled || !command) return;
  const failure = await deliver(command, ending, env);
  // A machine with no desktop is nothing to warn about.
  if (failure && own) note(`warning: notify.command ${failure}`);
}

async function deliver(command: Command, ending: Ending, inherited: Environment): Promise<string | undefined> {
  let said = '';
  const onOutput = (chunk: Buffer): void => {
    said = (said + chunk).slice(-400);
  };
  try {
    const env = { ...inherited, ...variablesOf(ending) };
    const exit = await runProcess({ ...command, cwd: ending.started.checkout, env, timeoutMs: TIMEOUT_MS, onOutput });
    if (exit.timedOut) return `did not finish in ${TIMEOUT_MS / 1000} s`;
    return exit.code === 0 ? undefined : `exited ${exit.code}${said && `: ${oneLine(said)}`}`;
  } catch (error) {
    return `failed: ${toRoundfixError(error).message}`;
  }
}

function variablesOf({ started, ended, consoleLog }: Ending): Environment {
  return {
    ROUNDFIX_RUN_ID: started.run,
    ROUNDFIX_OUTCOME: ended.outcome,
    ROUNDFIX_KIND: started.kind,
    ROUNDFIX_TARGET: started.target,
    ROUNDFIX_REASON: oneLine(ended.reason ?? '', 2000),
    ROUNDFIX_CONSOLE_LOG: consoleLog,
    ROUNDFIX_ATTACH_COMMAND: `roundfix attach ${started.run}`,
    ROUNDFIX_REVIEW_ISSUES_KNOWN: String(ended.details?.review_issues_known ?? ''),
    ROUNDFIX_NEXT_ACTION: oneLine(ended.next ?? '', 2000),
  };
}

function desktopNotifier({ started, ended }: Ending, env: Environment): Command | undefined {
  const words = [`Roundfix: ${ended.outcome}`, oneLine(`${started.kind} ${started.target}`)];
  // The words are arguments, so that none of them is ever read as AppleScript.
  const script = ['on run argv', 'display notification (item 2 of argv) with title (item 1 of argv)', 'end run'];
  const notifiers = [
    { program: 'osascript', args: [...script.flatMap((line) => ['-e', line]), ...words] },
    { program: 'notify-send', args: words },
  ];
  return notifiers.find(({ program }) => findProgram(program, env));
}
