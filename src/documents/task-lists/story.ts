// A document that is one piece of work, whose boxes are its steps and its criteria: a BMAD story or a Backlog.md task.
import { posix } from 'node:path';
import { bodyOffset } from '../frontmatter.ts';
import { countLineEnds, splitLines } from '../line-ends.ts';
import { appendSection, blocksOf, plainLabel } from '../markdown.ts';
import { type Checkbox, dedent, type Heading, isTicked, type Outline, readOutline, withTicks } from './checkboxes.ts';
import { withoutEmphasis } from './item-line.ts';
import { asDone, findStatus, type StatusLine } from './status-line.ts';
import type { ListFile, ListItem, TaskList } from './task-list.ts';
import { isForPerson, meansDone, whyShelved } from './wording.ts';

const CRITERIA = /^\W*acceptance criteria\b/;
const STEPS = /^\W*(?:tasks|subtasks)\b/;
/** What agents and reviewers add afterwards. */
const RECORDS = /^(?:status|change log|dev agent record|qa results)\b/;
const TITLE = /^\W*(?:user )?story[ :#-]*(?<id>[A-Z]*-?\d+(?:[.-]\d+)*[a-z]?)[\s:.–—-]*(?<title>.*)$/i;

/** The whole text reaches the agent, so a fence that is never closed loses nothing. */
export function outlineOfWhole(text: string, file: string): Outline {
  return readOutline(text, file, { hidingIsFine: true });
}

export function isStory({ headings, boxes }: Outline): boolean {
  const has = (pattern: RegExp): boolean =>
    headings.some(({ text, level }) => level === 2 && pattern.test(plainLabel(text)));
  const titles = headings.filter(({ text }) => TITLE.test(withoutEmphasis(text)));
  // An epic has a heading for each of its stories, whereas a story may only mention others further down.
  if (titles.filter(({ level }) => level <= (titles[0]?.level ?? 0)).length > 1) return false;
  if ((titles[0]?.level === 1 || has(/^(?:user )?story$/)) && (has(CRITERIA) || has(STEPS))) return true;
  const sections = new Set(boxes.map(({ under }) => under.find(({ text }) => CRITERIA.test(plainLabel(text)))));
  return sections.size === 1 && !sections.has(undefined) && headings[0]?.level === 1 && !sections.has(headings[0]);
}

/** Reads stories that are in the order of their numbers. */
export function readStories(files: readonly ListFile[]): TaskList {
  const taken = new Set<string>();
  const items = files.map((file): ListItem => {
    const { path, text } = file;
    const outline = outlineOfWhole(text, path);
    const heading = withoutEmphasis(outline.headings[0]?.text ?? '');
    const name = posix.parse(path).name;
    const { id = name, title = heading } = TITLE.exec(heading)?.groups ?? {};
    const status = statusOf(outline)?.status ?? '';
    const work = workBoxes(outline);
    const done = meansDone(status) || (status === '' && work.length > 0 && work.every(isTicked));
    const unique = taken.has(id) ? name : id;
    taken.add(unique);
    return {
      id: unique,
      text: title || name,
      path,
      done,
      ...partsOf(file, outline),
      needs: [],
      skip: whyShelved(status),
    };
  });
  return { format: 'story', title: '', overview: '', order: 'written', items, leftOut: [] };
}

export function tickStory(text: string, file: string): string {
  const outline = outlineOfWhole(text, file);
  const status = statusOf(outline);
  if (status && meansDone(status.status)) return text;
  const lines = splitLines(tickWork(text, outline));
  if (status) lines[status.index] = asDone(lines[status.index] ?? '', status);
  return status || workBoxes(outline).length > 0 ? lines.join('') : appendSection(text, 'Status', 'Done');
}

/** Ticks the steps and the criteria, less those for a person. */
export function tickWork(text: string, outline: Outline): string {
  return withTicks(text, workBoxes(outline));
}

/** The criteria of a document, and the rest of its text. */
export function partsOf({ text, path }: ListFile, outline: Outline): Pick<ListItem, 'details' | 'criteria'> {
  const { headings, lines, blocks } = outline;
  const within = (heading: Heading): ((index: number) => boolean) => {
    const next = headings.find(({ index, level }) => index > heading.index && level <= heading.level);
    return (index) => index >= heading.index && index < (next?.index ?? lines.length);
  };
  const titled = (pattern: RegExp) =>
    headings.filter((one) => one.level === 2 && pattern.test(plainLabel(one.text))).map(within);
  const [inCriteria = () => false] = titled(CRITERIA);
  const listed = blocks.filter(({ line, kind }) => inCriteria(line - 1) && kind !== 'html').slice(1);
  // Criteria that are more than a flat list stay in the text as well, whole.
  const isFlat = listed.every(({ kind, depth }) => kind === 'item' && depth === 0);
  const dropped = [...titled(RECORDS), ...(isFlat ? [inCriteria] : [])];
  const start = countLineEnds(text.slice(0, bodyOffset(text, path)));
  const kept = lines.filter(
    (line, index) => index >= start && !dropped.some((has) => has(index)) && !/^<!-- [A-Z:_]+ -->$/.test(line),
  );
  const criteria = blocksOf(listed, 'item').filter(({ depth }) => depth === 0);
  return {
    details: dedent(kept),
    criteria: criteria.map((item) => item.text.replace(/^#\d+ /, '').replace(/\s*<!--.*/s, '')),
  };
}

function workBoxes({ boxes }: Outline): Checkbox[] {
  const isWork = ({ text }: Heading): boolean => [CRITERIA, STEPS].some((pattern) => pattern.test(plainLabel(text)));
  const isPersons = (box?: Checkbox): boolean =>
    box !== undefined &&
    (isForPerson(box.text.replace(/^\W*(?:#|task |subtask )?[\d.]+\W+/i, '')) || isPersons(box.parent));
  return boxes.filter((box) => box.under.some(isWork) && !isPersons(box));
}

/** It is near the top, or has a heading. Any other may be a reviewer's verdict. */
function statusOf({ lines, headings }: Outline): StatusLine | undefined {
  const work = headings.find(({ text }) => CRITERIA.test(plainLabel(text)) || STEPS.test(plainLabel(text)));
  const own = headings.find(({ text }) => plainLabel(text) === 'status');
  return findStatus(lines, 0, work?.index ?? lines.length) ?? (own && findStatus(lines, own.index, own.index + 1));
}
