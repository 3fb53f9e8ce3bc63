import { requireFewTasks } from '../manifest.ts';
import { blocksOf, plainLabel } from '../markdown.ts';
import { type Checkbox, dedent, type Heading, isTicked, type Outline, readOutline, withTicks } from './checkboxes.ts';
import { type ItemLine, namedFiles, readItemLine, writesTests } from './item-line.ts';
import { inWaves } from './kiro-waves.ts';
import { NUMBERED, readHeadings, STAGE_HEADINGS, TASK_HEADINGS } from './plan-headings.ts';
import { type ItemRef, type ListFormat, type ListItem, paragraphs, type TaskList } from './task-list.ts';
import { asksToBuild, isForPerson, isUnderPerson } from './wording.ts';

/** A checkbox that could be an item. */
interface Leaf extends ItemRef {
  box: Checkbox;
  line: ItemLine;
}

const OUTCOMES =
  /^\W*(?:\d+\W+)?(?:success (?:metrics|criteria)|(?:exit|acceptance|completion) criteria|definition of done)\b/;
/** How much of what a section says is repeated in each of its Tasks. */
const [INTRO_LINES, INTRO_LIMIT] = [60, 2000];
/** Written order already puts the start of a long range before its end, so only this many of its items are named. */
const RANGE_TAIL = 32;
const DEEPEST_ID = 8;

/** Reads a Spec Kit, Kiro or OpenSpec `tasks.md`, a plan with a heading for each task, or any Markdown checklist. */
export function readMarkdownList(text: string, file: string): TaskList {
  const outline = readOutline(text, file);
  const { format, items, leftOut } = readItems(outline, file);
  requireFewTasks(items.length, file);
  const title = outline.headings.find(({ level }) => level === 1);
  const summary = outline.headings.find((heading) => plainLabel(heading.text) === 'overview');
  const overview = [title, summary].map((heading) => dedent(heading?.intro ?? []));
  return {
    format,
    title: title?.text.replace(/^(?:tasks|implementation plan):\s*/i, '') ?? '',
    overview: overview.filter(Boolean).join('\n\n'),
    order: 'written',
    items,
    leftOut,
  };
}

/** Ticks `wanted`, and each parent whose last open item that was. One that can no longer be found is passed over. */
export function tickMarkdownList(text: string, wanted: readonly ItemRef[], file: string): string {
  const candidates = candidatesOf(readOutline(text, file));
  const ticked = new Set<Checkbox>();
  const isOpen = (box: Checkbox): boolean => !isTicked(box) && !ticked.has(box);
  // A stored title may still have its `Task 1:` or its asterisks.
  const bare = (title: string): string => readItemLine(title).text.replaceAll('*', '');
  for (const { id, text: title } of wanted) {
    const same = candidates.filter((leaf) => bare(leaf.text) === bare(title));
    const leaf =
      same.find((one) => one.id === id) ??
      same.find(({ box }) => isOpen(box)) ??
      (same.length === 0 ? candidates.find(({ line }) => line.id === id) : undefined);
    if (!leaf || !isOpen(leaf.box)) continue;
    const steps = hasSteps(leaf.box) ? descendants(leaf.box).filter((step) => !isForPerson(step.text)) : [];
    for (const box of [leaf.box, ...steps].filter(isOpen)) ticked.add(box);
    let { parent } = leaf.box;
    for (; parent?.children.every((child) => child.starred || !isOpen(child)); parent = parent.parent) {
      if (isOpen(parent) && !hasOwnWork(parent)) ticked.add(parent);
    }
  }
  return withTicks(text, [...ticked]);
}

function readItems(outline: Outline, file: string): Pick<TaskList, 'format' | 'items' | 'leftOut'> {
  const isStep = ({ parent }: Checkbox): boolean => parent !== undefined && (hasSteps(parent) || isStep(parent));
  const leaves = candidatesOf(outline).filter(
    ({ box }) => (hasSteps(box) || hasOwnWork(box) || box.children.length === 0) && !isStep(box),
  );
  requireFewTasks(leaves.length, file);
  const format = detectFormat(outline, leaves, file);
  const plan = readHeadings(outline, format === 'checklist' ? [...TASK_HEADINGS, NUMBERED] : TASK_HEADINGS);
  const hasOwnIds =
    plan.leftOut.some(({ text }) => /^[T\d]/.test(readItemLine(text).id ?? '')) && format !== 'checklist';
  if (plan.items.length > 0 && !hasOwnIds) return { format: 'plan', ...plan };

  const [needsOf, sectionOf] = [needsAmong(leaves), sectionsAmong(outline.headings)];
  const items = leaves.map((leaf) => toItem(leaf, format, needsOf(leaf), sectionOf(leaf.box)));
  const stages = leaves.every(({ box }) => isAfterthought(box)) ? readHeadings(outline, STAGE_HEADINGS) : undefined;
  if (stages?.items.length) return { format: 'plan', ...stages };
  return {
    format,
    items: format === 'kiro' ? inWaves(items, blocksOf(outline.blocks, 'code'), file) : items,
    leftOut: [],
  };
}

