import { diskSource } from '../../documents/file-source.ts';
import { specLayoutOf } from '../../documents/spec-location.ts';
import { commitUnjudged } from '../../engine/committer.ts';
import { conductRun } from '../../engine/conduct-run.ts';
import { sampleRepository } from '../../engine/repository-check.ts';
import type { Run, RunSetup } from '../../engine/run.ts';
import { readCommit, trailerOf } from '../../git/commits.ts';
import { shellQuote } from '../../system/text.ts';
import { findRepositoryCheck } from '../../toolchains/infer-check.ts';
import { implement } from '../implement/implement.ts';
import { planOnCommit } from '../implement/plan.ts';
import { reviewCommits } from '../review/review.ts';
import { applyMove } from '../specs/archive/move.ts';
import { planArchive } from '../specs/archive/plan.ts';
import { advanceItemBranch, headOf } from './item-branch.ts';
import { type BranchedItem, type Delivery, park, type Step } from './step.ts';
import { fetchTarget, isArchivedAt, treeWithSpec } from './target-branch.ts';

// The stages that need no GitHub. Each is a Run of its own, on the item's branch, and none touches the checkout.

export async function runSpec(delivery: Delivery, item: BranchedItem): Promise<Step> {
  const { slug, folder, branch } = item;
  const { repository } = delivery.project;
  await bringSpec(delivery, item);
  const before = await headOf(repository, branch);
  if (await isArchivedAt(delivery, before, slug)) return { stage: 'reviewing', head: before };

  const plan = await planOnCommit(delivery, { slug, folder, archived: false }, {}, { branch, head: before });
  const { outcome, reason = outcome, tasks, error } = await implement(plan, delivery.invocation);
  const head = await headOf(repository, branch);
  if (outcome === 'Clean') return { stage: 'reviewing', head };
  if (error && outcome !== 'Stopped') throw error;
  delivery.invocation.signal.throwIfAborted();
  const failed = tasks.find(({ status }) => status === 'failed');
  const settle =
    failed && `roundfix settle --spec ${shellQuote(slug)} --task ${shellQuote(failed.id)} --branch ${branch} --open`;
  const why = failed ? `${failed.id} failed: ${failed.why}` : reason;
  return {
    head,
    ...park(item, 'run-unresolved', why, settle && `mend it with \`${settle}\`, or let its agent try again`),
  };
}

export async function review(delivery: Delivery, item: BranchedItem): Promise<Step> {
  const { branch, base, head } = item;
  const result = await reviewCommits(delivery, { base, head, branch });
  if (result.outcome !== 'findings' && result.outcome !== 'blocked') return { stage: 'archiving' };
  if (result.outcome === 'blocked') return park(item, 'review-blocked', result.reason ?? 'no verdict could be had');
  const why = `${result.findings.filter(({ open }) => open).length} finding(s) are open, in ${result.folder}`;
  return park(item, 'review-findings', why, `run \`git switch ${branch} && roundfix review --fix\` and switch back`);
}

export async function archive(delivery: Delivery, item: BranchedItem): Promise<Step> {
  const { slug, folder, branch } = item;
  const { project, config } = delivery;
  const head = await headOf(project.repository, branch);
  if (head !== item.head && !(await isArchiveCommit(delivery, item, head)))
    return { stage: 'reviewing', head, base: await fetchTarget(delivery) };
  if (await isArchivedAt(delivery, head, slug)) return { stage: 'gating', head };

  const archived = await commitOnBranch(delivery, item, head, `docs: archive spec ${slug}`, async (run) => {
    const workspace = await run.workspaces.lease('agent');
    try {
      await workspace.checkout({ base: head, lenient: true });
      const store = {
        layout: specLayoutOf(workspace.cwd, config.specs.root),
        source: diskSource(workspace.cwd),
        config,
        ...project,
        tree: head,
      };
      applyMove(workspace.cwd, await planArchive(store, { slug, folder, archived: false }));
      return await workspace.snapshot();
    } finally {
      workspace.release();
    }
  });
  return { stage: 'gating', head: archived };
}

/** Whether `commit` is the one that `archive` made just before a crash. Any other has not been reviewed. */
async function isArchiveCommit(delivery: Delivery, { slug, head }: BranchedItem, commit: string): Promise<boolean> {
  const { parents, message } = await readCommit(delivery.project.repository.objects, commit);
  if (parents.join() !== head || trailerOf(message, 'Roundfix-Spec') !== slug) return false;
  return !(await isArchivedAt(delivery, head, slug)) && isArchivedAt(delivery, commit, slug);
}

/** The repository check, on the very commit that will be pushed. */
export async function gate(delivery: Delivery, item: BranchedItem): Promise<Step> {
  const { project, config } = delivery;
  const { head, base, branch } = item;
  const command =
    (await findRepositoryCheck(project.repository, config, base)) ??
    (await findRepositoryCheck(project.repository, config, head));
  if (command === undefined) return { stage: 'publishing' };

  const { entry } = await conductRun(setupFor(delivery, item), async (run) => {
    const entry = await sampleRepository(run, { commands: [command] }, head, 'red');
    return { entry, outcome: entry.kind === 'green' ? 'Clean' : 'Unresolved' } as const;
  });
  if (entry.kind === 'green') return { stage: 'publishing' };
  if (entry.kind === 'flaky')
    return park(item, 'flaky-check', `\`${command}\` failed and then passed; diagnostics: ${entry.log}`);
  const why = entry.kind === 'red' ? `exited ${entry.exitCode}; diagnostics: ${entry.log}` : `cannot run: ${entry.why}`;
  return park(item, 'gate-failed', `\`${command}\` ${why}`, `commit a fix to ${branch}`);
}

/** A Spec that was committed here but never pushed goes into its own pull request, without the commits around it. */
async function bringSpec(delivery: Delivery, item: BranchedItem): Promise<void> {
  const head = await headOf(delivery.project.repository, item.branch);
  const tree = (await isArchivedAt(delivery, head, item.slug)) ? undefined : await treeWithSpec(delivery, item, head);
  if (tree) await commitOnBranch(delivery, item, head, `docs: add spec ${item.slug}`, async () => tree);
}

async function commitOnBranch(
  delivery: Delivery,
  item: BranchedItem,
  parent: string,
  subject: string,
  makeTree: (run: Run) => Promise<string>,
): Promise<string> {
  const { repository } = delivery.project;
  const { commit } = await conductRun(setupFor(delivery, item), async (run) => {
    const commit = await commitUnjudged(run, parent, await makeTree(run), {
      subject,
      trailers: { 'Roundfix-Spec': item.slug },
    });
    await advanceItemBranch(repository, item.branch, commit);
    return { outcome: 'Clean', commit } as const;
  });
  return commit;
}

function setupFor({ project, config, invocation }: Delivery, { slug, branch }: BranchedItem): RunSetup {
  return {
    project,
    config,
    invocation,
    kind: 'deliver',
    target: `spec:${slug}`,
    scope: `deliver:${slug}`,
    branch,
    withoutAgent: true,
  };
}
