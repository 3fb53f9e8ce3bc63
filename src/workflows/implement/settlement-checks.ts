import { join } from 'node:path';
import { PROJECT_CONFIG } from '../../config/load.ts';
import { pathRefusal } from '../../documents/authorization.ts';
import { treeSource } from '../../documents/file-source.ts';
import type { Task } from '../../documents/spec.ts';
import { specLayoutOf } from '../../documents/spec-location.ts';
import type { Candidate, Objection } from '../../engine/work-item.ts';
import type { ItemRef } from '../../gate/request.ts';
import type { Evidence } from '../../gate/verdict.ts';
import { writeAtomic } from '../../system/files.ts';
import { threeDigits } from '../../system/text.ts';
import { isAtOrUnder } from '../../system/tree-paths.ts';
import { pathsNeedingAuthority } from '../specs/check/authority.ts';
import { checkDocuments } from '../specs/check/consistency.ts';
import { describeFinding, type SpecProblem } from '../specs/check/problem.ts';
import { checkContextPaths, checkPins } from '../specs/check/references.ts';
import type { SpecJob } from './spec-job.ts';

/**
 * The two checks that follow a Task's commands, whatever those said. Spec consistency applies where there is a QA
 * gate; authorization wherever the commit changes a path that needs it.
 */
export async function settlementChecks(
  job: SpecJob,
  task: Task,
  candidate: Candidate,
  subject: ItemRef,
): Promise<Objection | undefined> {
  const gated = job.plan.spec.qa.kind === 'task';
  const checks = [
    {
      label: 'spec consistency',
      diagnostics: gated && !job.plan.outside ? await newFindings(job, task, candidate) : [],
    },
    { label: 'authorization', diagnostics: unauthorized(job, candidate) },
  ];
  const failures = checks.flatMap(({ label, diagnostics }) => {
    const command = `settlement check: ${label}`;
    const event = { type: 'check', ...subject, corner: 'after', command } as const;
    if (diagnostics.length === 0) {
      if (gated) job.run.record({ ...event, phase: 'command-passed', exitCode: 0 });
      return [];
    }
    const name = `batch-${threeDigits(subject.batch)}-attempt-${subject.attempt}-settlement-${label.replace(' ', '-')}.log`;
    const evidence: Evidence = { command, exitCode: 1, log: join(job.run.files.folder, 'verification', name) };
    writeAtomic(evidence.log, `${diagnostics.join('\n')}\n`);
    job.run.record({ ...event, phase: 'failed', exitCode: 1, log: `verification/${name}` });
    return [{ why: `Settlement check failed: ${label}: ${diagnostics[0]}`, evidence }];
  });
  if (failures.length === 0) return undefined;
  const why = failures.map((failure) => failure.why).join('; ');
  return { reason: 'not-allowed', why, feedback: true, evidence: failures.map(({ evidence }) => evidence) };
}

function unauthorized({ plan: { spec, authorization } }: SpecJob, { changes }: Candidate): string[] {
  const governed = pathsNeedingAuthority(
    spec,
    authorization,
    changes.map(({ path }) => path),
  );
  const refusal = pathRefusal(authorization, governed);
  if (!refusal) return [];
  const isConfig = governed.includes(PROJECT_CONFIG) && pathRefusal(authorization, [PROJECT_CONFIG]);
  return [
    isConfig ? `Project Config outside the Spec's authorization: ${refusal}` : refusal,
    `Undo those edits. Only a person can allow them, in ${authorization.path}; if the Task needs them, answer BLOCKED.`,
  ];
}

/** The graph and the Tasks are frozen, so only the checks that read the rest of the tree can find anything new. */
async function newFindings({ run, plan }: SpecJob, task: Task, { onto, tree, changes }: Candidate): Promise<string[]> {
  const { spec, config } = plan;
  const { repository } = run.project;
  const paths = changes.map(({ path }) => path).filter((path) => path !== task.path);
  const deletes = changes.some(({ after }) => !after);
  const editsSpec = paths.some((path) => path.startsWith(`${spec.folder}/`));
  const layout = specLayoutOf(repository.root, config.specs.root);

  async function findingsAt(treeish: string): Promise<SpecProblem[]> {
    const store = { layout, config, repository, tree: treeish, source: treeSource(repository.objects, treeish) };
    return [
      ...(deletes || editsSpec ? (await checkDocuments(store, spec.folder, spec.tasks)).findings : []),
      ...(deletes ? await checkContextPaths(store.source, stillNeeded(run.landing.landed, spec.tasks)) : []),
      ...(await checkPins(store, spec.folder, paths)),
    ];
  }
  const after = await findingsAt(tree);
  const known = new Set((after.length > 0 ? await findingsAt(onto) : []).map(({ summary }) => summary));
  return after.filter(({ summary }) => !known.has(summary)).map(describeFinding);
}

/** The Context that unfinished Tasks rely on. A path that the Spec sets out to delete is not part of it. */
function stillNeeded(landed: readonly { item: string }[], tasks: readonly Task[]): Task[] {
  const done = new Set(landed.map(({ item }) => item));
  const doomed = tasks.flatMap(({ context }) => context.filter(({ kind }) => kind === 'deletes'));
  const isDoomed = (path: string): boolean => doomed.some((entry) => isAtOrUnder(entry.path, path));
  // A test that a Task is allowed to change may also be removed.
  return tasks
    .filter(({ id }) => !done.has(id))
    .map((task) => ({
      ...task,
      context: task.context.filter(({ kind, path }) => kind !== 'test_changes' && !isDoomed(path)),
    }));
}