/** The boxes with none indented under them, and those whose boxes are only steps or tests. Then `2.1` is made a child of `2`. */
function candidatesOf({ boxes }: Outline): Leaf[] {
  const lines = boxes.map((box) => ({ box, line: readItemLine(box.text), isLeaf: box.children.length === 0 }));
  const candidates = lines.filter(({ box, isLeaf }) => isLeaf || hasSteps(box) || hasOwnWork(box));
  const written = new Set(candidates.map(({ line }) => line.id));
  const taken = new Set<string>();
  let count = 0;
  const leaves = candidates.map(({ box, line, isLeaf }) => {
    // Lists that count from 1 in each section repeat their ids.
    const position = isLeaf ? String(++count) : `line ${box.index + 1}`;
    const id = line.id && !taken.has(line.id) ? line.id : written.has(position) ? `#${position}` : position;
    taken.add(id);
    return { box, line, id, text: line.text };
  });
  adoptByNumber(lines);
  return leaves;
}

function adoptByNumber(lines: readonly Pick<Leaf, 'box' | 'line'>[]): void {
  let open: (typeof lines)[number][] = [];
  for (const entry of lines.filter(({ line }) => line.id)) {
    const { box, line } = entry;
    open = open.filter(
      (above) => line.id?.startsWith(`${above.line.id}.`) && above.box.under.every((one) => box.under.includes(one)),
    );
    const parent = open.at(-1)?.box;
    if (parent && box.parent !== parent) {
      if (box.parent) box.parent.children = box.parent.children.filter((child) => child !== box);
      box.parent = parent;
      parent.children.push(box);
    }
    open.push(entry);
  }
}

/** `T004` and `Task 4:` name a task, so the boxes under one are its steps unless they have such names too. */
function hasSteps({ text, children }: Checkbox): boolean {
  const isNamed = (line: string): boolean =>
    /^\W*(?:T-?\d+|task \d+)/i.test(line) && readItemLine(line).id !== undefined;
  return children.length > 0 && isNamed(text) && !children.some((child) => isNamed(child.text));
}

/** Kiro puts the work in the parent where its children only test it. As a mere heading, that work would be lost. */
function hasOwnWork({ text, children }: Checkbox): boolean {
  const { id, text: title } = readItemLine(text);
  if (children.length === 0 || id === undefined || /\btest/i.test(title)) return false;
  const onlyTests = children.every((child) => child.starred || writesTests(readItemLine(child.text).text));
  return onlyTests && (asksToBuild(title) || children.every(({ starred }) => starred));
}

function descendants({ children }: Checkbox): Checkbox[] {
  return children.flatMap((child) => [child, ...descendants(child)]);
}

/** A box that says how the work will be judged. */
function isAfterthought({ under }: Checkbox): boolean {
  const judges = /^\W*(?:\d+\W+)?(?:(?:manual|final) )?(?:verification|validation|testing)(?: checklist)?$/;
  return under.some(({ text }) => OUTCOMES.test(plainLabel(text)) || judges.test(plainLabel(text)));
}

