import type { Writable } from 'node:stream';
import type { Environment } from '../system/process.ts';
import { stripControls } from '../system/text.ts';
import { inertInCi } from './ci-commands.ts';
import { isTerminal, wantsColor } from './color.ts';
import type { Progress } from './live-view.ts';
import { progressLine, stamped } from './progress-lines.ts';

/** A live view on a terminal, and one plain line for each event anywhere else. */
export async function showProgress(stream: Writable, env: Environment): Promise<Progress> {
  if (!wantsLiveView(stream, env)) return plainProgress((text) => stream.write(text));
  return (await import('./live-view.ts')).showLiveView(stream, wantsColor(env, stream));
}

export function plainProgress(write: (text: string) => void): Progress {
  return {
    observe(record) {
      const line = progressLine(record);
      if (line !== undefined) write(inertInCi(stamped(record.time, line)));
    },
    note: (text) => write(inertInCi(`${stripControls(text)}\n`)),
    erase() {},
    close() {},
  };
}

function wantsLiveView(stream: Writable, env: Environment): boolean {
  if (/^(0|false|off|never)$/i.test(env.ROUNDFIX_TUI ?? '')) return false;
  return isTerminal(stream) && env.TERM !== 'dumb' && !env.CI;
}
