import type { Entry } from './session-log.ts';

export interface Diagnosis {
  response: 'first-hint' | 'second-hint' | 'act';
  /** How many different moves have ended in this error. */
  moves: number;
  /** The files that were edited meanwhile, latest first. */
  files: string[];
}

interface Streak {
  moves: Set<string>;
  commands: Set<string>;
  files: string[];
  hints: number;
  movesAtLastHint: number;
}

const MOVES_BEFORE_HINT = 3;
const MOVES_AFTER_HINTS = 3;

/** What to do about the error that the last of `entries` ended in, if anything. */
export function diagnose(entries: readonly Entry[], error: string): Diagnosis | undefined {
  const { moves, files, hints, movesAtLastHint } = follow(entries, error);
  const found = { moves: moves.size, files: [...new Set(files.toReversed())] };
  const sinceHint = moves.size - movesAtLastHint;
  if (moves.size < MOVES_BEFORE_HINT || sinceHint === 0) return undefined;
  if (hints < 2) return { ...found, response: hints === 0 ? 'first-hint' : 'second-hint' };
  return sinceHint >= MOVES_AFTER_HINTS ? { ...found, response: 'act' } : undefined;
}

/** A move is a command together with the edits that led up to it. The count starts again once a command that showed the error passes. */
function follow(entries: readonly Entry[], error: string): Streak {
  let streak = newStreak();
  let edits: string[] = [];
  let isEditing = false;
  for (const entry of entries) {
    if (entry.kind === 'edit') {
      if (!isEditing) edits = [];
      edits.push(entry.move);
      if (entry.file) streak.files.push(entry.file);
      isEditing = true;
    } else if (entry.kind === 'run') {
      isEditing = false;
      if (entry.error === undefined && streak.commands.has(entry.move)) streak = newStreak();
      if (entry.error !== error) continue;
      streak.moves.add([entry.move, ...new Set(edits)].join());
      streak.commands.add(entry.move);
    } else if (entry.error === error) {
      streak.hints++;
      streak.movesAtLastHint = streak.moves.size;
    }
  }
  return streak;
}

function newStreak(): Streak {
  return { moves: new Set(), commands: new Set(), files: [], hints: 0, movesAtLastHint: 0 };
}
