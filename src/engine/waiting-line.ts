import { treeOf } from '../git/trees.ts';
import { landTogether } from './land-together.ts';
import type { Run } from './run.ts';
import type { Forecast, Waiting } from './waiting.ts';

const lines = new WeakMap<Run, WaitingLine>();

/** Gives waiting work its turn, in order: one at a time, or in batches. Nothing else moves the tip meanwhile. */
export class WaitingLine {
  private readonly waiting: Waiting[] = [];
  private readonly forecasts = new Map<Waiting, Promise<Forecast>>();
  private isServing = false;
  private hasAdvised = false;

  private constructor(private readonly run: Run) {}

  static of(run: Run): WaitingLine {
    const line = lines.get(run) ?? new WaitingLine(run);
    lines.set(run, line);
    return line;
  }

  join(work: Waiting): void {
    this.waiting.push(work);
    this.foresee(work);
    if (!this.isServing) this.run.inBackground(this.serve());
  }

  private async serve(): Promise<void> {
    this.isServing = true;
    for (let [first] = this.waiting; first; [first] = this.waiting) {
      const isBatched = this.run.config.verification.batch > 1 && first.lineUp;
      // Whatever went wrong with a batch is met again, and reported, by the work that it belongs to.
      const batch = isBatched ? await landTogether(this.run, this.waiting).catch(() => undefined) : undefined;
      for (const work of batch?.landed ?? []) this.leave(work);
      for (const work of batch?.alone ?? [first]) await this.serveAlone(work);
    }
    this.isServing = false;
  }

  private async serveAlone(work: Waiting): Promise<void> {
    const forecast = await this.forecasts.get(work);
    await work.landAlone();
    this.leave(work);
    this.adviseBatches();
    if (forecast && !(await this.cameTrue(forecast))) for (const behind of this.waiting) this.foresee(behind);
  }

  private leave(work: Waiting): void {
    this.waiting.splice(this.waiting.indexOf(work), 1);
    this.forecasts.delete(work);
  }

  /** With room for more than one check, work is checked on the tree that it is likely to make, before its turn. */
  private foresee(work: Waiting): void {
    const { concurrency, batch } = this.run.config.verification;
    if (concurrency === 1 || batch > 1) return;
    const before = this.waiting[this.waiting.indexOf(work) - 1];
    const ahead =
      (before && this.forecasts.get(before)) ?? Promise.resolve({ commit: this.run.landing.tip, checks: [] });
    const own = ahead.then(({ commit, checks }) => {
      // Work that has left the line is behind the tip, and its check is run again only for work that began before it.
      const still = { commit, checks: checks.filter((check) => this.waiting.some((other) => other.check === check)) };
      return work.checkAhead?.(still).catch(() => still) ?? still;
    });
    this.forecasts.set(work, own);
    this.run.inBackground(own);
  }

  private cameTrue({ commit }: Forecast): Promise<boolean> {
    const { project, landing } = this.run;
    const trees = [commit, landing.tip].map((each) => treeOf(project.repository.objects, each));
    return Promise.all(trees).then(
      ([foreseen, landed]) => foreseen === landed,
      () => false,
    );
  }

  private adviseBatches(): void {
    const { verification, worktree } = this.run.config;
    const count = this.waiting.filter(({ lineUp }) => lineUp).length;
    if (this.hasAdvised || verification.batch > 1 || count < 2) return;
    this.hasAdvised = true;
    const setting = `verification.batch: ${worktree.concurrency}`;
    this.run.note(`${count} Tasks are waiting for the repository check; with \`${setting}\` they would share one run`);
  }
}
