import type { Readable, Writable } from 'node:stream';
import { type Fields, parseFields } from '../../agents/fields.ts';
import { watchMove } from '../../workflows/repair/hook/hook.ts';
import type { CliContext } from '../command.ts';

const INPUT_LIMIT = 2 ** 26;
const TURN_EVENTS: unknown[] = ['UserPromptSubmit', 'Stop'];

type HookContext = Pick<CliContext, 'stdin' | 'stdout' | 'stderr' | 'cwd' | 'env'>;

/** Speaks Claude Code's side of the hook. Whatever goes wrong is only mentioned: a hook must never hold an agent up. */
export async function answerHook(context: HookContext): Promise<void> {
  try {
    if ('isTTY' in context.stdin && context.stdin.isTTY) {
      throw new Error('Claude Code calls this with JSON on stdin; `roundfix init --hooks` sets that up');
    }
    const text = await readInput(context.stdin);
    const input = parseFields(text);
    if (input && TURN_EVENTS.includes(input.hook_event_name)) return await answerTurn(input, context);
    const answer = await watchMove(text, context);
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

async function answerTurn(input: Fields, { cwd, env, stdout }: HookContext): Promise<void> {
  const { judgeAtStop } = await import('../../workflows/verify/stop-hook.ts');
  const answer = await judgeAtStop(input, { cwd, env, signal: new AbortController().signal, note() {} }).catch(
    (error) => {
      // Claude Code shows no stderr of a hook that exits 0, and silence would pass for a clean verdict.
      if (input.hook_event_name !== 'Stop') throw error;
      return {
        notice: `roundfix: the changes were not judged: ${error.located ?? error.message}`,
        sendBack: undefined,
      };
    },
  );
  const decision = answer?.sendBack && { decision: 'block', reason: answer.sendBack };
  if (answer) await write(stdout, JSON.stringify({ ...decision, systemMessage: answer.notice }));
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
