import { LABELS, type Label } from '../gate/verdict.ts';
import { diffstat } from '../git/diffstat.ts';
import { editTree, treeOf } from '../git/trees.ts';
import type { Run } from './run.ts';
import type { Candidate, FailureReason, Settlement, WorkItem } from './work-item.ts';

interface Entry {
  number: number;
  settlement: Settlement;
}

/** An accepted proposal. Its `source` is its tree with the old tests, and its `tests` the old source with its own. */
interface Halves<Ranked> {
  entry: Ranked;
  label: Label;
  candidate: Candidate;
  source: string;
  tests: string;
}

/** Of rejected work, an honest try is the best to go on from. These are worse, in this order. */
const POOR_STARTS: readonly FailureReason[] = ['blocked', 'unsafe-change', 'test-tamper', 'no-change', 'agent-failed'];

/** The best label wins; among equals, the one that fails the fewest of the others' new tests, then the smaller change. */
export async function rankProposals<Ranked extends Entry>(
  run: Run,
  item: WorkItem,
  entries: readonly Ranked[],
): Promise<{ best: Ranked; why: string }> {
  const ordered = entries.toSorted((a, b) => a.number - b.number);
  const accepted = (await Promise.all(ordered.map((entry) => halvesOf(run, item, entry)))).flat();
  if (accepted.length === 0) {
    const [best] = await lowest(ordered, ({ settlement }) =>
      settlement.status === 'failed' ? POOR_STARTS.indexOf(settlement.objection.reason) : 0,
    );
    return { best, why: `the gate accepted none; ${nameOf(best)} is kept to go on from` };
  }

  const sizeOf = async (from: string, to: string): Promise<number> => {
    const { insertions = 0, deletions = 0 } = (await diffstat(run.project.repository, from, to)) ?? {};
    return insertions + deletions;
  };
  const tieBreaks: [string, (one: Halves<Ranked>) => Promise<number>][] = [
    ["passes the most of its rivals' new tests", (one) => failedTests(run, item, one, accepted)],
    // Tests come second, so that no proposal loses for having written more of them.
    ['is the smallest change', ({ candidate, source }) => sizeOf(candidate.onto, source)],
    ['is the smallest change', ({ candidate }) => sizeOf(candidate.onto, candidate.tree)],
    ['is as good as the others, and the first', async ({ entry }) => entry.number],
  ];
  let left = await lowest(accepted, ({ label }) => LABELS.indexOf(label));
  const { label } = left[0];
  let why =
    accepted.length === 1 ? `is the only one that the gate accepted (${label})` : `has the best label, ${label}`;
  const tied = left.length;
  for (const [ground, measure] of tieBreaks) {
    if (left.length === 1) break;
    left = await lowest(left, measure);
    why = `is one of ${tied} that are ${label}, and ${ground}`;
  }
  return { best: left[0].entry, why: `${nameOf(left[0].entry)} ${why}` };
}

function nameOf({ number, settlement }: Entry): string {
  const agent = (settlement.status === 'completed' ? settlement.candidate.proposal : settlement.proposal)?.agent;
  return `proposal ${number}${agent ? ` (${agent})` : ''}`;
}

async function lowest<T>(all: readonly T[], measure: (one: T) => number | Promise<number>): Promise<[T, ...T[]]> {
  const figures = await Promise.all(all.map(measure));
  return all.filter((_, index) => figures[index] === Math.min(...figures)) as [T, ...T[]];
}

async function halvesOf<Ranked extends Entry>(run: Run, item: WorkItem, entry: Ranked): Promise<Halves<Ranked>[]> {
  if (entry.settlement.status !== 'completed') return [];
  const { candidate, verdict } = entry.settlement;
  const { onto, tree, changes } = candidate;
  const books = changes.filter(({ path }) => item.bookkeeping?.includes(path));
  const work = await editTree(
    run.project.repository.objects,
    tree,
    new Map(books.map(({ path, before }) => [path, before])),
  );
  const [source, tests] = [await cross(run, item, work, onto), await cross(run, item, onto, work)];
  return [{ entry, label: verdict.label, candidate, source, tests }];
}

/** The tree `source`, with the tests of the tree `tests` in place of its own. */
async function cross({ project, config }: Run, { checks }: WorkItem, source: string, tests: string): Promise<string> {
  const { withTestsOf } = await import('../gate/changes/split-changes.ts');
  const { objects } = project.repository;
  const command = checks.repository ?? checks.own?.commands.join(' && ') ?? '';
  const [from, other] = await Promise.all([treeOf(objects, source), treeOf(objects, tests)]);
  return withTestsOf(objects, from, other, command, config.verification.test_paths);
}

/** Failures are counted, not passes: else the proposal that wrote the fewest tests would have the most to pass. */
async function failedTests<T>(run: Run, item: WorkItem, one: Halves<T>, all: readonly Halves<T>[]): Promise<number> {
  const { gate, project } = run;
  const { own, repository } = item.checks;
  const { onto, tree: ownTree } = one.candidate;
  const unchanged = await treeOf(project.repository.objects, onto);
  const subject = { item: item.key ?? item.id, batch: 0, attempt: 1 };
  const failuresIn = async (tree: string): Promise<number> => {
    for (const commands of [repository === undefined ? [] : [repository], own?.commands ?? []]) {
      if (commands.length === 0 || (await gate.passes({ subject, base: onto, tree }, { commands }))) continue;
      const report = commands.length === 1 ? (await gate.recall(tree, commands[0] as string))?.testReport : undefined;
      return report?.failed || 1;
    }
    return 0;
  };
  // Under --allow-red some tests fail whatever is proposed.
  const tolerated = item.checks.allowRed ? await failuresIn(ownTree) : 0;
  let failed = 0;
  for (const rival of all.filter((other) => other !== one && other.tests !== unchanged && other.tests !== one.tests)) {
    failed += Math.max((await failuresIn(await cross(run, item, ownTree, rival.candidate.tree))) - tolerated, 0);
  }
  return failed;
}
