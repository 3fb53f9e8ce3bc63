import { splitLines } from '../line-ends.ts';
import { requireFewTasks } from '../manifest.ts';
import { plainLabel } from '../markdown.ts';
import { type Checkbox, dedent, type Heading, isTicked, type Outline, readOutline, withTicks } from './checkboxes.ts';
import { referencesIn, withoutEmphasis } from './item-line.ts';
import { asDone, findStatus, type StatusLine } from './status-line.ts';
import { findItem, type ItemRef, type LeftOut, type ListItem, paragraphs } from './task-list.ts';
import { isForPerson, meansDone, whyShelved } from './wording.ts';

/** A heading that names a task, with all that is under it. */
interface Section extends ItemRef {
  heading: Heading;
  lines: string[];
  steps: Checkbox[];
  /** Its boxes in a summary elsewhere. */
  summaries: Checkbox[];
  status?: StatusLine;
  /** What its heading says of its status. */
  mark: string;
}

const NUMBER = String.raw`(?<id>[A-Z]?\d+(?:[.-]\d+)*[a-z]?)(?![\p{L}\d])`;
const named = (words: string): RegExp =>
  new RegExp(String.raw`^(?:\[.?\]|[^\p{L}\d])*(?:${words})[ #-]{0,2}${NUMBER}[\s:：.)–—-]*(?<title>.*)$`, 'isu');

/** What plans call their tasks. */
export const TASK_HEADINGS = [
  named('task|tarefa|tarea|tâche|aufgabe|задача|任务|タスク|iteration|story|US|T(?=-?\\d\\d)'),
];
/** `### 3. Title`, where it stands right under `## Tasks`. */
export const NUMBERED = named('(?=\\d+[.:)] )');
/** These group the boxes under them, and are tasks only in a plan that has none. */
export const STAGE_HEADINGS = [named('step'), named('unit|work item|pr|commit'), named('phase|stage|milestone')];

const MARK =
  /\s*(?:[([]\W*(done|completed?|skipped|cancell?ed|deferred|dropped)\b[^()[\]]{0,60}[)\]]|[-–—]\s*(done|completed?)|[✅✓✔☑]\ufe0f?\s*(?:done|completed?)?)\s*$/iu;
const DEPENDS = /^\W*(?:depends on|dependencies|blocked by|requires|prerequisites?)\W*:(.*)$/i;
const INTRO_LINES = 60;

/** The items of a plan in which each heading of that kind is one. There are none where it has no such heading. */
export function readHeadings(outline: Outline, kinds: readonly RegExp[]): { items: ListItem[]; leftOut: LeftOut[] } {
  const sections = sectionsOf(outline, kinds);
  const used = new Set(sections.flatMap(({ steps, summaries }) => [...steps, ...summaries]));
  const isStray = (box: Checkbox): boolean => !used.has(box) && !box.parent && !isTicked(box);
  const leftOut = outline.boxes
    .filter(isStray)
    .map(({ index, text }) => ({ id: `line ${index + 1}`, text, why: 'it is under no task heading' }));
  const related = new Set(sections.flatMap(({ heading }) => [...heading.under, heading]));
  const isStage = ({ text }: Heading): boolean => STAGE_HEADINGS.some((kind) => kind.test(withoutEmphasis(text)));
  const others = outline.headings.filter(
    (heading) =>
      isStage(heading) &&
      !related.has(heading) &&
      !heading.under.some((above) => isStage(above) || sections.some((one) => one.heading === above)),
  );
  for (const { index, text } of others)
    leftOut.push({ id: `line ${index + 1}`, text, why: 'it holds no task heading' });
  return { items: sections.map((section) => toItem(section, sections)), leftOut };
}