function detectFormat({ boxes }: Outline, leaves: readonly Leaf[], file: string): ListFormat {
  const most = (pattern: RegExp): boolean =>
    leaves.filter(({ line }) => pattern.test(line.id ?? '')).length * 2 >= Math.max(leaves.length, 1);
  if (most(/^T/) || leaves.some(({ line }) => /^T0\d\d/.test(line.id ?? ''))) return 'spec-kit';
  if (/(?:^|\/)\.kiro\//.test(file)) return 'kiro';
  if (/(?:^|\/)openspec\//.test(file)) return 'openspec';
  const numbered = boxes.filter(({ text, parent }) => !parent && /^\d+\.\s/.test(text));
  const cites = ({ starred, details }: Checkbox): boolean =>
    starred || details.some((line) => /Requirements?:/.test(line));
  if (numbered.some(({ children }) => children.length > 0) || (numbered.length > 0 && boxes.some(cites))) return 'kiro';
  return most(/^\d+\./) ? 'openspec' : 'checklist';
}

function toItem(leaf: Leaf, format: ListFormat, needs: string[], ownSection: Heading | undefined): ListItem {
  const { box, line, id, text } = leaf;
  const sections = box.under.filter(({ level }) => level > 1);
  // Real lists mark tasks on one file with [P], and tests that need their neighbour's code.
  const parallel = line.tags.includes('p') && namedFiles(text).length > 0 && !writesTests(text);
  const steps = (hasSteps(box) ? descendants(box) : []).flatMap((step) => [
    `${' '.repeat(step.indent)}- [${step.mark || ' '}] ${step.text}`,
    ...step.details,
  ]);
  return {
    id,
    text,
    done: isTicked(box),
    details: paragraphs(dedent([...box.details, ...steps]), dedent(ownSection?.intro ?? [])),
    surroundings: paragraphs(...surroundings(box, sections)),
    needs,
    phase: sections[0]?.text,
    amongTests: line.tags.includes('test') ? 'first' : amongTests(sections.at(-1), format),
    alongside: parallel ? `under ${sections.at(-1)?.text}` : undefined,
    forPerson: sections.some((heading) => isUnderPerson(heading.text, text)),
    skip: whySkipped(leaf, format),
  };
}

function surroundings(box: Checkbox, sections: readonly Heading[]): string[] {
  const parts = sections.toReversed().map(({ text, intro }) => [text, dedent(intro.slice(0, INTRO_LINES))]);
  const parents: string[][] = [];
  for (let { parent } = box; parent; parent = parent.parent)
    parents.push([parent.text, dedent(parent.details.slice(0, INTRO_LINES))]);
  return [...parents, ...parts].map(([name, about = '']) =>
    `Part of: ${name}\n\n${about.slice(0, INTRO_LIMIT)}`.trim(),
  );
}

function amongTests(heading: Heading | undefined, format: ListFormat): ListItem['amongTests'] {
  if (!heading || !/\btests?\b/i.test(heading.text)) return undefined;
  const said = [heading.text, ...heading.intro.slice(0, INTRO_LINES)].join(' ');
  if (/\b(?:fail|failing|first|TDD)\b/i.test(said)) return 'first';
  return format === 'spec-kit' ? 'unstated' : undefined;
}

function whySkipped({ box, line, text }: Leaf, format: ListFormat): string | undefined {
  if (text === '') return 'it has no text';
  if (format === 'spec-kit' && !line.id) return 'it has no task id';
  if (format !== 'spec-kit' && box.under.some((heading) => OUTCOMES.test(plainLabel(heading.text))))
    return 'it is an outcome, not a piece of work';
  if (isTicked(box)) return undefined;
  // Kiro marks the task that it is working on.
  if (box.mark !== '' && !(format === 'kiro' && /[-~]/.test(box.mark)))
    return `[${box.mark}] means neither open nor done`;
  if (box.starred || box.parent?.starred) return 'it is marked optional';
  if (format === 'kiro' && /^(?:final )?checkpoint\b/i.test(text)) return 'a checkpoint changes nothing';
  return undefined;
}

/** Gives the ids that an item needs. A reference to a parent, or to a range, stands for every item in it. */
function needsAmong(leaves: readonly Leaf[]): (leaf: Leaf) => string[] {
  const spans = new Map<string, { first: number; last: number }>();
  for (const [index, { id }] of leaves.entries()) {
    const parts = id.split('.', DEEPEST_ID);
    const names = [id, ...parts.map((_, depth) => parts.slice(0, depth + 1).join('.'))];
    for (const name of names) spans.set(name, { first: spans.get(name)?.first ?? index, last: index });
  }
  return (leaf) =>
    leaf.line.needs.flatMap(([from, to]) => {
      const [first, last] = [spans.get(from)?.first, spans.get(to)?.last];
      if (first === undefined || last === undefined || last < first) return [...new Set([from, to])];
      const named = leaves.slice(Math.max(first, last + 1 - RANGE_TAIL), last + 1);
      return named.filter((other) => other !== leaf).map(({ id }) => id);
    });
}

/** Finds the section that spells out an item of a summary: it has the item's text, or its number and first word. */
function sectionsAmong(headings: readonly Heading[]): (box: Checkbox) => Heading | undefined {
  const names = (text: string): string[] => [plainLabel(text), ...(/^\d[\d.]* \S+/.exec(plainLabel(text)) ?? [])];
  const named = new Map(headings.flatMap((heading) => names(heading.text).map((name) => [name, heading] as const)));
  return ({ text, under }) =>
    names(text)
      .map((name) => named.get(name))
      .find((heading) => heading && !under.includes(heading));
}
