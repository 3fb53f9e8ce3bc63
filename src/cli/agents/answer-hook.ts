import type { Readable, Writable } from 'node:stream';
import { watchMove } from '../../workflows/repair/hook/hook.ts';
import type { CliContext } from '../command.ts';

const INPUT_LIMIT = 2 ** 26;

/** Speaks Claude Code's side of the hook. Whatever goes wrong is only mentioned: a hook must never hold an agent up. */
export async function answerHook(
  context: Pick<CliContext, 'stdin' | 'stdout' | 'stderr' | 'cwd' | 'env'>,
): Promise<void> {
  try {
    if ('isTTY' in context.stdin && context.stdin.isTTY) {
      throw new Error('Claude Code calls this with JSON on stdin; `roundfix init --hooks` sets that up');
    }
    const answer = await watchMove(await readInput(context.stdin), context);
    if (answer?.kind === 'hint') {
      const hookSpecificOutput = { hookEventName: answer.event, additionalContext: answer.text };
      if (await write(context.stdout, JSON.stringify({ hookSpecificOutput }))) answer.delivered();
    } else if (answer) {
      await write(context.stdout, JSON.stringify({ systemMessage: answer.text }));
      await write(context.stderr, answer.text);
    }
  } catch (error) {
    await write(context.stderr, `roundfix hook: ${error instanceof Error ? error.message : error}`);
  }
}

async function readInput(stdin: Readable): Promise<string> {
  let text = '';
  for await (const piece of stdin.setEncoding('utf8')) if (text.length < INPUT_LIMIT) text += piece;
  return text;
}

/** Resolves to whether the line was taken. */
function write(stream: Writable, line: string): Promise<boolean> {
  return new Promise((resolve) => stream.on('error', () => {}).write(`${line}\n`, (error) => resolve(!error)));
}
