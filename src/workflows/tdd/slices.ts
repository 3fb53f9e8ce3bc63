import { posix } from 'node:path';
import type { Criterion } from '../../documents/tdd/feature-doc.ts';
import { attempt } from '../../engine/attempt.ts';
import type { Candidate, Settlement } from '../../engine/work-item.ts';
import { type Change, editTree, textOf } from '../../git/trees.ts';
import type { Round } from './brief.ts';
import { type Coverage, linesAbout } from './coverage.ts';
import type { FeatureJob } from './feature.ts';
import type { Completed } from './stop.ts';
import { roundCommit, turnItem } from './turns.ts';

/** A commit of a round, and the criteria that it delivers. */
interface Slice {
  criteria: Criterion[];
  landed: Completed;
}

/**
 * Lands a green round again as one commit for each criterion that can stand alone. Which files are whose is a guess,
 * and the gate decides: a slice that is not green joins the next. Returns the commits that are left on the line.
 */
export async function sliceRound(
  job: FeatureJob,
  round: Round,
  coverage: Coverage,
  green: Completed,
): Promise<Slice[]> {
  const { landing, project } = job.run;
  const { candidate, commit, verdict } = green;
  const whole = [{ criteria: round.criteria, landed: green }];
  // Judged apart, the slices might not show what the gate doubted of the whole.
  const cuts = verdict.label === 'VERIFIED' ? await findCuts(job, round, coverage, candidate) : [];
  if (cuts.length === 0 || commit === undefined) return whole;

  await landing.rewind(candidate.onto);
  const slices: Slice[] = [];
  for (const { count, changes } of [...cuts, { count: round.criteria.length, changes: candidate.changes }]) {
    const criteria = round.criteria.slice(slices.flatMap((slice) => slice.criteria).length, count);
    const tree = await editTree(
      project.repository.objects,
      candidate.onto,
      new Map(changes.map(({ path, after }) => [path, after])),
    );
    const landed = await landSlice(job, round, criteria, tree);
    if (landed.status === 'completed') slices.push({ criteria, landed });
  }
  if (slices.length > 1 && slices.at(-1)?.landed.candidate.tree === candidate.tree) return slices;
  await landing.rewind(candidate.onto);
  await landing.advance({ item: `round-${round.number}`, commit });
  return whole;
}

function landSlice(job: FeatureJob, round: Round, criteria: readonly Criterion[], tree: string): Promise<Settlement> {
  const ids = criteria.map(({ id }) => id);
  const what = `${ids.join(', ')} ${criteria.length === 1 ? criteria[0]?.text : round.title}`;
  const item = {
    ...turnItem(job, round, 'green', tree),
    key: `round-${round.number}-${ids.at(-1)}`,
    name: undefined,
    title: `Commit ${ids.join(', ')} apart`,
    commit: () => roundCommit(job, round, what, ids),
  };
  return attempt(job.run, item, { proposal: { base: job.run.landing.tip, tree } });
}

/** Each place after which no test file is shared with a later criterion, and the changes that belong before it. */
async function findCuts(
  { run }: FeatureJob,
  { criteria }: Round,
  { tests }: Coverage,
  { changes, proposal }: Candidate,
): Promise<{ count: number; changes: Change[] }[]> {
  const filesOf = (some: readonly Criterion[]): string[] =>
    some.flatMap(({ id }) => tests.get(id) ?? []).map(({ path }) => path);
  const texts = new Map<string, string>();
  for (const { path, after } of changes) texts.set(path, (await textOf(run.project.repository.objects, after)) ?? '');
  const rest = changes.map(({ path }) => path).filter((path) => !filesOf(criteria).includes(path));

  return criteria.slice(1).flatMap((_, index) => {
    const [earlier, later] = [criteria.slice(0, index + 1), criteria.slice(index + 1)];
    if (filesOf(earlier).some((path) => filesOf(later).includes(path))) return [];
    const reported = earlier.map(({ id }) => linesAbout(id, proposal.answer)).join('\n');
    const own = new Set([...filesOf(earlier), ...rest.filter((path) => reported.includes(path))]);
    // A set's iterator also visits what is added meanwhile, so this follows imports to their end.
    for (const path of own) for (const used of rest) if (names(`${path} ${texts.get(path)}`, used)) own.add(used);
    return { count: index + 1, changes: changes.filter(({ path }) => own.has(path)) };
  });
}

/** Whether `text` has the file's name, less its extension, as a word of its own. */
function names(text: string, path: string): boolean {
  const words = (phrase: string): string =>
    ` ${phrase
      .toLowerCase()
      .split(/[^\p{L}\d]+/u)
      .join(' ')} `;
  return words(text).includes(words(posix.parse(path).name));
}
