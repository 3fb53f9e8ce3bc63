import { parseFields, textAt } from '../../../agents/fields.ts';
import type { Environment } from '../../../system/process.ts';
import { oneLine, someOf } from '../../../system/text.ts';
import type { SeenError } from './error-signature.ts';
import { readMove } from './move.ts';
import { noteCheck } from './notes.ts';
import { findHookPlace, realFolder } from './place.ts';
import { SessionLog } from './session-log.ts';
import { type Diagnosis, diagnose } from './stuck.ts';

type HookAnswer =
  /** For the agent. It counts as given only once `delivered` is called. */
  | { kind: 'hint'; event: string; text: string; delivered(): void }
  /** For the person. */
  | { kind: 'notice'; text: string };

/** Takes in one of Claude Code's hook inputs. Most moves get no answer. */
export async function watchMove(
  text: string,
  caller: { cwd: string; env: Environment },
): Promise<HookAnswer | undefined> {
  const input = parseFields(text);
  const sessionId = textAt(input, 'session_id');
  if (!input || !sessionId || caller.env.ROUNDFIX_RUN_ID) return undefined;
  const cwd = textAt(input, 'cwd') || caller.cwd;
  const place = findHookPlace(cwd, caller.env.CLAUDE_PROJECT_DIR || cwd);
  const move = await readMove(input, realFolder(cwd), place.root);
  if (!move) return undefined;

  const log = new SessionLog(place, sessionId);
  const id = textAt(input, 'tool_use_id');
  const earlier = log.read();
  if (id && earlier.some((entry) => entry.kind !== 'hint' && entry.id === id)) return undefined;
  if (move.kind === 'edit') {
    log.append({ kind: 'edit', id, move: move.signature, file: move.file });
    return undefined;
  }
  const { error, check } = move;
  const entry = { kind: 'run', id, move: move.signature, error: error?.signature } as const;
  log.append(entry);
  if (check) noteCheck(place, check, error !== undefined);

  const diagnosis = error && diagnose([...earlier, entry], error.signature);
  if (!error || !diagnosis) return undefined;
  if (diagnosis.response !== 'act') {
    const delivered = (): void => log.append({ kind: 'hint', error: error.signature });
    return { kind: 'hint', event: String(input.hook_event_name), text: hint(diagnosis, error), delivered };
  }
  if (!log.claimAction()) return undefined;
  const { act } = await import('./act.ts');
  const notice = act(place, { error: error.line, moves: diagnosis.moves, check }, caller.env);
  return notice === '' ? undefined : { kind: 'notice', text: notice };
}

function hint({ response, moves, files }: Diagnosis, error: SeenError): string {
  const edited = files.length > 0 ? ` Edits to ${oneLine(someOf(files, 2), 70)} have not changed it.` : '';
  const advice =
    response === 'first-hint'
      ? 'The cause is probably elsewhere: trace the error to where it starts before you try again.'
      : 'Stop varying the fix. Print the real values at the failure, test your assumption, and undo what did not help.';
  return `roundfix: ${moves} different moves have ended in the same error: ${JSON.stringify(error.line)}.${edited} ${advice}`;
}
