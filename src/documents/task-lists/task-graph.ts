import { RoundfixError } from '../../system/errors.ts';
import { dependencyOrder, findCycles } from '../task-order.ts';
import { pairFailingTests } from './failing-tests.ts';
import { namedFiles } from './item-line.ts';
import { flattenParents } from './parents.ts';
import type { LeftOut, ListItem, TaskList } from './task-list.ts';
import { isChore, isForPerson } from './wording.ts';

/** The items that become one Task. */
export interface Group {
  /** The item that names it. */
  lead: ListItem;
  /** Any failing tests that it makes pass, then the lead. */
  items: ListItem[];
  /** Items that only run the tests or commit, and are ticked with it. */
  chores: ListItem[];
  needs: Set<Group>;
  /** The items for a person that it needs. */
  waitsFor: ListItem[];
}

const FOR_PERSON = 'it is for a person';

/** Every Task of a stage needs all of the one before, so wider stages would make a graph of quadratic size. */
const WIDEST_STAGE = 16;

/** Turns a list into Tasks in dependency order. Each item is in exactly one of them, or is left out. */
export function groupItems(list: TaskList, file: string): { groups: Group[]; leftOut: LeftOut[] } {
  const leftOut = [...list.leftOut];
  const ordered = inDependencyOrder(flattenParents(list.items), leftOut, file).map(withoutPersons);
  const hosts = placeChores(ordered, list);
  const pairs = pairFailingTests(ordered.filter((item) => !item.skip && !hosts.has(item)));
  const groups: Group[] = [];
  // To need an item that is no Task of its own is to need what it needed.
  const standIns = new Map<string, (Group | ListItem)[]>();
  const groupOf = new Map<ListItem | undefined, Group>();
  const waiting = new Map<ListItem, ListItem[]>();
  const needsOf = (item: ListItem) => [...new Set(item.needs.flatMap((id) => standIns.get(id) ?? []))];

  for (const item of ordered) {
    const partner = pairs.get(item);
    const why = item.skip ?? (hosts.has(item) && !hosts.get(item) ? 'it only runs the tests or commits' : undefined);
    if (why) leftOut.push({ id: item.id, text: item.text, why });
    if (partner) waiting.set(partner, [...(waiting.get(partner) ?? []), item]);
    if (why || partner || hosts.has(item)) {
      const own = why === FOR_PERSON ? item : groupOf.get(hosts.get(item));
      standIns.set(item.id, [...needsOf(item), ...(own ? [own] : [])]);
      continue;
    }
    const items = [...(waiting.get(item) ?? []), item];
    const all = [...new Set(items.flatMap(needsOf))];
    const needs = new Set(all.filter((need) => 'lead' in need));
    const waitsFor = item.done ? [] : all.filter((need) => 'id' in need);
    const group: Group = { lead: item, items, chores: [], needs, waitsFor };
    for (const one of items) groupOf.set(one, group);
    for (const { id } of items) standIns.set(id, [group]);
    groups.push(group);
  }
  for (const [chore, host] of hosts) groupOf.get(host)?.chores.push(chore);
  if (list.order === 'written') keepWrittenOrder(groups);
  waitPastDone(groups);
  return { groups, leftOut };
}

function withoutPersons(item: ListItem): ListItem {
  const isPersons = !item.done && !item.skip && (item.forPerson || isForPerson(item.text));
  return isPersons ? { ...item, skip: FOR_PERSON } : item;
}

/** Gives each item that only runs the tests or commits the work before it, where both are open or both are done. */
function placeChores(items: readonly ListItem[], { order }: TaskList): Map<ListItem, ListItem | undefined> {
  const hosts = new Map<ListItem, ListItem | undefined>();
  let host: ListItem | undefined;
  for (const item of items.filter(({ skip }) => !skip)) {
    const follows = order === 'written' || item.needs.some((id) => id === host?.id);
    if (saysOnlyChores(item)) hosts.set(item, follows && host?.done === item.done ? host : undefined);
    else host = item;
  }
  return hosts;
}

function saysOnlyChores({ text, details, criteria = [] }: ListItem): boolean {
  if (!isChore(text)) return false;
  // What stands under "Commit" can only say how.
  if (/^(?:git )?commit\b/i.test(text)) return true;
  const lines = [...details.split('\n'), ...criteria].map((line) => line.replace(/^[\s*+-]*(?:\[.\] )?/, ''));
  return lines.every(
    (line) => /^(?:$|```|\W*(?:requirements?|expected)\W*:)/i.test(line) || isChore(line) || isChore(`run ${line}`),
  );
}

function inDependencyOrder(items: readonly ListItem[], leftOut: LeftOut[], file: string): ListItem[] {
  const refuse = (message: string, hint: string): never => {
    throw new RoundfixError('preflight', message, { file, hint });
  };
  const ids = new Set<string>();
  for (const { id } of items) {
    if (ids.has(id)) refuse(`two tasks have the id "${id}"`, 'Give each its own id, then try again.');
    ids.add(id);
  }
  const sound = items.map((item) => {
    for (const need of new Set(item.done ? [] : item.needs.filter((id) => !ids.has(id)))) {
      leftOut.push({ id: item.id, text: `its dependency on ${need}`, why: 'the list has no such item' });
    }
    return { ...item, needs: [...new Set(item.needs.filter((id) => ids.has(id)))] };
  });
  // What is done can wait for nothing, so a cycle through it is no obstacle.
  if (findCycles(sound).length > 0) for (const item of sound) if (item.done) item.needs = [];
  const [cycle] = findCycles(sound);
  if (cycle) refuse(`the dependencies form a cycle: ${cycle.join(' -> ')}`, 'Remove one of them, then try again.');
  return dependencyOrder(sound);
}

/** Each Task follows the one above it, unless the list lets both run side by side and they name no common file. */
function keepWrittenOrder(groups: readonly Group[]): void {
  let previous: Group[] = [];
  let stage: Group[] = [];
  let touched = new Set<string>();
  const held: Group[] = [];
  for (const group of groups) {
    // Work that waits for a person steps out of the line, so that the rest goes on.
    if (!group.lead.done && (group.waitsFor.length > 0 || held.some((other) => group.needs.has(other)))) {
      for (const need of stage) group.needs.add(need);
      held.push(group);
      continue;
    }
    const files = group.items.flatMap(({ text }) => namedFiles(text));
    const { alongside } = group.lead;
    const joins =
      alongside !== undefined &&
      stage.length < WIDEST_STAGE &&
      stage[0]?.lead.alongside === alongside &&
      !files.some((file) => touched.has(file)) &&
      !stage.some((other) => group.needs.has(other));
    if (!joins) [previous, stage, touched] = [stage, [], new Set()];
    for (const need of previous) group.needs.add(need);
    for (const file of files) touched.add(file);
    stage.push(group);
  }
}

/** A Task that is done holds nothing back, so an open one must wait for the open work behind it too. */
function waitPastDone(groups: readonly Group[]): void {
  const openBehind = new Map<Group, Set<Group>>();
  for (const group of groups) {
    const open = new Set([...group.needs].flatMap((need) => [...(openBehind.get(need) ?? [need])]));
    if (group.lead.done) openBehind.set(group, open);
    else for (const need of open) group.needs.add(need);
  }
}
