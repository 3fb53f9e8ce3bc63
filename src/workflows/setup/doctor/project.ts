import { holdsOnlyDocuments } from '../../../engine/repository-check.ts';
import { resolveCommit } from '../../../git/commits.ts';
import { listRemotes } from '../../../git/remotes.ts';
import { connectGitHub } from '../../../github/connect.ts';
import { RoundfixError } from '../../../system/errors.ts';
import { findProgram } from '../../../system/programs.ts';
import {
  configuredChecks,
  findChecks,
  inferCheckOnDisk,
  joinChecks,
  openCheckout,
} from '../../../toolchains/infer-check.ts';
import { requireUsableWorkspaces } from '../../../workspace/preflight.ts';
import { requireSandbox } from '../../../workspace/sandbox.ts';
import { COMMIT_THE_PROJECT } from '../../implement/uncommitted-work.ts';
import { whyUnstartable } from '../missing-program.ts';
import { checkSkills as inspectSkills } from '../skills/check.ts';
import { type CheckStatus, type DoctorRequest, failed, NO_REPOSITORY, ok, skipped } from './diagnosis.ts';

/** The check is run only by `--check`, since it may be slow. */
export async function checkRepositoryCheck({
  invocation: { env },
  project,
  config,
}: DoctorRequest): Promise<CheckStatus> {
  if (!project) return NO_REPOSITORY;
  const { root } = project.repository;
  const tools = config.verification.tools.filter((tool) => !findProgram(tool, env, root));
  if (tools.length > 0) return failed(`not on PATH: ${tools.join(', ')}`, 'Install what verification.tools names.');

  const checks = await findChecks(await openCheckout(project.repository), config);
  const command = joinChecks(checks);
  const isInferred = configuredChecks(config).length === 0;
  const setIt = 'defaults.verification in .roundfixrc.yml to the command that tests this project.';
  if (!command) return skipped('none is set, and none could be inferred', `Set ${setIt}`);
  for (const { run } of checks.filter(({ optional }) => !optional)) {
    const problem = await whyUnstartable(run, root, env);
    // A bootstrap may be what creates the program, as it does a virtualenv.
    if (problem && !(config.worktree.bootstrap && /^[^/\s]\S*\//.test(problem))) {
      return failed(`${run}: ${problem}`, `Install it, or set ${setIt}`);
    }
  }
  const head = await resolveCommit(project.repository.objects, 'HEAD');
  const isEmpty = head === undefined || (await holdsOnlyDocuments(project.repository, head, config.specs.root));
  if (isEmpty && (await inferCheckOnDisk(root)))
    return skipped(`${command}: the project is not committed`, COMMIT_THE_PROJECT);
  return ok(`${command}${isInferred ? ', inferred' : ''}`);
}

export function checkWorkspaces({ project, config }: DoctorRequest): CheckStatus {
  if (!project) return NO_REPOSITORY;
  requireUsableWorkspaces(project.repository, config);
  return ok(`in ${config.worktree.location}`);
}

export async function checkGitHub({ invocation, project, config }: DoctorRequest): Promise<CheckStatus> {
  if (!project) return NO_REPOSITORY;
  const { repository } = project;
  if (!invocation.env.GITHUB_REPOSITORY && (await listRemotes(repository)).length === 0) return skipped('no remote');
  try {
    const { api } = await connectGitHub(repository, invocation);
    const purpose = { to: `read ${api.repository}`, needs: 'Metadata: read' };
    const { permissions } = await api.get<{ permissions?: { push?: boolean } }>(purpose, '');
    return ok(`${api.repository}${permissions?.push === false ? ', read-only' : ''}`);
  } catch (error) {
    // Having no token, or a remote elsewhere, is a fault only for someone whose config speaks of pull requests.
    const isUsed = Object.keys(config.sources).some((key) => /^(review_source|watch|delivery)\./.test(key));
    if (isUsed || !(error instanceof RoundfixError) || error.kind !== 'preflight') throw error;
    return skipped(`${error.message}; only pull request commands need GitHub`, error.hint);
  }
}

export async function checkSandbox({ invocation: { env, signal }, config }: DoctorRequest): Promise<CheckStatus> {
  await requireSandbox(config, env, signal);
  return config.sandbox === 'none' ? skipped('none is configured') : ok(config.sandbox);
}

export function checkSkills({ invocation, project }: DoctorRequest): CheckStatus {
  const folders = inspectSkills(project?.repository.root, invocation.env);
  if (folders.length === 0)
    return skipped('not installed', 'Run `roundfix skills install` to teach your agents Roundfix.');
  const having = (...states: string[]): string[] =>
    folders.filter(({ skills }) => skills.some(({ state }) => states.includes(state))).map(({ folder }) => folder);
  const [stale, edited] = [having('missing', 'outdated'), having('edited')];
  if (stale.length === 0) return ok(edited.length > 0 ? `with your edits in ${edited.join(', ')}` : 'current');
  const detail = `out of date in ${stale.join(', ')}`;
  if (stale.some((folder) => edited.includes(folder))) return failed(detail, 'Run `roundfix skills check`.');
  return failed(detail, 'Run `roundfix setup`.', { kind: 'skills', folders: stale });
}
