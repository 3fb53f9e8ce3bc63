export interface Schedulable {
  id: string;
  /** A need that is not among the scheduled items counts as met. */
  needs: readonly string[];
  /** Files that it says it will change. Two items that share one never run together. */
  changes: readonly string[];
}

/** Decides what starts next. It holds no clock and does no work. `items` come in dependency order. */
export class Schedule<Item extends Schedulable> {
  private readonly dependents = new Map<string, Item[]>();
  private readonly unmet = new Map<string, number>();
  /** The length of the longest chain that starts at each item. */
  private readonly chain = new Map<string, number>();
  private readonly position = new Map<string, number>();
  private readonly changing = new Set<string>();
  /** Best first. */
  private readonly ready: Item[];

  constructor(items: readonly Item[]) {
    for (const [index, item] of items.entries()) {
      const needs = new Set(item.needs.filter((need) => this.dependents.has(need)));
      for (const need of needs) this.dependents.get(need)?.push(item);
      this.dependents.set(item.id, []);
      this.unmet.set(item.id, needs.size);
      this.position.set(item.id, index);
    }
    for (const item of items.toReversed()) {
      const longest = this.after(item).reduce((most, { id }) => Math.max(most, this.chain.get(id) ?? 0), 0);
      this.chain.set(item.id, longest + 1);
    }
    this.ready = items.filter(({ id }) => this.unmet.get(id) === 0).sort(this.compare);
  }

  /** The ready item with the longest chain behind it, among those that clash with nothing running. */
  start(): Item | undefined {
    const index = this.ready.findIndex(({ changes }) => !changes.some((path) => this.changing.has(path)));
    const [item] = index < 0 ? [] : this.ready.splice(index, 1);
    for (const path of item?.changes ?? []) this.changing.add(path);
    return item;
  }

  /** An item that did not land blocks those that need it, and nothing else. */
  finish(item: Item, landed: boolean): void {
    for (const path of item.changes) this.changing.delete(path);
    if (!landed) return;
    const waiting = this.ready.length;
    for (const next of this.after(item)) {
      const unmet = (this.unmet.get(next.id) ?? 0) - 1;
      this.unmet.set(next.id, unmet);
      if (unmet === 0) this.ready.push(next);
    }
    if (this.ready.length > waiting) this.ready.sort(this.compare);
  }

  private after({ id }: Item): Item[] {
    return this.dependents.get(id) ?? [];
  }

  private readonly compare = (a: Item, b: Item): number => {
    const difference = (of: Map<string, number>): number => (of.get(a.id) ?? 0) - (of.get(b.id) ?? 0);
    return -difference(this.chain) || difference(this.position);
  };
}

/**
 * Works through a graph, `capacity` items at a time, each as soon as its needs have landed. `work` says whether its
 * item landed. After it throws nothing new starts; what is running finishes, and then that error is thrown on.
 */
export async function workThrough<Item extends Schedulable>(
  items: readonly Item[],
  capacity: number,
  work: (item: Item) => Promise<boolean>,
): Promise<void> {
  const schedule = new Schedule(items);
  const running = new Set<Promise<void>>();
  const errors: unknown[] = [];
  for (;;) {
    const item = errors.length === 0 && running.size < capacity ? schedule.start() : undefined;
    if (item) {
      const job: Promise<void> = work(item)
        .then((landed) => schedule.finish(item, landed))
        .catch((error: unknown) => void errors.push(error))
        .finally(() => running.delete(job));
      running.add(job);
    } else if (running.size > 0) await Promise.race(running);
    else if (errors.length > 0) throw errors[0];
    else return;
  }
}