/** Ticks a task's steps, less those for a person. Where nothing else would show it done, its heading says so. */
export function tickPlan(text: string, wanted: readonly ItemRef[], file: string): string {
  const outline = readOutline(text, file);
  const sections = sectionsOf(outline, [...TASK_HEADINGS, NUMBERED, ...STAGE_HEADINGS]);
  requireFewTasks(sections.length, file);
  const open = wanted.flatMap((ref) => findItem(sections, ref) ?? []).filter((section) => !isDone(section));
  const boxes = open.flatMap((section) => [...agentSteps(section), ...section.summaries]);
  const lines = splitLines(withTicks(text, boxes));
  for (const section of open) {
    const { heading, status, summaries } = section;
    const line = lines[heading.index] ?? '';
    if (status) lines[status.index] = asDone(lines[status.index] ?? '', status);
    if (/^[#\s*]*\[ ?\]/.test(line)) lines[heading.index] = line.replace(/\[ ?\]/, '[x]');
    else if (!status && summaries.length + agentSteps(section).length === 0)
      lines[heading.index] = line.replace(heading.text, (words) => `${words} (done)`);
  }
  return lines.join('');
}

/** By the first of `kinds` that the plan has. */
function sectionsOf(outline: Outline, kinds: readonly RegExp[]): Section[] {
  const { lines, boxes } = outline;
  const titles = outline.headings.filter(({ level }) => level === 1);
  const isOf = (kind: RegExp, { text, level, under }: Heading): boolean =>
    // A lone `# Task 7` is the document's title.
    (level > 1 || titles.length > 1) &&
    read(kind, text) !== undefined &&
    (kind !== NUMBERED || (level > 2 && /^(?:implementation )?tasks$/.test(plainLabel(under.at(-1)?.text ?? ''))));
  const kind = kinds.find((one) => outline.headings.some((heading) => isOf(one, heading)));
  if (!kind) return [];
  const shown = outline.headings.filter((heading) => isOf(kind, heading));
  const hidden = hiddenByFences(shown, lines, kind);
  const [tasks, headings] = [inOrder([...shown, ...hidden]), inOrder([...outline.headings, ...hidden])];
  const parents = new Set(tasks.flatMap(({ under }) => under));
  const taken = new Map<string, number>();
  const sections = tasks
    .filter((heading) => !parents.has(heading))
    .map((heading): Section => {
      const { id: written = '', title = '' } = read(kind, heading.text) ?? {};
      const end =
        headings.find(({ index, level }) => index > heading.index && level <= heading.level)?.index ?? lines.length;
      const [mark, word = 'done'] = [...(MARK.exec(title) ?? [])].filter(Boolean);
      const isStruck = /^(?:\[x\]|\W*[✅✓✔☑]|~~)/iu.test(heading.text);
      // Plans that count from 1 in each phase repeat their ids.
      const count = (taken.get(written) ?? 0) + 1;
      taken.set(written, count);
      return {
        id: count > 1 ? `${written}#${count}` : written,
        text:
          withoutEmphasis(title).replace(MARK, '').replaceAll('~~', '').trim() ||
          withoutEmphasis(heading.text).replace(MARK, ''),
        heading,
        lines: lines.slice(heading.index + (lines[heading.index]?.includes('#') ? 1 : 2), end),
        steps: boxes.filter(({ index }) => index > heading.index && index < end),
        summaries: [],
        status: findStatus(lines, heading.index + 1, end),
        mark: mark || isStruck ? word : '',
      };
    });
  const inside = new Set(sections.flatMap(({ steps }) => steps));
  for (const box of boxes.filter((one) => !inside.has(one))) {
    const { id, title = withoutEmphasis(box.text) } = read(kind, box.text) ?? {};
    (sections.find(({ text }) => text === title) ?? sections.find((one) => one.id === id))?.summaries.push(box);
  }
  return sections;
}

function read(kind: RegExp, text: string): Record<string, string> | undefined {
  return kind.exec(withoutEmphasis(text))?.groups;
}

function inOrder(headings: readonly Heading[]): Heading[] {
  return headings.toSorted((a, b) => a.index - b.index);
}

/** A fence inside a fence turns the text after it into code. The heading that the numbering then lacks is still a task. */
function hiddenByFences(shown: readonly Heading[], lines: readonly string[], kind: RegExp): Heading[] {
  const hidden: Heading[] = [];
  const numberOf = (text = ''): number => Number(read(kind, text)?.id);
  for (const [at, before] of shown.entries()) {
    const after = shown[at + 1];
    const marks = `${'#'.repeat(before.level)} `;
    let next = numberOf(before.text) + 1;
    for (
      let index = before.index + 1;
      index < (after?.index ?? lines.length) && next !== numberOf(after?.text);
      index++
    ) {
      const text = lines[index]?.startsWith(marks) ? lines[index]?.slice(marks.length) : undefined;
      if (text === undefined || numberOf(text) !== next) continue;
      hidden.push({ ...before, index, text, intro: [] });
      next++;
    }
  }
  return hidden;
}

function agentSteps({ steps }: Section): Checkbox[] {
  return steps.filter(({ text }) => !isForPerson(withoutEmphasis(text).replace(/^step \w+\W+/i, '')));
}

function isDone(section: Section): boolean {
  const { mark, status, summaries, steps } = section;
  if (meansDone(mark) || meansDone(status?.status ?? '') || summaries.some(isTicked)) return true;
  const required = agentSteps(section).length > 0 ? agentSteps(section) : steps;
  return required.length > 0 && required.every(isTicked);
}

function toItem(section: Section, all: readonly Section[]): ListItem {
  const { id, text, lines, heading, mark, status, steps } = section;
  const stated = lines
    .flatMap((line) => DEPENDS.exec(line)?.[1] ?? [])
    .filter((note) => /^\W*\d|\b(?:tasks?|US|T)[ -]?\d/i.test(note));
  const ranges = stated.flatMap((note) =>
    /^\W*none\b/i.test(note) ? [] : referencesIn(note.replace(/\([^()]*\)/g, '')),
  );
  const indexOf = (name: string): number[] =>
    all.flatMap((one, index) => (`${one.id}.`.toUpperCase().startsWith(`${name}.`) ? [index] : []));
  const needs = ranges.flatMap(([from, to]) => {
    const [first, last] = [indexOf(from)[0], indexOf(to).at(-1)];
    return first === undefined || last === undefined ? [from] : all.slice(first, last + 1).map((one) => one.id);
  });
  const parts = heading.under.filter(({ level }) => level > 1).toReversed();
  const done = isDone(section);
  return {
    id,
    text,
    done,
    details: dedent(lines),
    surroundings: paragraphs(
      ...parts.map((part) => paragraphs(`Part of: ${part.text}`, dedent(part.intro.slice(0, INTRO_LINES)))),
    ),
    needs: needs.filter((need) => need !== id),
    phase: parts.at(-1)?.text,
    forPerson: steps.length > 0 && agentSteps(section).length === 0,
    skip: done ? undefined : whyShelved(mark || (status?.status ?? '')),
  };
}
