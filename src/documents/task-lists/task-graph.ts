import { RoundfixError } from '../../system/errors.ts';
import { dependencyOrder, findCycles } from '../task-order.ts';
import { pairFailingTests } from './failing-tests.ts';
import { namedFiles } from './item-line.ts';
import type { LeftOut, ListItem, TaskList } from './task-list.ts';

/** The items that become one Task. */
export interface Group {
  /** The item that names it. */
  lead: ListItem;
  /** Any failing tests that it makes pass, then the lead. */
  items: ListItem[];
  needs: Set<Group>;
}

/** Every Task of a stage needs all of the one before, so wider stages would make a graph of quadratic size. */
const WIDEST_STAGE = 16;

/** Turns a list into Tasks in dependency order. Each item is in exactly one of them, or is left out. */
export function groupItems(list: TaskList, file: string): { groups: Group[]; leftOut: LeftOut[] } {
  const leftOut = [...list.leftOut];
  const ordered = inDependencyOrder(list.items, leftOut, file);
  const pairs = pairFailingTests(ordered.filter(({ skip }) => !skip));
  const groups: Group[] = [];
  // To need an item that is no Task of its own is to need what it needed.
  const standIns = new Map<string, Group[]>();
  const waiting = new Map<ListItem, ListItem[]>();
  const needsOf = (item: ListItem): Group[] => [...new Set(item.needs.flatMap((id) => standIns.get(id) ?? []))];

  for (const item of ordered) {
    const partner = pairs.get(item);
    if (item.skip) leftOut.push({ id: item.id, text: item.text, why: item.skip });
    if (partner) waiting.set(partner, [...(waiting.get(partner) ?? []), item]);
    if (item.skip || partner) {
      standIns.set(item.id, needsOf(item));
      continue;
    }
    const items = [...(waiting.get(item) ?? []), item];
    const group = { lead: item, items, needs: new Set(items.flatMap(needsOf)) };
    for (const { id } of items) standIns.set(id, [group]);
    groups.push(group);
  }
  if (list.order === 'written') keepWrittenOrder(groups);
  waitPastDone(groups);
  return { groups, leftOut };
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
    for (const need of item.needs.filter((id) => !ids.has(id))) {
      leftOut.push({ id: item.id, text: `its dependency on ${need}`, why: 'the list has no such item' });
    }
    return { ...item, needs: [...new Set(item.needs.filter((id) => ids.has(id)))] };
  });
  const [cycle] = findCycles(sound);
  if (cycle) refuse(`the dependencies form a cycle: ${cycle.join(' -> ')}`, 'Remove one of them, then try again.');
  return dependencyOrder(sound);
}

/** Each Task follows the one above it, unless the list lets both run side by side and they name no common file. */
function keepWrittenOrder(groups: readonly Group[]): void {
  let previous: Group[] = [];
  let stage: Group[] = [];
  let touched = new Set<string>();
  for (const group of groups) {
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
