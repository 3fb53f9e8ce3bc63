import { RoundfixError } from '../../system/errors.ts';
import { isRecord } from '../../system/is-record.ts';
import { bodyOffset } from '../frontmatter.ts';
import { splitLines } from '../line-ends.ts';
import { isBead, readBeads } from './beads.ts';
import { readCursorPlan } from './cursor.ts';
import { isGsdPlan } from './gsd.ts';
import { parseJson } from './json.ts';
import { readMarkdownList } from './markdown-list.ts';
import { readRalph, storiesPath } from './ralph.ts';
import { isStory, outlineOfWhole } from './story.ts';
import type { ListFile, TaskList } from './task-list.ts';
import { readTaskMaster } from './task-master.ts';

/** The formats that keep a list in several files. */
export type FolderFormat = 'gsd' | 'backlog' | 'story';

export function folderFormatOf({ path, text }: ListFile): FolderFormat | undefined {
  if (isJson({ path, text })) return undefined;
  if (isGsdPlan(text)) return 'gsd';
  const frontmatter = text.slice(0, bodyOffset(text, path));
  const has = (key: string): boolean => new RegExp(`^${key}:`, 'm').test(frontmatter);
  if (has('todos')) return undefined;
  const isTracked = /^id: *["']?[a-z]+-\d/im.test(frontmatter) && has('title') && has('status');
  if (isTracked && (has('created_date') || has('dependencies') || /(?:^|\/)\.?backlog\//.test(path))) return 'backlog';
  return isStory(outlineOfWhole(text, path)) ? 'story' : undefined;
}

/** Detects the format of a list that is one file, and reads it. */
export function readList({ path, text }: ListFile, tag?: string): TaskList {
  if (isJson({ path, text })) return readJsonList(text, path, tag);
  const hasTodos = /^\s*todos:/m.test(text.slice(0, bodyOffset(text, path)));
  const plan = hasTodos ? readCursorPlan(text, path) : undefined;
  return plan?.items.length ? plan : readMarkdownList(text, path);
}

function isJson({ path, text }: ListFile): boolean {
  return /\.(?:jsonl?|ndjson)$/i.test(path) || /^\s*(?:\[\s*)?\{\s*"/.test(text);
}

function readJsonList(text: string, file: string, tag: string | undefined): TaskList {
  const lines = splitLines(text).filter((line) => line.trim() !== '');
  if (lines.length === 0) return readBeads(text, file);
  // Its first line tells JSON Lines from JSON, whatever the file is called.
  const isLines = lines.length > 1 && /^\s*\{.*\},?\s*$/.test(lines[0] ?? '');
  const data = isLines ? undefined : parseJson(text, file);
  if (storiesPath(data)) return readRalph(text, file);
  const holdsTasks = (value: unknown): boolean => isRecord(value) && Array.isArray(value.tasks);
  if (isRecord(data) && [data, ...Object.values(data)].some(holdsTasks)) return readTaskMaster(text, file, tag);
  const beads = isLines || (lines.length === 1 && isBead(data)) ? readBeads(text, file) : undefined;
  if (beads?.items.length) return beads;
  throw new RoundfixError('preflight', 'this JSON is in no format that Roundfix reads', {
    file,
    hint: "It reads Task Master's `tasks`, Ralph's `userStories` and beads. `roundfix spec new <slug> --from <file>` has an agent draft a Spec from any other file.",
  });
}
