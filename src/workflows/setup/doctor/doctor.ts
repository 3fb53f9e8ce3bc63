import { loadConfig } from '../../../config/load.ts';
import type { Config } from '../../../config/schema.ts';
import { findProject, type Project } from '../../../engine/project.ts';
import { assertIdentity } from '../../../git/commit-tree.ts';
import type { Invocation } from '../../../system/invocation.ts';
import { checkAgents } from './agents.ts';
import { type CheckStatus, type Diagnosis, type DoctorRequest, examine, ok, skipped } from './diagnosis.ts';
import { checkGit, checkNode, checkStorage } from './machine.ts';
import { checkGitHub, checkRepositoryCheck, checkSandbox, checkSkills, checkWorkspaces } from './project.ts';

interface Examination {
  findings: Diagnosis[];
  /** Missing where the config could not be read. */
  request: DoctorRequest | undefined;
}

type Checks = Record<string, (request: DoctorRequest) => CheckStatus | Promise<CheckStatus>>;

const BEFORE_AGENTS: Checks = { check: checkRepositoryCheck, workspaces: checkWorkspaces };
const AFTER_AGENTS: Checks = { github: checkGitHub, sandbox: checkSandbox, skills: checkSkills, storage: checkStorage };

/** Changes nothing in the project. `agent` is tested in place of those in use, and `runsCheck` runs the check too. */
export async function doctor(
  invocation: Invocation,
  agent: string | undefined,
  runsCheck = false,
): Promise<Examination> {
  const found: { project?: Project; config?: Config } = {};
  const basics = [
    await examine('node', checkNode),
    await examine('git', async () => {
      const installed = await checkGit(invocation);
      if (installed.status === 'ok') found.project = await findProject(invocation);
      if (found.project) await assertIdentity(found.project.repository);
      return installed;
    }),
    await examine('config', () => {
      found.config = loadConfig(found.project?.repository.root, invocation);
      const scopes = [...new Set(Object.values(found.config.sources))].sort();
      return ok(scopes.length > 0 ? `${scopes.join(' and ')} settings` : 'defaults');
    }),
  ];
  const request = found.config && { invocation, project: found.project, config: found.config };
  const unread = skipped('it needs the config');
  const run = (checks: Checks): Promise<Diagnosis[]> =>
    Promise.all(
      Object.entries(checks).map(([name, check]) => examine(name, () => (request ? check(request) : unread))),
    );
  const agents = request ? checkAgents(request, agent) : [{ name: 'agents', ...unread }];
  const rest = await Promise.all([run(BEFORE_AGENTS), agents, run(AFTER_AGENTS)]);
  const trial = runsCheck
    ? await run({ 'check run': async (one) => (await import('./trial.ts')).tryRepositoryCheck(one) })
    : [];
  return { findings: [...basics, ...rest.flat(), ...trial], request };
}
