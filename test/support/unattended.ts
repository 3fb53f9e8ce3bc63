import { join } from 'node:path';
import { pathToFileURL } from 'node:url';

/** For `roundfix(...args, FAST_CLOCK)`: no back-off or quota is really waited for. */
export const FAST_CLOCK = {
  env: { NODE_OPTIONS: `--import=${pathToFileURL(join(import.meta.dirname, 'fast-clock.mjs'))}` },
};

/**
 * Puts a stand-in for the plain `claude` on the PATH. `script` is shell that may read `$CALL`, the number of this call
 * for the work item, and must end the turn: with `finish`, `refuse <status> <message>`, or an exit. Each call is noted
 * in `calls` as `<work item> <attempt> <new|resumed>`, and its prompt is kept as `prompt-<work item>-<call>`.
 */
export function scriptedClaude(project, script) {
  const preamble = `#!/bin/sh
echo >> "$SCRATCH/count-$ROUNDFIX_WORK_ITEM"; CALL=$(($(wc -l < "$SCRATCH/count-$ROUNDFIX_WORK_ITEM")))
cat > "$SCRATCH/prompt-$ROUNDFIX_WORK_ITEM-$CALL"
case "$*" in *--resume*) kind=resumed ;; *) kind=new ;; esac
echo "$ROUNDFIX_WORK_ITEM $ROUNDFIX_ATTEMPT $kind" >> "$SCRATCH/calls"
finish() { echo '{"type":"result","subtype":"success","result":"Done."'"$1"'}'; exit; }
refuse() { printf '{"type":"result","subtype":"success","is_error":true,"api_error_status":%s,"result":"%s"}\\n' "$1" "$2"; exit 1; }
echo '{"type":"system","subtype":"init","session_id":"one"}'`;
  return project.write({ '../bin/claude': `${preamble}\n${script}\n` });
}

/** The records of one type in the journals of all the project's Runs. */
export function journalled(project, type) {
  return project
    .sh(`cat .roundfix/runs/*/journal.jsonl | grep '"type":"${type}"' || true`)
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
}

/** A generator of numbers in [0, 1) that gives the same ones for the same seed. */
export function seeded(seed) {
  let state = seed;
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
}
