import { execFileSync } from 'node:child_process';
import { loadConfigText } from '../../src/config/load.ts';
import { findRepository } from '../../src/git/repository.ts';
import { WorkspacePool } from '../../src/workspace/pool.ts';

export async function openPool(project, config = {}) {
  const invocation = { cwd: project.dir, env: project.env, signal: new AbortController().signal, note() {} };
  const repository = await findRepository(project.dir, project.env);
  return new WorkspacePool(repository, loadConfigText(JSON.stringify(config), invocation), invocation);
}

/** An agent's workspace at the project's HEAD. */
export async function leased(project, config = {}) {
  const workspace = await (await openPool(project, config)).lease('agent');
  const failure = await workspace.checkout({ base: project.git('rev-parse', 'HEAD') });
  if (failure) throw new Error(failure.output);
  return workspace;
}

export function inside({ cwd, env }, script) {
  return execFileSync('sh', ['-ec', script], { cwd, env, encoding: 'utf8', stdio: 'pipe' }).trimEnd();
}

/** How a snapshot differs from the project's HEAD, as `<new mode> <path>`. */
export async function changesIn(project, workspace) {
  const lines = project.git('diff-tree', '-r', 'HEAD', await workspace.snapshot()).split('\n');
  return lines.filter(Boolean).map((line) => `${line.split(' ')[1]} ${line.split('\t')[1]}`);
}
