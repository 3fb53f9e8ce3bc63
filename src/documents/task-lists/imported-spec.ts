import { oneLine } from '../../system/text.ts';
import { codeSpan } from '../code-spans.ts';
import type { ContextEntry } from '../context-section.ts';
import { renderFrontmatter } from '../frontmatter.ts';
import { MANIFEST, MANIFEST_SCHEMA } from '../manifest.ts';
import { PRD } from '../spec-standing.ts';
import type { TaskType } from '../task.ts';
import { namedFiles } from './item-line.ts';
import type { Origin } from './source-ticks.ts';
import type { Group } from './task-graph.ts';
import { type ItemRef, type ListItem, paragraphs, type TaskList } from './task-list.ts';
import { onlyChecks } from './wording.ts';

export interface ImportedTask {
  id: string;
  title: string;
  status: 'pending' | 'completed';
  needs: string[];
  /** The ids that its items have in the list. */
  items: string[];
  /** Those of the items that only run the tests or commit, and are ticked with it. */
  chores: string[];
  /** Those of the items for a person that it needs. */
  waitsFor: string[];
  /** It only runs checks, so it may complete without changing a file. */
  noChange: boolean;
}

interface Setting {
  slug: string;
  /** The list's path from the repository's top, where it lies inside. */
  path: string | undefined;
  verification: readonly string[];
  /** The files that an agent should read for these items. */
  contextOf?(items: readonly ListItem[]): Pick<ContextEntry, 'kind' | 'path'>[];
  /** Documents that no workspace will have, by name. */
  enclosures?: ReadonlyMap<string, string>;
}

/** The list's own words are kept as they were written, which no formatter or linter is to hold against the Spec. */
const UNLINTED = '<!-- markdownlint-disable -->';
const TITLE_LIMIT = 100;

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
    const { lead, items, needs, chores, waitsFor } = group;
    const task: ImportedTask = {
      id: ids.get(group) ?? '',
      title: oneLine(lead.text, TITLE_LIMIT),
      status: lead.done ? 'completed' : 'pending',
      needs: [...needs].map((need) => ids.get(need) ?? '').sort(),
      items: items.map(({ id }) => id),
      chores: chores.map(({ id }) => id),
      waitsFor: waitsFor.map(({ id }) => id),
      noChange: items.length === 1 && onlyChecks(lead.text),
    };
    files.set(`${task.id}.md`, taskFile(task, group, list, setting));
    return task;
  });

  const { slug, path, enclosures = new Map() } = setting;
  const title = verbatim(`# ${oneLine(list.title) || slug}`);
  const from = `Imported from a ${list.format} list${path === undefined ? '' : `, ${codeSpan(oneLine(path))}`}.`;
  const nodes = tasks.map(({ id, needs }) => ({ id, file: `${id}.md`, needs }));
  const enclosed = [...enclosures].flatMap(([name, text]) => [`## ${codeSpan(oneLine(name))}`, quoted(text)]);
  files.set(PRD, markdownFile({ spec: slug, status: 'active' }, [title, from, quoted(list.overview), ...enclosed]));
  files.set(MANIFEST, markdownFile({ schema: MANIFEST_SCHEMA, spec: slug, graph: { nodes } }, [title]));
  return { tasks, files };
}

function taskFile(
  task: ImportedTask,
  { lead, items, chores, waitsFor }: Group,
  list: TaskList,
  setting: Setting,
): string {
  const { path, verification } = setting;
  const refTo = ({ id, text, path: own }: ListItem): ItemRef => ({
    id,
    text,
    path: path && own !== path ? own : undefined,
  });
  const imported: Origin = {
    format: list.format,
    path,
    tag: list.tag,
    done_as: list.doneAs,
    items: [...items, ...chores].map(refTo),
    waits_for: waitsFor.length > 0 ? waitsFor.map(refTo) : undefined,
  };
  const fields = { status: task.status, type: typeOf(lead), expect: task.noChange ? 'no-change' : undefined, imported };
  const criteria = items.flatMap((item) => item.criteria ?? []).map((criterion) => `- ${inOneLine(criterion)}`);
  const context = lead.done ? [] : (setting.contextOf?.(items) ?? []);
  const source = path && codeSpan(oneLine(lead.path ?? path));
  return markdownFile(fields, [
    verbatim(`# Task ${task.id.replace('task_', '')}: ${task.title}`),
    '## Overview',
    items.length > 1 ? 'Write the tests that come first below, then the code that makes them pass.' : '',
    ...items.map(({ id, text, details, surroundings }) =>
      quoted(paragraphs(`**${id}** ${text}`, details, surroundings)),
    ),
    ...chores.map(({ id, text }) => quoted(`**${id}** ${text}`)),
    chores.length > 0 ? 'Roundfix runs the Verification and makes the commit itself.' : '',
    source ? `This comes from ${source}, where Roundfix ticks it once it lands.` : '',
    ...section('Acceptance Criteria', verbatim(criteria.join('\n'))),
    ...section('Context', context.map(({ kind, path }) => `- ${kind}: ${codeSpan(path)}`).join('\n')),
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
  return verbatim(lines.map((line) => `> ${line.replaceAll('\0', '')}`.trimEnd()).join('\n'));
}

/** A bullet's text, which may not open a block of its own. */
function inOneLine(text: string): string {
  return oneLine(text, text.length + 1).replace(/^(?=[<#>|~=_*+-](?!\*?[\p{L}\d])|<|```)/u, '\\');
}

function verbatim(block: string): string {
  return block && `<!-- prettier-ignore -->\n${block}`;
}

function section(title: string, content: string): string[] {
  return content === '' ? [] : [`## ${title}`, content];
}

function markdownFile(fields: object, blocks: readonly string[]): string {
  return `${renderFrontmatter(fields)}\n${paragraphs(UNLINTED, ...blocks)}\n`;
}
