import { posix } from 'node:path';
import { bodyOffset, parseFrontmatter } from '../frontmatter.ts';
import { dedent } from './checkboxes.ts';
import { scalarsOf } from './json.ts';
import { findItem, type ItemRef, type ListFile, type ListItem, paragraphs, type TaskList } from './task-list.ts';

/** A `<task>` element, or the `<feature>` of a TDD plan. `tagEnd` is the offset of the `>` that ends its opening tag. */
interface Element extends ItemRef {
  type: string;
  marked: boolean;
  body: string;
  tagEnd: number;
}

interface GsdPlan extends ListFile {
  /** GSD takes a plan for done once its summary exists. */
  hasSummary: boolean;
}

export const GSD_PLAN = /(?:^|-)PLAN\.md$/;
// The tags hold Markdown and code with bare `<` and `&`, which no XML parser would accept.
const TASK = /^([ \t]*<(task|feature)(?:\s[^<>]*)?)>([\s\S]*?)<\/\2>/gm;
const DEPENDS_ON = /^depends_on:.*(?:[\r\n]+(?:[ \t\]]|- ).*)*/m;
const STATUS = /\sstatus=["']([^"']*)["']/;

export function isGsdPlan(text: string): boolean {
  return /^[ \t]*<(?:tasks|objective)>/m.test(text) && /^[ \t]*<(?:task|feature)[\s>]/m.test(text);
}

export function summaryOf(plan: string): string {
  return plan.replace(/(?:PLAN)?\.md$/i, 'SUMMARY.md');
}

/**
 * Reads plans that are in the order of their names. A plan's tasks are in a row, and a phase follows the one before.
 * `finished` are the paths of other plans, which are done.
 */
export function readGsd(plans: readonly GsdPlan[], finished: readonly string[]): TaskList {
  const items: ListItem[] = [];
  const ends = new Map<string, string[]>();
  const known = [...plans.map(nameOf), ...finished.map((path) => nameOf({ path }))];
  let [earlierPhase, thisPhase]: [string[], string[]] = [[], []];
  const chains = plans.map((plan, index) => {
    const previous = plans[index - 1];
    if (previous && posix.dirname(previous.path) !== posix.dirname(plan.path))
      [earlierPhase, thisPhase] = [thisPhase, []];
    thisPhase.push(nameOf(plan));
    // Models write the other keys freely, and GSD's own reader takes much that is not YAML.
    const entry = DEPENDS_ON.exec(plan.text.slice(0, bodyOffset(plan.text, plan.path)))?.[0] ?? '';
    const { fields } = parseFrontmatter(`---\n${entry}\n---\n`, plan.path);
    const unstated = previous && !('depends_on' in fields) ? [nameOf(previous)] : [];
    const after = [
      ...earlierPhase,
      ...unstated,
      ...scalarsOf(fields.depends_on).map((need) => planNamed(need, plan, known)),
    ];
    const chain = itemsOf(plan);
    ends.set(
      nameOf(plan),
      chain
        .filter(holdsBack)
        .slice(-1)
        .map(({ id }) => id),
    );
    return { chain, after };
  });
  for (const { chain, after } of chains) {
    let needs = after.flatMap((name) => ends.get(name) ?? (known.includes(name) ? [] : [`plan ${name}`]));
    for (const { type, ...item } of chain) {
      items.push({ ...item, needs });
      if (holdsBack({ type })) needs = [item.id];
    }
  }
  const overview = plans.length === 1 ? tagIn(plans[0]?.text ?? '', 'objective') : '';
  return { format: 'gsd', title: '', overview, order: 'declared', items, leftOut: [] };
}

export function tickGsdPlan(text: string, wanted: readonly ItemRef[], file: string): string {
  const elements = elementsIn({ path: file, text });
  const open = wanted.flatMap((ref) => findItem(elements, ref) ?? []).filter(({ marked }) => !marked);
  return open
    .sort((a, b) => b.tagEnd - a.tagEnd)
    .reduce((edited, { tagEnd }) => {
      const start = edited.lastIndexOf('<', tagEnd);
      return `${edited.slice(0, start)}${edited.slice(start, tagEnd).replace(STATUS, '')} status="done"${edited.slice(tagEnd)}`;
    }, text);
}

/** The summary that tells GSD that a plan is done, once each of its tasks is. */
export function gsdSummary(plan: ListFile): string | undefined {
  const elements = elementsIn(plan);
  if (elements.length === 0 || !elements.every(({ marked }) => marked)) return undefined;
  return `# Plan ${nameOf(plan)} summary\n\nEvery task of this plan has landed. Each Task of its Roundfix Spec holds the\nresult.\n`;
}

/** A person's look at finished work holds nothing back, whereas their decision or action does. */
function holdsBack({ type }: { type: string }): boolean {
  return type !== 'checkpoint:human-verify';
}

function itemsOf(plan: GsdPlan): (Omit<ListItem, 'type' | 'needs'> & { type: string })[] {
  const objective = tagIn(plan.text, 'objective');
  return elementsIn(plan).map(({ id, text, type, marked, body }) => ({
    id,
    text,
    type,
    path: plan.path,
    done: marked || plan.hasSummary,
    details: dedented(body.replace(/<(name|done|acceptance_criteria)>[\s\S]*?<\/\1>/g, '')),
    surroundings: paragraphs(`Part of: plan ${nameOf(plan)}`, objective),
    criteria: ['acceptance_criteria', 'done'].flatMap((tag) => criteriaIn(tagIn(body, tag))),
    forPerson: type.startsWith('checkpoint'),
  }));
}

function elementsIn(plan: ListFile): Element[] {
  const found = [...plan.text.matchAll(TASK)];
  const tasks = found.filter((element) => element[2] === 'task');
  return (tasks.length > 0 ? tasks : found).map(({ 1: tag = '', 3: body = '', index }, position) => {
    const [name = ''] = ['name', 'decision', 'what-built', 'action'].map((one) => tagIn(body, one)).filter(Boolean);
    return {
      id: `${nameOf(plan)}.${position + 1}`,
      text: name.replace(/^Task [\w.]+:\s*/i, '').replace(/\s+/g, ' ') || `Task ${position + 1}`,
      type: /\stype=["']([^"']*)/.exec(tag)?.[1] ?? 'auto',
      marked: /^(?:done|completed?)$/i.test(STATUS.exec(tag)?.[1] ?? ''),
      body,
      tagEnd: index + tag.length,
    };
  });
}

function tagIn(text: string, name: string): string {
  return dedented(new RegExp(`<${name}>([\\s\\S]*?)</${name}>`).exec(text)?.[1] ?? '');
}

function dedented(text: string): string {
  return dedent(text.split(/\r\n?|\n/).map((line) => line.trimEnd())).trim();
}

function criteriaIn(text: string): string[] {
  return text.split(/^\s*[-*] /m).flatMap((criterion) => criterion.trim() || []);
}

/** `01-02` for `01-02-PLAN.md`. */
function nameOf({ path }: { path: string }): string {
  return posix.basename(path).replace(/-?(?:PLAN)?\.md$/i, '') || posix.basename(posix.dirname(path));
}

/** `depends_on` has `01-02`, that plan's file name, or only its number within the phase. */
function planNamed(written: string, from: ListFile, known: readonly string[]): string {
  const numbers = (name: string): string => (name.match(/\d+/g) ?? []).map(Number).join('-');
  const name = /^\d+$/.test(written) ? nameOf(from).replace(/\d+$/, written) : written.replace(/-?PLAN(?:\.md)?$/, '');
  return known.find((other) => numbers(other) === numbers(name)) ?? name;
}
