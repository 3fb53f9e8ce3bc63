import { oneLine } from '../../system/text.ts';
import { codeSpan } from '../code-spans.ts';
import { renderFrontmatter } from '../frontmatter.ts';
import { MANIFEST } from '../manifest.ts';
import type { TaskType } from '../task.ts';
import { namedFiles } from './item-line.ts';
import type { Origin } from './source-ticks.ts';
import type { Group } from './task-graph.ts';
import type { ListItem, TaskList } from './task-list.ts';

export interface ImportedTask {
  id: string;
  title: string;
  status: 'pending' | 'completed';
  needs: string[];
  /** The ids that its items have in the list. */
  items: string[];
  /** It only runs checks, so it may complete without changing a file. */
  noChange: boolean;
}

interface Setting {
  slug: string;
  /** The list's path from the repository's top, where it lies inside. */
  path: string | undefined;
  verification: readonly string[];
}

const ONLY_CHECKS =
  /^(?:re-?run|run|verify|confirm)\b(?: `|.{0,200}?\b(?:tests|suite|lint|linter|verification|validation|pass|passes)\b)/i;

/** The files of the Spec that a list becomes, by name. The manifest comes last, since it is what makes a Spec. */
export function importedSpec(
  list: TaskList,
  groups: readonly Group[],
  setting: Setting,
): { tasks: ImportedTask[]; files: Map<string, string> } {
  const width = Math.max(2, String(groups.length).length);
  const ids = new Map(groups.map((group, index) => [group, `task_${String(index + 1).padStart(width, '0')}`]));
  const files = new Map<string, string>();
  const tasks = groups.map((group) => {
    const { lead, items, needs } = group;
    const task: ImportedTask = {
      id: ids.get(group) ?? '',
      title: oneLine(lead.text, 100),
      status: lead.done ? 'completed' : 'pending',
      needs: [...needs].map((need) => ids.get(need) ?? '').sort(),
      items: items.map(({ id }) => id),
      noChange: items.length === 1 && ONLY_CHECKS.test(lead.text),
    };
    files.set(`${task.id}.md`, taskFile(task, group, list, setting));
    return task;
  });

  const { slug, path } = setting;
  const title = `# ${oneLine(list.title) || slug}`;
  const from = `Imported from a ${list.format} list${path === undefined ? '' : `, ${codeSpan(oneLine(path))}`}.`;
  const nodes = tasks.map(({ id, needs }) => ({ id, file: `${id}.md`, needs }));
  files.set('_prd.md', markdownFile({ spec: slug, status: 'active' }, [title, from, quoted(list.overview)]));
  files.set(MANIFEST, markdownFile({ schema: 'spec-tasks/v1', spec: slug, graph: { nodes } }, [title]));
  return { tasks, files };
}

function taskFile(task: ImportedTask, { lead, items }: Group, list: TaskList, setting: Setting): string {
  const { path, verification } = setting;
  const imported: Origin = {
    format: list.format,
    path,
    tag: list.tag,
    items: items.map(({ id, text }) => ({ id, text })),
  };
  const fields = { status: task.status, type: typeOf(lead), expect: task.noChange ? 'no-change' : undefined, imported };
  return markdownFile(fields, [
    `# Task ${task.id.replace('task_', '')}: ${task.title}`,
    '## Overview',
    items.length > 1 ? 'Write the tests that come first below, then the code that makes them pass.' : '',
    ...items.map(({ id, text, details }) => quoted(`**${id}** ${text}\n\n${details}`)),
    path === undefined ? '' : `This comes from ${codeSpan(oneLine(path))}, where Roundfix ticks it once it lands.`,
    '## Verification',
    verification.map((command) => `- ${codeSpan(command)}`).join('\n'),
  ]);
}

/** A guess is never `test`, since that type may change existing tests. */
function typeOf({ type, text }: ListItem): TaskType {
  const files = namedFiles(text);
  const documents =
    /^(?:update|write|document)\b/i.test(text) && files.length > 0 && files.every((file) => file.endsWith('.md'));
  return type ?? (documents ? 'docs' : 'backend');
}

/** Inside a quote, no line of imported prose can open a section such as Verification or Context. */
function quoted(prose: string): string {
  const lines = prose.trim() === '' ? [] : prose.trim().split(/\r\n|[\n\r\u2028\u2029]/);
  return lines.map((line) => `> ${line.replaceAll('\0', '')}`.trimEnd()).join('\n');
}

function markdownFile(fields: object, paragraphs: readonly string[]): string {
  return `${renderFrontmatter(fields)}\n${paragraphs.filter(Boolean).join('\n\n')}\n`;
}
