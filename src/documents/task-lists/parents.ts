import { type ListItem, paragraphs } from './task-list.ts';

export const ONLY_A_HEADING = 'it is only a heading for its children';
const ABOUT_LIMIT = 4000;

/**
 * An epic or a parent task is only a heading: its children get its text and its needs, and to need it is to need
 * them all.
 */
export function flattenParents(items: readonly ListItem[]): ListItem[] {
  const byId = new Map(items.map((item) => [item.id, item]));
  const ancestorsOf = (item: ListItem): ListItem[] => {
    const line = new Set([item]);
    for (const { parent } of line) line.add(byId.get(parent ?? '') ?? item);
    return [...line].slice(1);
  };
  const parents = new Set(items.filter(({ skip }) => !skip || skip === ONLY_A_HEADING).flatMap(ancestorsOf));
  if (parents.size === 0) return [...items];
  const leaves = new Map<string, string[]>([...parents].map(({ id }) => [id, []]));
  for (const item of items)
    if (!parents.has(item)) for (const { id } of ancestorsOf(item)) leaves.get(id)?.push(item.id);

  return items.map((item) => {
    if (parents.has(item)) return { ...item, needs: [], skip: ONLY_A_HEADING };
    const above = ancestorsOf(item);
    // A parent often depends on its own children, which says nothing of their order.
    const inherited = above.flatMap(({ id, needs }) =>
      needs.filter((need) => !(leaves.get(need) ?? [need]).some((leaf) => leaves.get(id)?.includes(leaf))),
    );
    const own = item.needs.filter((need) => !above.some(({ id }) => id === need));
    const about = above.map(({ text, details }) => paragraphs(`Part of: ${text}`, details.slice(0, ABOUT_LIMIT)));
    return {
      ...item,
      needs: [...own, ...inherited].flatMap((need) => leaves.get(need) ?? need),
      surroundings: paragraphs(...about, item.surroundings),
      skip:
        item.skip ??
        (item.done
          ? undefined
          : above.find(({ skip }) => skip && skip !== ONLY_A_HEADING)?.skip?.replace(/^it /, 'its parent ')),
    };
  });
}
