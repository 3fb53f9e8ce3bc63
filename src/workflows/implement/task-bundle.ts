import type { Run } from '../../engine/run.ts';
import type { FailureReason, Objection, Proposal } from '../../engine/work-item.ts';
import { readBundle, writeBundle } from '../../git/bundle.ts';
import { readCommit, trailerOf, writeSnapshot } from '../../git/commits.ts';
import { toRefComponent } from '../../git/refs.ts';
import type { Repository } from '../../git/repository.ts';
import { diffTrees, treeOf } from '../../git/trees.ts';
import { oneLine } from '../../system/text.ts';

export const PROPOSAL_REFS = 'refs/heads/roundfix/proposal/';
/** How a turn ended, which the importer cannot tell from the tree. */
const ONLY_SEEN_HERE: readonly FailureReason[] = ['blocked', 'agent-failed', 'unfinished'];

/** One Task's proposal, as it travels between machines: a git bundle of one commit on the base that it was made on. */
export interface TaskBundle {
  spec: string;
  task: string;
  base: string;
  tree: string;
  /** Why its agent gave up, if it did. A claim of failure is the one claim that is safe to believe. */
  gaveUp?: string;
}

/** `objection` is why the proposal failed here, if it did. */
export async function writeTaskBundle(
  run: Run,
  file: string,
  { spec, task }: Pick<TaskBundle, 'spec' | 'task'>,
  proposal: Proposal,
  objection: Objection | undefined,
): Promise<void> {
  const { repository } = run.project;
  const changes = await diffTrees(repository.objects, proposal.base, proposal.tree);
  const { findAddedSecrets } = await import('../../gate/added-secrets.ts');
  // A bundle leaves the machine, so work that holds a secret travels as its failure alone.
  const { leak } = await findAddedSecrets(repository.objects, proposal.base, changes, await run.secrets());
  const gaveUp = leak ?? (objection && ONLY_SEEN_HERE.includes(objection.reason) ? objection.why : undefined);
  const trailers = [
    `Roundfix-Spec: ${spec}`,
    `Roundfix-Task: ${task}`,
    ...(gaveUp ? [`Roundfix-Blocked: ${oneLine(gaveUp).replace(/^BLOCKED: /, '')}`] : []),
  ];
  const commit = await writeSnapshot(
    repository.objects,
    leak ? await treeOf(repository.objects, proposal.base) : proposal.tree,
    [proposal.base],
    `Proposal for ${task}\n\n${trailers.join('\n')}`,
  );
  await writeBundle(repository, file, `${PROPOSAL_REFS}${toRefComponent(spec)}/${toRefComponent(task)}`, commit);
}

export async function readTaskBundle(repository: Repository, file: string): Promise<TaskBundle | { refusal: string }> {
  const read = await readBundle(repository, file);
  if (read.kind === 'corrupt') return { refusal: `corrupt: ${read.why}` };
  if (read.kind === 'lacks-base') {
    return { refusal: `stale: it was made on ${read.base.slice(0, 12)}, which this clone does not have` };
  }
  const { tree, parents, message } = await readCommit(repository.objects, read.commit);
  const [spec, task, gaveUp] = ['Spec', 'Task', 'Blocked'].map((key) => trailerOf(message, `Roundfix-${key}`));
  const [base, ...otherParents] = parents;
  if (spec && task && base && otherParents.length === 0) return { spec, task, base, tree, gaveUp };
  return { refusal: 'corrupt: it holds no proposal that `implement --export` wrote' };
}
