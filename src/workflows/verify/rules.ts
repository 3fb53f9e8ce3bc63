import { posix } from 'node:path';
import type { Config } from '../../config/schema.ts';
import { treeSource } from '../../documents/file-source.ts';
import { MANIFEST } from '../../documents/manifest.ts';
import { loadSpec, type Task } from '../../documents/spec.ts';
import { listsToTick } from '../../documents/task-lists/source-ticks.ts';
import { loadConfigAt } from '../../engine/committed-config.ts';
import type { JudgeRequest } from '../../gate/request.ts';
import { trailerOf } from '../../git/commits.ts';
import type { Repository } from '../../git/repository.ts';
import type { Invocation } from '../../system/invocation.ts';
import { findRepositoryCheck } from '../../toolchains/infer-check.ts';
import { policyOf, verificationOf } from '../specs/task-rules.ts';

/** The settings that judge, as `commit` has them. How this machine runs things, such as its sandbox, stays `local`. */
export async function configAt(
  { objects }: Repository,
  commit: string,
  local: Config,
  invocation: Invocation,
): Promise<Config> {
  const theirs = await loadConfigAt(objects, commit, invocation);
  const { timeout, checks, report, test_paths, repository_at_settlement } = theirs.verification;
  return {
    ...local,
    specs: theirs.specs,
    defaults: { ...local.defaults, verification: theirs.defaults.verification },
    verification: {
      ...local.verification,
      timeout,
      checks,
      report,
      test_paths,
      repository_at_settlement,
      require: 'any',
    },
    worktree: { ...local.worktree, bootstrap: theirs.worktree.bootstrap, caches: theirs.worktree.caches },
  };
}

/** The checks for a change to `base`: the repository's, and those of the Task that `message` names, if it names one. */
export async function rulesAt(
  repository: Repository,
  config: Config,
  base: string,
  message: string,
  acceptTestChanges: boolean,
): Promise<Pick<JudgeRequest, 'checks' | 'policy' | 'bookkeeping'>> {
  const task = await findTask(repository, config, base, message);
  const repositoryCheck = await findRepositoryCheck(repository, config, base);
  if (!task) {
    const policy = { tampering: 'standard', permitted: acceptTestChanges || undefined, allowNoChange: true } as const;
    return { checks: { repository: repositoryCheck }, policy, bookkeeping: [] };
  }
  return {
    checks: {
      own: verificationOf(task),
      repository: config.verification.repository_at_settlement ? repositoryCheck : undefined,
    },
    policy: policyOf(task, acceptTestChanges),
    bookkeeping: [task.path, ...listsToTick(task)],
  };
}

async function findTask(
  { objects }: Repository,
  config: Config,
  commit: string,
  message: string,
): Promise<Task | undefined> {
  const [slug, id] = [trailerOf(message, 'Roundfix-Spec'), trailerOf(message, 'Roundfix-Task')];
  if (!slug || !id) return undefined;
  const source = treeSource(objects, commit);
  for (const root of config.specs.root ? [config.specs.root] : ['docs/specs', 'specs']) {
    const folder = posix.join(root, slug);
    if (/^(\/|\.\.)/.test(folder) || !(await source.read(`${folder}/${MANIFEST}`))) continue;
    return (await loadSpec(source, folder)).tasks.find((task) => task.id === id && task.type !== 'qa');
  }
  return undefined;
}
