import { oneLine } from '../system/text.ts';
import { codeSpans } from './code-spans.ts';
import { type Block, blocksOf, plainLabel } from './markdown.ts';
import type { Problems } from './problem.ts';
import { relativePath } from './relative-path.ts';

const KINDS = ['instruction', 'interface', 'creates', 'deletes', 'test_changes'] as const;
const MAX_PATHS = 50;

type ContextKind = (typeof KINDS)[number];

export interface ContextEntry {
  kind: ContextKind;
  path: string;
  line: number;
}

/** The `<label>: <path>` bullets under `## Context`. */
export function readContext(blocks: readonly Block[], problems: Problems): ContextEntry[] {
  const entries = new Map<string, ContextEntry>();
  for (const { text, line } of blocksOf(blocks, 'item')) {
    const entry = readEntry(text, line, problems);
    if (!entry || entries.has(`${entry.kind}:${entry.path}`)) continue;
    entries.set(`${entry.kind}:${entry.path}`, entry);
    if (entries.has(`creates:${entry.path}`) && entries.has(`deletes:${entry.path}`)) {
      problems.error(line, `${entry.path} is both created and deleted`, 'Keep one of the two entries.');
    }
  }
  const context = [...entries.values()];
  if (new Set(context.map(({ path }) => path)).size > MAX_PATHS) {
    problems.error(
      context[MAX_PATHS]?.line,
      `## Context names more paths than the limit of ${MAX_PATHS}`,
      'Name a folder in place of its files, or split the Task.',
    );
  }
  return context;
}

function readEntry(text: string, line: number, problems: Problems): ContextEntry | undefined {
  const colon = text.indexOf(':');
  const label = plainLabel(text.slice(0, Math.max(colon, 0))).replace(/[ -]/g, '_');
  const kind = KINDS.find((known) => known === label);
  const rest = text.slice(colon + 1).replace(/^\*\*/, '');
  const written = codeSpans(rest)[0]?.code ?? rest.split('\n')[0]?.trim() ?? '';
  if (!kind || written === '') {
    problems.error(
      line,
      `"${oneLine(text, 60)}" is not a Context entry`,
      `Write it as \`- <label>: <path>\`, where the label is one of ${KINDS.join(', ')}.`,
    );
    return undefined;
  }
  const path = relativePath(written);
  if (path !== undefined) return { kind, path, line };
  problems.error(line, `${oneLine(written)} is outside the repository`, "Give a path from the repository's top.");
  return undefined;
}
