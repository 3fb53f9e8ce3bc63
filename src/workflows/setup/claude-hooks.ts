import { withLineEndsOf } from '../../documents/line-ends.ts';
import { RoundfixError } from '../../system/errors.ts';
import { isRecord } from '../../system/is-record.ts';

const within = (timeout: number): object => ({ hooks: [{ type: 'command', command: 'roundfix hook', timeout }] });
const AFTER_A_MOVE = { matcher: 'Bash|Edit|Write|MultiEdit|NotebookEdit', ...within(10) };
/** The last two do nothing until `hook.judge_on_stop` is set, so that key alone turns the judging on and off. */
const ENTRIES: Record<string, object> = {
  PostToolUse: AFTER_A_MOVE,
  PostToolUseFailure: AFTER_A_MOVE,
  UserPromptSubmit: within(30),
  Stop: within(1800),
};
const OUR_COMMAND = /roundfix(\.js)?\W{0,3} hook\b/;

/** Claude Code's settings with `roundfix hook` registered, and all else as it was. */
export function withRoundfixHook(text: string, file: string): string {
  const settings = text.trim() === '' ? {} : parse(text, file);
  if (!isRecord(settings)) throw unreadable('it is not a JSON object', file);
  const hooks = settings.hooks ?? {};
  if (!isRecord(hooks)) throw unreadable('"hooks" is not an object', file);

  const missing = Object.keys(ENTRIES).filter((event) => !OUR_COMMAND.test(JSON.stringify(hooks[event] ?? [])));
  if (missing.length === 0) return text;
  for (const event of missing) {
    const entries = hooks[event] ?? [];
    if (!Array.isArray(entries)) throw unreadable(`"hooks.${event}" is not a list`, file);
    hooks[event] = [...entries, ENTRIES[event]];
  }
  const indent = /^[ \t]+/m.exec(text)?.[0] ?? '  ';
  return withLineEndsOf(text, `${JSON.stringify({ ...settings, hooks }, undefined, indent)}\n`);
}

function parse(text: string, file: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw unreadable(error instanceof Error ? error.message : String(error), file);
  }
}

function unreadable(why: string, file: string): RoundfixError {
  return new RoundfixError('preflight', `the hook cannot be added: ${why}`, {
    file,
    hint: 'Mend that file, then run `roundfix init --hooks` again.',
  });
}
