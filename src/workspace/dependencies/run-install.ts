import { join } from 'node:path';
import { runProcess, shell } from '../../system/process.ts';
import { shellQuote } from '../../system/text.ts';
import type { InstallFailure, Workspace } from '../workspace.ts';
import type { InstallStep } from './install-plan.ts';

const OUTPUT_KEPT = 4000;
/** Where package managers keep their downloads, which a sandbox must let them write. */
const DOWNLOADS = ['.npm', '.cache', '.yarn', '.bun', '.local/share/pnpm', '.gem', '.composer'];

export async function runInstall(
  workspace: Workspace,
  { folder, command }: InstallStep,
  limits: { timeoutMs: number; signal: AbortSignal },
): Promise<InstallFailure | undefined> {
  const { HOME } = workspace.env;
  const writable = HOME ? DOWNLOADS.map((path) => join(HOME, path)) : [];
  const script = folder === '.' ? command : `cd ${shellQuote(`./${folder}`)} && ${command}`;
  let output = '';
  const { code, timedOut } = await runProcess({
    ...workspace.confine(shell(script), { role: 'agent', writable }),
    ...limits,
    cwd: workspace.cwd,
    env: workspace.env,
    onOutput: (chunk) => {
      output = (output + chunk).slice(-OUTPUT_KEPT);
    },
  });
  if (code === 0 && !timedOut) return undefined;
  const ending = timedOut ? 'timed out (worktree.bootstrap_timeout)' : `exit ${code}`;
  return { command: script, output: `${output.trimEnd()}\n${ending}`.trimStart() };
}
