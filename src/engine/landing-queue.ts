import type { Check } from '../gate/request.ts';
import { isAncestor } from '../git/branches.ts';
import { listCommits, resolveCommit } from '../git/commits.ts';
import { updateRefs } from '../git/refs.ts';
import { type KeptWork, runBranch } from './kept-work.ts';
import type { Project } from './project.ts';

export interface Landed {
  item: string;
  commit: string;
  check?: Check;
}

/** The line of commits that a Run has landed. */
export class LandingQueue {
  /** Where the line began. */
  base = '';
  /** The commit that the next work starts from, and lands on. */
  tip = '';
  /** The branch that holds the tip, once that is past the base. */
  branch: string | undefined;
  /** What has landed since the base, in order. */
  readonly landed: Landed[] = [];

  /** The items of the earlier commits that this Run goes on from. */
  private adopted: string[] = [];

  constructor(private readonly run: { id: string; project: Project; kept: KeptWork }) {}

  /** The keys of all the items whose commits lie between the base and the tip. */
  get items(): string[] {
    return [...this.adopted, ...this.landed.map(({ item }) => item)];
  }

  /** Call before the first attempt, and again to go on from somewhere else. */
  startAt(commit: string): void {
    this.base = this.tip = commit;
    this.adopted = [];
    this.landed.length = 0;
  }

  /** Goes on from the commits of an earlier Run that never reached the user's branch, if they follow the base. */
  async adoptEarlierCommits(): Promise<void> {
    const { repository } = this.run.project;
    for (const branch of this.run.kept.runs.map(runBranch)) {
      const commit = await resolveCommit(repository.objects, `refs/heads/${branch}`);
      if (commit && commit !== this.tip && (await isAncestor(repository, this.tip, commit))) {
        this.tip = commit;
        this.branch = branch;
      }
    }
    if (this.tip === this.base) return;
    const trees = new Set((await listCommits(repository, [`${this.base}..${this.tip}`])).map(({ tree }) => tree));
    for (const key of this.run.kept.items) {
      if (trees.has((await this.run.kept.find(key))?.verdict?.tree ?? '')) this.adopted.push(key);
    }
  }

  /** Takes back what has landed since `commit`. Only for commits that never reached the user's branch. */
  async rewind(commit: string): Promise<void> {
    const branch = commit === this.base ? undefined : runBranch(this.run.id);
    const ref = `refs/heads/${runBranch(this.run.id)}`;
    await updateRefs(this.run.project.repository, new Map([[ref, branch && commit]]));
    this.landed.length = this.landed.findIndex((landed) => landed.commit === commit) + 1;
    this.branch = branch;
    this.tip = commit;
  }

  /** The branch moves past all of `commits` at once, so that no crash leaves it inside a batch. */
  async advance(...commits: Landed[]): Promise<void> {
    const branch = runBranch(this.run.id);
    const tip = commits.at(-1)?.commit ?? this.tip;
    await updateRefs(this.run.project.repository, new Map([[`refs/heads/${branch}`, tip]]));
    this.branch = branch;
    this.tip = tip;
    this.landed.push(...commits);
  }
}
