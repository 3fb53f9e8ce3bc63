import { readCommit, subjectOf } from '../../../git/commits.ts';
import { git } from '../../../git/git.ts';
import type { ObjectStore } from '../../../git/objects.ts';
import { diffTrees } from '../../../git/trees.ts';
import { oneLine } from '../../../system/text.ts';
import type { IsolatedCopy } from '../../../workspace/isolated-copy.ts';
import type { Reverted } from '../outcome.ts';
import { type Hunk, splitIntoHunks, undoHunks } from './hunks.ts';
import type { Prober } from './prober.ts';
import { findLastGreen, minimize } from './search.ts';

/** The user's tree with the breaking hunks undone, or why there is none. */
type Bisected = { tree: string; reverts: Reverted } | { reason: string; why: string };

const FARTHEST = 1000;
const SINGLES_TRIED = 8;

/** Searches the history for the last green commit, and the changes since then for those that broke the check. */
export class Bisection {
  private readonly objects: ObjectStore;

  constructor(
    private readonly copy: IsolatedCopy,
    private readonly prober: Prober,
  ) {
    this.objects = copy.repository.objects;
  }

  async search(): Promise<Bisected> {
    const { repository, base } = this.copy;
    const listed = await git(repository, ['rev-list', '--first-parent', `--max-count=${FARTHEST}`, base]);
    const history = listed.text.split('\n');
    let lastGreen: string | undefined;
    // A test that was added later than the bug blames its own commit. Today's tests on the old source do not.
    for (const tests of ['its own', "today's"] as const) {
      const at = await findLastGreen(history.length, (index) => this.probeCommit(history[index] ?? base, tests));
      const [green, red] = at === undefined ? [] : [history[at], history[at - 1]];
      const found = green && red ? await this.narrow(green, red) : undefined;
      if (found) return found;
      lastGreen ??= green;
    }
    return this.giveUp(history.length - 1, lastGreen);
  }

  private async probeCommit(commit: string, tests: 'its own' | "today's"): Promise<boolean | undefined> {
    const name = `${commit.slice(0, 7)} ${await this.subjectOf(commit)}`;
    if (tests === 'its own') return this.prober.isGreen(commit, name);
    return this.prober.isGreen(await this.prober.cross(commit, this.copy.base), `${name}, with today's tests`);
  }

  private async narrow(green: string, red: string): Promise<Bisected | undefined> {
    const { objects, copy, prober } = this;
    const changes = await diffTrees(objects, await this.prober.cross(green, copy.base), copy.base);
    const hunks = (await Promise.all(changes.map((change) => splitIntoHunks(objects, change)))).flat();
    const touched = new Set((await diffTrees(objects, green, red)).map(({ path }) => path));
    const suspects = hunks.filter(({ change }) => touched.has(change.path));
    const undo = (some: readonly Hunk[]): Promise<string> => undoHunks(objects, copy.base, some);
    const mends = async (some: Hunk[]): Promise<boolean | undefined> =>
      prober.isGreen(await undo(some), `undoing ${some.length} of ${hunks.length} hunks`);

    const start = (await firstThat([suspects, hunks], mends)) ?? (await this.byOldTests(green, suspects, hunks, mends));
    if (!start) return undefined;
    const { set, minimal } = await minimize(start, mends);
    const isCommitted = red !== copy.base || red === copy.head;
    const reverts: Reverted = {
      lastGreen: green,
      ...(isCommitted && { commit: red, subject: await this.subjectOf(red) }),
      files: [...new Set(set.map(({ change }) => change.path))],
      beyondCommit: set.some((hunk) => !suspects.includes(hunk)),
      hunks: set.length,
      of: hunks.length,
      minimal,
      checkRuns: prober.runs,
    };
    return { tree: await undo(set), reverts };
  }

  /** Where features have come since, undoing everything fails their tests. The old tests tell them from the break. */
  private async byOldTests(
    green: string,
    suspects: Hunk[],
    hunks: Hunk[],
    mends: (some: Hunk[]) => Promise<boolean | undefined>,
  ): Promise<Hunk[] | undefined> {
    const passesOldTests = async (some: Hunk[]): Promise<boolean | undefined> => {
      const tree = await this.prober.cross(await undoHunks(this.objects, this.copy.base, some), green);
      return this.prober.isGreen(tree, `undoing ${some.length} of ${hunks.length} hunks, with the old tests`);
    };
    const start = await firstThat([suspects, hunks], passesOldTests);
    const narrowed = start ? (await minimize(start, passesOldTests)).set : [];
    // The old tests also object to what was changed on purpose.
    return firstThat([narrowed, ...[...narrowed, ...suspects].map((hunk) => [hunk]).slice(0, SINGLES_TRIED)], mends);
  }

  private giveUp(commits: number, lastGreen: string | undefined): Bisected {
    const { runs, limit } = this.prober;
    if (runs >= limit) {
      return { reason: 'bisect-limit', why: `nothing was found in ${limit} check runs; raise --max-checks` };
    }
    if (lastGreen === undefined) {
      return { reason: 'no-green-commit', why: `no green commit was found among the last ${commits}` };
    }
    const why = `${lastGreen.slice(0, 7)} is green, but no reversal of the source changes since then turns the check green`;
    return { reason: 'still-red', why };
  }

  private async subjectOf(commit: string): Promise<string> {
    return oneLine(subjectOf((await readCommit(this.objects, commit)).message), 72);
  }
}

async function firstThat(
  sets: Hunk[][],
  suffices: (some: Hunk[]) => Promise<boolean | undefined>,
): Promise<Hunk[] | undefined> {
  for (const set of sets) if (set.length > 0 && (await suffices(set))) return set;
  return undefined;
}
