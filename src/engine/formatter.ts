import { diffTrees, editTree, MODE } from '../git/trees.ts';
import { runProcess, shell } from '../system/process.ts';
import { oneLine, shellQuote } from '../system/text.ts';
import type { Run } from './run.ts';

/**
 * `tree` after `verification.format` has run on the files that it changes since the tip, which the command gets as
 * arguments. Only its edits to those files are kept, and none if it fails.
 */
export async function formatChanges(run: Run, tree: string, item: string): Promise<string> {
  const { format, timeout } = run.config.verification;
  if (!format) return tree;
  const { objects } = run.project.repository;
  const base = run.landing.tip;
  const changes = await diffTrees(objects, base, tree);
  const paths = changes.filter(({ after }) => after?.mode === MODE.file).map(({ path }) => path);
  if (paths.length === 0) return tree;

  const workspace = await run.workspaces.lease('check');
  try {
    await workspace.checkout({ base, tree });
    const command = workspace.confine(shell([format.trim(), ...paths.map(shellQuote)].join(' ')), { role: 'check' });
    const { cwd, env } = workspace;
    const { code, stderr } = await runProcess({ ...command, cwd, env, timeoutMs: timeout, signal: run.signal });
    if (code !== 0) {
      run.note(`verification.format exited ${code}, so nothing is formatted: ${oneLine(stderr.toString())}`, item);
      return tree;
    }
    const edits = await diffTrees(objects, tree, await workspace.snapshot());
    const kept = edits.filter(({ path, after }) => after && paths.includes(path));
    return await editTree(objects, tree, new Map(kept.map(({ path, after }) => [path, after])));
  } finally {
    workspace.release();
  }
}
