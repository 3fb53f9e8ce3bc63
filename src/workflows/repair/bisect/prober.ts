import type { Run } from '../../../engine/run.ts';
import { withTestsOf } from '../../../gate/changes/split-changes.ts';
import { treeOf } from '../../../git/trees.ts';
import { BEFORE_REPAIR } from '../outcome.ts';

/** Asks the gate for one sample of each tree that a bisection tries, up to a limit, and says what it saw. */
export class Prober {
  private readonly seen = new Map<string, boolean>();

  constructor(
    private readonly run: Run,
    private readonly command: string,
    readonly limit: number,
    private readonly purpose = 'bisect',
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
    const passes = await run.gate.passes(
      { subject: BEFORE_REPAIR, base: run.landing.base, tree },
      { commands: [this.command] },
    );
    this.seen.set(tree, passes);
    run.note(`${this.purpose} ${this.runs}/${this.limit}: ${description}: ${passes ? 'green' : 'red'}`);
    return passes;
  }

  /** The tree of `source`, with the files by which `tests` judges it. */
  cross(source: string, tests: string): Promise<string> {
    const { project, config } = this.run;
    return withTestsOf(project.repository.objects, source, tests, this.command, config.verification.test_paths);
  }
}
