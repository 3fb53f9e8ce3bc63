import { adviceOf, explainRed, linesOf } from '../../../gate/red-entry.ts';
import { withScratchGate } from '../../../gate/scratch-gate.ts';
import { resolveCommit } from '../../../git/commits.ts';
import { secretsAmong } from '../../../system/secrets.ts';
import { findRepositoryCheck } from '../../../toolchains/infer-check.ts';
import { WorkspacePool } from '../../../workspace/pool.ts';
import { type CheckStatus, type DoctorRequest, failed, NO_REPOSITORY, ok } from './diagnosis.ts';

/** Runs the repository check on HEAD in a workspace, as a Run does before it pays an agent. */
export async function tryRepositoryCheck({ invocation, project, config }: DoctorRequest): Promise<CheckStatus> {
  if (!project) return NO_REPOSITORY;
  const { repository } = project;
  const base = await resolveCommit(repository.objects, 'HEAD');
  const line = base && (await findRepositoryCheck(repository, config, base));
  if (!base) return failed('there is no commit to run the check on', 'Make a first commit.');
  if (!line) return failed('there is no check to run', 'Set defaults.verification in .roundfixrc.yml.');
  const workspaces = new WorkspacePool(repository, config, invocation);
  await workspaces.preflight(base);
  const site = { repository, config, workspaces, invocation };
  invocation.note(`running \`${line}\` in a workspace`);
  return withScratchGate(site, async (gate) => {
    const subject = { item: 'repository', batch: 0, attempt: 0 };
    const entry = await gate.enter({ subject, base, check: { commands: [line] }, confirm: 'red' });
    const leftOut = (entry.leftOut ?? []).map(({ command }) => `; \`${command}\` does not get to its tests`).join('');
    if (entry.kind === 'green') return ok(`green in a workspace${leftOut}`);
    if (entry.kind === 'flaky') {
      return failed(
        `\`${entry.command}\` failed once and then passed`,
        'Mend the flaky test: it makes verdicts FLAKY.',
      );
    }
    const secrets = secretsAmong(Object.entries(invocation.env), 'the environment');
    const explanation = await explainRed(site, { ...entry, base, line }, secrets);
    const [what, forRealRed] =
      entry.kind === 'red'
        ? [entry.timedOut ? 'timed out' : `exited ${entry.exitCode}`, 'Mend it, perhaps with `roundfix repair`.']
        : [`cannot run: ${entry.why}`, 'Install what it needs, or set defaults.verification.'];
    const status = failed(`\`${entry.command}\` ${what}`, adviceOf(explanation, forRealRed));
    return { ...status, lines: linesOf(explanation) };
  });
}
