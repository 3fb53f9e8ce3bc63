import type { Run } from '../../../engine/run.ts';
import { writeSnapshot } from '../../../git/commits.ts';
import { treeOf } from '../../../git/trees.ts';
import { REPAIR_ITEM } from '../outcome.ts';

/** Asks the gate for one sample of each tree that a bisection tries, up to a limit, and says what it saw. */
export class Prober {
  private readonly seen = new Map<string, boolean>();

  constructor(
    private readonly run: Run,
    private readonly command: string,
    readonly limit: number,
  ) {}

  get runs(): number {
    return this.seen.size;
  }

  /** Undefined once the limit is reached. A tree on which the check cannot even run counts as red. */
  async isGreen(treeish: string, description: string): Promise<boolean | undefined> {
    const { run } = this;
    const { objects } = run.project.repository;
    const tree = await treeOf(objects, treeish);
    if (tree === (await treeOf(objects, run.landing.base))) return false;
    if (this.seen.has(tree) || this.runs >= this.limit) return this.seen.get(tree);
    run.checkpoint();
    const { kind } = await run.gate.enter({
      subject: { item: REPAIR_ITEM, batch: 1, attempt: 0 },
      base: await writeSnapshot(objects, tree, [run.landing.base], description),
      check: { commands: [this.command] },
      confirm: 'never',
    });
    this.seen.set(tree, kind === 'green');
    run.note(`bisect ${this.runs}/${this.limit}: ${description}: ${kind}`);
    return kind === 'green';
  }
}
