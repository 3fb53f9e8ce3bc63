import { toRoundfixError } from '../system/errors.ts';
import { type Environment, startProcess } from '../system/process.ts';
import { stripControls } from '../system/text.ts';
import { faultInStderr, faultInStdout } from './fault-kinds.ts';
import { faultEnding } from './faults.ts';
import type { TurnEnding } from './session.ts';
import { processFor, type Setting } from './setting.ts';
import { lastLines, STDERR_LIMIT, Tail } from './tail.ts';
import type { TurnClock } from './turn-clock.ts';

interface RunOptions {
  args?: readonly string[];
  env: Environment;
  input: string;
  onStdout(text: string): void;
}

/** Runs an agent that lives for one turn, and says how it ended, going by its exit code and last words alone. */
export async function runOnce(setting: Setting, clock: TurnClock, options: RunOptions): Promise<TurnEnding> {
  const { agent } = setting.selection;
  const tails = { stdout: new Tail(STDERR_LIMIT), stderr: new Tail(STDERR_LIMIT) };
  try {
    const { env, args, input } = options;
    const child = startProcess({ ...processFor(setting, env, args), input, signal: clock.signal });
    for (const stream of ['stdout', 'stderr'] as const) {
      child[stream].setEncoding('utf8').on('data', (text: string) => {
        try {
          clock.heard();
          setting.onPayload(stream, text);
          tails[stream].add(text);
          if (stream === 'stdout') options.onStdout(text);
        } catch (error) {
          clock.fail(error);
        }
      });
    }
    const { code } = await child.exited;
    if (clock.ending) return clock.ending;
    if (code === 0) return { kind: 'finished' };
    const ending = exitEnding(agent, code, tails.stderr.text);
    const [last = ''] = lastLines(stripControls(tails.stdout.text), 1);
    const fault = ending.kind === 'failed' && !last.startsWith('{') && faultInStdout(last);
    return fault ? faultEnding(agent, fault.kind, fault.line) : ending;
  } catch (error) {
    return faultEnding(agent, 'spawn', toRoundfixError(error).message);
  }
}

/** What it means that an agent's process ended with `code` before its work was done. */
export function exitEnding(agent: string, code: number, stderr: string, isCrash = isSignalled(code)): TurnEnding {
  const lines = lastLines(stripControls(stderr), 100);
  if (code === 126 || code === 127) return faultEnding(agent, 'spawn', lines.at(-1) ?? `exit code ${code}`);
  const fault = faultInStderr(lines);
  if (fault) return faultEnding(agent, fault.kind, fault.line);
  const said = lines.slice(-20).join('\n').slice(-2000);
  const message = `${agent} exited with code ${code}${said && `: ${said}`}`;
  return { kind: 'failed', message, ...(isCrash && { cause: 'crash' }) };
}

function isSignalled(code: number): boolean {
  return code > 128 && code < 160;
}
