import type { SharedCheck } from '../gate/request.ts';
import { needsLook } from '../gate/verdict.ts';
import { commitDraft } from './committer.ts';
import type { Run } from './run.ts';
import type { Judged, Place, Waiting } from './waiting.ts';

interface BatchOutcome {
  landed: Waiting[];
  /** To be judged by themselves next. The rest keep their places in the line. */
  alone: Waiting[];
}

interface Seat {
  work: Waiting;
  place: Place;
}

/** Lands as many from the front of `waiting` as pass one run of the repository check, on the tree of the last. */
export async function landTogether(run: Run, waiting: readonly Waiting[]): Promise<BatchOutcome> {
  const { seats, unfit } = await lineUp(run, waiting);
  const sharedBy = (count: number): SharedCheck => ({
    base: run.landing.tip,
    tree: seats[count - 1]?.place.tree ?? '',
  });
  const isGreen = async (count: number): Promise<boolean> => {
    for (const { place } of seats.slice(0, count)) if (!(await place.passes(sharedBy(count)))) return false;
    return true;
  };

  let count = seats.length;
  let culprit: Seat | undefined;
  while (count > 1) {
    const green = await longestGreen(count, isGreen);
    const judged = green < count ? [] : await judgeInOrder(seats.slice(0, count), sharedBy(count));
    if (judged.length === count) {
      await commitInOrder(run, judged);
      const landed = seats.slice(0, count).map(({ work }) => work);
      return { landed, alone: [...(culprit ? [culprit.work] : []), ...unfit] };
    }
    const endsInDoubt = judged.some(({ verdict }) => needsLook(verdict.label));
    count = green < count ? green : judged.length;
    culprit = endsInDoubt ? undefined : seats[count];
  }
  const alone = seats.slice(0, culprit ? count + 1 : 1).map(({ work }) => work);
  return { landed: [], alone: [...alone, ...unfit] };
}

/** `waiting` may grow meanwhile, and those that arrive are taken in. */
async function lineUp(run: Run, waiting: readonly Waiting[]): Promise<{ seats: Seat[]; unfit: Waiting[] }> {
  const seats: Seat[] = [];
  const unfit: Waiting[] = [];
  for (const work of waiting) {
    if (!work.lineUp || seats.length === run.config.verification.batch) break;
    const place = await work.lineUp(seats.at(-1)?.place ?? { commit: run.landing.tip, checks: [] });
    if (place) seats.push({ work, place });
    else unfit.push(work);
  }
  return { seats, unfit };
}

/** Halves a red batch until a green start of it and the first red member are side by side. */
async function longestGreen(count: number, isGreen: (count: number) => Promise<boolean>): Promise<number> {
  if (await isGreen(count)) return count;
  let [green, red] = [0, count];
  while (red - green > 1) {
    const middle = (green + red) >> 1;
    if (await isGreen(middle)) green = middle;
    else red = middle;
  }
  return green;
}

/**
 * Stops before the first that is not accepted, and after the first that is doubted: a doubt may come of a later
 * member's change, so it stands only on the work's own tree.
 */
async function judgeInOrder(seats: readonly Seat[], shared: SharedCheck): Promise<Judged[]> {
  const judged: Judged[] = [];
  for (const { place } of seats) {
    const next = await place.judge(shared);
    if (next) judged.push(next);
    if (!next || needsLook(next.verdict.label)) break;
  }
  return judged;
}

async function commitInOrder({ project, landing }: Run, judged: readonly Judged[]): Promise<void> {
  const made: { member: Judged; onto: string; commit: string }[] = [];
  for (const member of judged) {
    const onto = made.at(-1)?.commit ?? landing.tip;
    made.push({ member, onto, commit: await commitDraft(project.repository, { ...member.draft, onto }) });
  }
  await landing.advance(...made.map(({ member, commit }) => member.accept(commit)));
  for (const { member, onto, commit } of made) member.settle(onto, commit);
}
