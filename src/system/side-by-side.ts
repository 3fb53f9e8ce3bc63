/** Enough to keep Node's threads busy, and few enough for any limit on open files. */
const AT_ONCE = 12;

/** Maps `items` several at a time. After an error nothing new starts, and it is thrown once all work has ended. */
export async function sideBySide<Item, Result>(
  items: readonly Item[],
  work: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  const results: Result[] = [];
  const errors: unknown[] = [];
  const waiting = items.entries();
  async function takeTurns(): Promise<void> {
    for (const [at, item] of waiting) if (errors.length === 0) results[at] = await work(item);
  }
  await Promise.all(Array.from({ length: AT_ONCE }, () => takeTurns().catch((error: unknown) => errors.push(error))));
  if (errors.length > 0) throw errors[0];
  return results;
}
