import { isRecord } from '../../system/is-record.ts';
import { requireFewTasks } from '../manifest.ts';
import { describeFields, parseJson, recordsOf, scalarOf, scalarsOf, withValues } from './json.ts';
import { findItem, type ItemRef, type ListItem, type TaskList } from './task-list.ts';
import { meansDone, whyShelved } from './wording.ts';

type Story = Record<string, unknown>;

const STORIES = /^(?:user_?)?stories$/i;
const PRIORITIES = ['critical', 'high', 'medium', 'low'];

/** The path to a Ralph file's stories: `userStories`, or any list whose entries say whether they pass. */
export function storiesPath(data: unknown): string[] | undefined {
  const passes = (value: unknown): boolean => recordsOf(value).some((story) => 'passes' in story);
  if (!isRecord(data)) return passes(data) ? [] : undefined;
  const keys = Object.keys(data).filter((key) => Array.isArray(data[key]));
  const key = keys.find((name) => STORIES.test(name)) ?? keys.find((name) => passes(data[name]));
  return key === undefined ? undefined : [key];
}

/** Reads a `prd.json`. A Ralph loop takes one story at a time, by priority. */
export function readRalph(text: string, file: string): TaskList {
  const { stories, about } = open(text, file);
  const { project, projectName, name, title, branchName: _branch, ...rest } = about;
  const ranked = stories.map((story, index) => ({ item: toItem(story, index), rank: rankOf(story) }));
  return {
    format: 'ralph',
    title: scalarOf(title ?? name ?? project ?? projectName),
    overview: describeFields(rest),
    order: 'written',
    items: ranked.sort((a, b) => a.rank - b.rank).map(({ item }) => item),
    leftOut: [],
  };
}

/** The last part of the branch that the loop was to work on. */
export function ralphName(text: string, file: string): string {
  return scalarOf(open(text, file).about.branchName).split('/').at(-1) ?? '';
}

export function tickRalph(text: string, wanted: readonly ItemRef[], file: string): string {
  const { stories, path } = open(text, file);
  const items = stories.map(toItem);
  const edits = wanted.flatMap((ref) => {
    const item = findItem(items, ref);
    if (!item || item.done) return [];
    const index = items.indexOf(item);
    const story = stories[index] ?? {};
    const values = {
      ...(('passes' in story || !('status' in story)) && { passes: true }),
      ...('status' in story && { status: 'done' }),
    };
    return [{ path: [...path, index], values }];
  });
  return withValues(text, edits);
}

function open(text: string, file: string): { stories: Story[]; path: string[]; about: Story } {
  const data = parseJson(text, file);
  const path = storiesPath(data) ?? [];
  const { [path[0] ?? '']: listed = data, ...about } = isRecord(data) ? data : {};
  const stories = Array.isArray(listed) ? listed.map((story) => (isRecord(story) ? story : { title: story })) : [];
  requireFewTasks(stories.length, file);
  return { stories, path, about };
}

function toItem(story: Story, index: number): ListItem {
  const { id, title, name, passes, status, priority: _priority, ...others } = story;
  const { acceptanceCriteria, acceptance_criteria, dependsOn, depends_on, dependencies, blockedBy, ...rest } = others;
  const criteria = [acceptanceCriteria ?? acceptance_criteria ?? []].flat();
  const done = 'passes' in story ? String(passes) === 'true' : meansDone(scalarOf(status));
  return {
    id: scalarOf(id) || String(index + 1),
    text: (scalarOf(title ?? name) || scalarOf(rest.description) || `Story ${index + 1}`).replace(/\s+/g, ' '),
    done,
    details: describeFields(rest),
    criteria: criteria.map((criterion) => scalarOf(criterion) || JSON.stringify(criterion)),
    needs: [dependsOn, depends_on, dependencies, blockedBy].flatMap(scalarsOf),
    skip: done ? undefined : whyShelved(scalarOf(status)),
  };
}

/** `1`, `"P1"` or `"high"`. A story with none goes last. */
function rankOf({ priority }: Story): number {
  const written = scalarOf(priority).toLowerCase();
  const rank = PRIORITIES.includes(written)
    ? PRIORITIES.indexOf(written)
    : Number.parseFloat(written.replace(/^p/, ''));
  return Number.isNaN(rank) ? Number.MAX_SAFE_INTEGER : rank;
}
