import type { Readable, Writable } from 'node:stream';
import { interrupted } from '../system/errors.ts';
import { stripControls } from '../system/text.ts';
import { isTerminal } from './color.ts';

interface Streams {
  stdin: Readable;
  stderr: Writable;
}

export interface Choice {
  value: string;
  /** Shown in place of the value. */
  label?: string;
  hint?: string;
}

/** Whether a person is there to answer. Questions go to stderr, so stdout may be a pipe. */
export function canAsk({ stdin, stderr }: Streams): boolean {
  return isTerminal(stdin) && isTerminal(stderr);
}

export async function askYesOrNo({ stdin, stderr }: Streams, question: string): Promise<boolean> {
  const { confirm } = await import('@clack/prompts');
  const message = stripControls(question);
  return answered<boolean>(await confirm({ message, initialValue: false, input: stdin, output: stderr }));
}

export async function askToChoose(
  { stdin, stderr }: Streams,
  message: string,
  options: Choice[],
  initialValue?: string,
): Promise<string> {
  const { select } = await import('@clack/prompts');
  return answered<string>(await select({ message, options, initialValue, input: stdin, output: stderr }));
}

function answered<Answer>(answer: Answer | symbol): Answer {
  if (typeof answer === 'symbol') throw interrupted();
  return answer;
}
