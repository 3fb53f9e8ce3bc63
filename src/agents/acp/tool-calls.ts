import type { Activity, Edit } from '../activity.ts';
import { at, type Fields, listAt, textAt } from '../fields.ts';

const CHANGING = new Set(['edit', 'delete', 'move']);

/** Follows tool calls, which arrive in pieces, and says one line about each as soon as there is enough to say. */
export class ToolCalls {
  /** Null for an open call that has had its line. */
  private readonly open = new Map<string, Fields | null>();

  constructor(private readonly activity: Activity) {}

  /** Returns whether the call is still open. */
  update(id: string, piece: Fields): boolean {
    const earlier = piece.sessionUpdate === 'tool_call' ? (this.open.get(id) ?? {}) : this.open.get(id);
    if (earlier === undefined) return false;
    const isOpen = piece.status !== 'completed' && piece.status !== 'failed';
    const call = earlier && merge(earlier, piece);
    const isSaid = call === null || this.summarize(call, isOpen);
    if (isOpen) this.open.set(id, isSaid ? null : call);
    else this.open.delete(id);
    return isOpen;
  }

  /** Whether a call that asks for permission would change a file outside the workspace. */
  leavesWorkspace(id: string, piece: Fields): boolean {
    const call = merge(this.open.get(id) ?? {}, piece);
    return CHANGING.has(String(call.kind)) && pathsOf(call).some((path) => !this.activity.inWorkspace(path));
  }

  private summarize(call: Fields, isOpen: boolean): boolean {
    const kind = String(call.kind);
    const paths = pathsOf(call);
    const command = textAt(call, 'rawInput', 'command') ?? textAt(call, 'rawInput', 'cmd');
    const title = textAt(call, 'title') ?? 'tool';
    if (kind === 'execute' && command) this.activity.command(command);
    else if (isOpen && (kind !== 'execute' || call.status !== 'in_progress')) return false;
    else if (kind === 'execute') this.activity.command(title);
    else if (call.status === 'failed') this.activity.other(`failed: ${title}`);
    else if (paths.length === 0 || !(kind === 'read' || CHANGING.has(kind))) this.activity.other(title);
    else for (const path of paths) this.activity.file(kind, path, editsOf(call, path));
    return true;
  }
}

/** A later piece replaces what it names, but the last often drops the diff for a word of success. */
function merge(call: Fields, piece: Fields): Fields {
  const diffs = listAt(piece, 'content').filter((block) => at(block, 'type') === 'diff');
  const named = ['kind', 'title', 'status', 'locations', 'rawInput'].filter((key) => piece[key] != null);
  return { ...call, ...Object.fromEntries(named.map((key) => [key, piece[key]])), ...(diffs.length > 0 && { diffs }) };
}

function pathsOf(call: Fields): string[] {
  const places = listAt(call, 'diffs').length > 0 ? listAt(call, 'diffs') : listAt(call, 'locations');
  const paths = places.flatMap((place) => textAt(place, 'path') ?? []);
  const typed = textAt(call, 'rawInput', 'file_path') ?? textAt(call, 'rawInput', 'filePath');
  return paths.length === 0 && typed ? [typed] : [...new Set(paths)];
}

function editsOf(call: Fields, path: string): Edit[] {
  return listAt(call, 'diffs')
    .filter((diff) => textAt(diff, 'path') === path)
    .map((diff) => ({ before: textAt(diff, 'oldText') ?? '', after: textAt(diff, 'newText') ?? '' }));
}
