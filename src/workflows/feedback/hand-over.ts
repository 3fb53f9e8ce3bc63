import { holdPatch } from '../../engine/held-patches.ts';
import { releaseWork } from '../../engine/integration.ts';
import { weakest } from '../../gate/verdict.ts';
import { RoundfixError, toRoundfixError } from '../../system/errors.ts';
import type { HeadBranch } from './head-branch.ts';
import type { Assigned, Job } from './job.ts';
import { wordsIn } from './report.ts';

/** The fixes passed the gate and are kept, but are not on the branch. */
export class PushFailure extends RoundfixError {
  constructor(
    readonly why: string,
    branch: string,
    commit: string,
  ) {
    const hint = `The fixes are kept as commit ${commit.slice(0, 12)}. Run the same command again to push them, with no new agent turn.`;
    super('failed', `could not push to ${branch}: ${why}`, { hint });
  }
}

/** Pushes what has landed, and only then calls its issues resolved. Returns whether there was anything to push. */
export async function pushFixes(job: Job, branch: HeadBranch, assigned: readonly Assigned[]): Promise<boolean> {
  const { run, head } = job;
  const commit = run.landing.tip;
  if (commit !== head) {
    const why = await branch.push(head, commit).catch((thrown: unknown) => {
      run.signal.throwIfAborted();
      return toRoundfixError(thrown).message;
    });
    if (why !== undefined) throw new PushFailure(why, branch.name, commit);
    run.record({ type: 'pushed', ...branch.place, commit });
    job.pushed.push(commit);
    job.head = commit;
  }
  const fixed = withFixes(job, assigned);
  for (const one of fixed) job.decide(one, { status: 'resolved' });
  await releaseWork(
    run,
    fixed.flatMap(({ key }) => job.ledger.get(key).batch ?? []),
  );
  return commit !== head;
}

/** Writes what has landed as a patch. The work stays kept too, so that a later Run can push it. */
export async function holdFixes(job: Job, assigned: readonly Assigned[]): Promise<void> {
  const { run, head, target } = job;
  const fixes = withFixes(job, assigned).flatMap(({ key }) => job.ledger.get(key).fix ?? []);
  const fix = weakest(fixes);
  if (!fix || run.landing.tip === head) return;
  const subject = `the Review Issues of pull request #${target.pull.number}`;
  const holding = { base: head, tree: run.landing.tip, run: run.id, subject, label: fix.label, why: fix.why };
  const said = wordsIn(run).join('\n\n') || undefined;
  job.held = job.store.shown((await holdPatch(target.project, { ...holding, said })).path);
}

function withFixes({ ledger }: Job, assigned: readonly Assigned[]): Assigned[] {
  return assigned.filter(({ key, issue }) => issue.status === 'valid' && ledger.get(key).fix);
}
