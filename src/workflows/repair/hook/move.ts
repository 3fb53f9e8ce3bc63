import { relative, resolve } from 'node:path';
import { at, type Fields, textAt } from '../../../agents/fields.ts';
import { digest } from '../../../system/digest.ts';
import type { SeenCheck } from './commands.ts';
import { errorIn, lastWordsOf, type SeenError } from './error-signature.ts';

/** One thing that an agent did. `signature` is the same when it does the same again. */
export type Move =
  | { kind: 'edit'; signature: string; file?: string }
  | { kind: 'run'; signature: string; check?: SeenCheck; error?: SeenError };

const EDITORS = new Set(['Edit', 'Write', 'MultiEdit', 'NotebookEdit']);

/** The move in one of Claude Code's hook inputs. Reading, searching and whatever was interrupted are none. */
export async function readMove(input: Fields, cwd: string, root: string): Promise<Move | undefined> {
  const event = input.hook_event_name;
  const hasFailed = event === 'PostToolUseFailure';
  if (!hasFailed && event !== 'PostToolUse') return undefined;
  if (input.is_interrupt === true || at(input, 'tool_response', 'interrupted') === true) return undefined;
  if (input.tool_name === 'Bash') return readCommand(input, hasFailed, cwd, root);
  if (hasFailed || !EDITORS.has(String(input.tool_name))) return undefined;

  const path = textAt(input, 'tool_input', 'file_path') ?? textAt(input, 'tool_input', 'notebook_path') ?? '';
  const file = relative(root, resolve(cwd, path));
  const written = ['content', 'new_string', 'edits', 'new_source'].map((key) => at(input, 'tool_input', key));
  return { kind: 'edit', signature: digest(JSON.stringify([file, written])), file };
}

async function readCommand(input: Fields, hasFailed: boolean, cwd: string, root: string): Promise<Move | undefined> {
  const { changesFiles, checkIn, hidesExitCode, tidy } = await import('./commands.ts');
  const typed = tidy(textAt(input, 'tool_input', 'command') ?? '');
  // A command in the background has no result yet.
  if (typed === '' || at(input, 'tool_input', 'run_in_background') === true) return undefined;
  const check = checkIn(typed, cwd, root);
  const signature = digest(check ? `${check.cwd} ${check.command}` : typed);
  if (hasFailed) {
    const output = (textAt(input, 'error') ?? '').replace(/^Exit code \d+/, '');
    const silence = check && `${check.command} failed`;
    return {
      kind: 'run',
      signature,
      check,
      error: errorIn(output, root) ?? lastWordsOf(output.trim() || (silence ?? ''), root),
    };
  }
  const output = ['stdout', 'stderr'].map((stream) => textAt(input, 'tool_response', stream)).join('\n');
  const error = hidesExitCode(typed) ? errorIn(output, root) : undefined;
  if (check || error) return { kind: 'run', signature, check, error };
  return changesFiles(typed) ? { kind: 'edit', signature } : undefined;
}
