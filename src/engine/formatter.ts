import { diffTrees, editTree, MODE } from '../git/trees.ts';
import { runProcess, shell } from '../system/process.ts';
import { oneLine, shellQuote } from '../system/text.ts';
import { isAtOrUnder } from '../system/tree-paths.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { Run } from './run.ts';
import type { Proposal, WorkItem } from './work-item.ts';

type Work = Pick<Proposal, 'base' | 'tree'>;

interface Formatted {
  tree: string;
  timedOut: boolean;
  /** How it ended, if not well. */
  failure?: string;
  said: string;
}

/** `tree` after `verification.format` has run on the files that it changes since the tip; as it was, if that fails. */
export async function formatChanges(run: Run, tree: string, item: string): Promise<string> {
  const { format } = run.config.verification;
  const work = { base: run.landing.tip, tree };
  const paths = format ? await changedFiles(run, work, [MODE.file]) : [];
  if (paths.length === 0) return tree;
  const workspace = await run.workspaces.lease('check');
  const line = [format.trim(), ...paths.map(shellQuote)].join(' ');
  const formatted = await runFormatter(run, workspace, work, line, paths).finally(() => workspace.release());
  if (formatted.failure)
    run.note(`verification.format ${formatted.failure}, so nothing is formatted${formatted.said}`, item);
  return formatted.failure ? tree : formatted.tree;
}

/**
 * The proposal after `verification.autofix`, which runs where the agent worked. A linter exits 1 for what it could
 * not fix, so its fixes are kept whatever it says: they are judged with the rest.
 */
export async function autofix(
  run: Run,
  item: WorkItem,
  proposal: Proposal,
  lease: () => Promise<Workspace>,
): Promise<Proposal> {
  const { autofix: line } = run.config.verification;
  if (!line) return proposal;
  const ours = [...(item.bookkeeping ?? []), ...(item.files ?? [])];
  const changed = await changedFiles(run, proposal, [MODE.file, MODE.executable]);
  const paths = changed.filter((path) => !ours.some((other) => isAtOrUnder(other, path)));
  if (paths.length === 0) return proposal;
  const { tree, timedOut, failure, said } = await runFormatter(run, await lease(), proposal, line, paths);
  if (failure) run.note(`verification.autofix ${failure}${said}`, item.key ?? item.id);
  return timedOut ? proposal : { ...proposal, tree };
}

async function changedFiles({ project }: Run, { base, tree }: Work, modes: string[]): Promise<string[]> {
  const changes = await diffTrees(project.repository.objects, base, tree);
  return changes.flatMap(({ path, after }) => (after && modes.includes(after.mode) ? path : []));
}

/** Only its edits to `paths` are kept, so that a formatter which rewrites the whole project adds nothing to a change. */
async function runFormatter(
  run: Run,
  workspace: Workspace,
  { base, tree }: Work,
  line: string,
  paths: string[],
): Promise<Formatted> {
  const { objects } = run.project.repository;
  await workspace.checkout({ base, tree, lenient: true });
  const { code, timedOut, stderr } = await runProcess({
    ...workspace.confine(shell(line), { role: 'check' }),
    cwd: workspace.cwd,
    // A longer variable would keep the command from starting.
    env: { ...workspace.env, ROUNDFIX_FILES: paths.slice(0, 1000).join('\n') },
    timeoutMs: run.config.verification.timeout,
    signal: run.signal,
  });
  const edits = await diffTrees(objects, tree, await workspace.snapshot());
  const kept = edits.filter(({ path, after }) => after && paths.includes(path));
  const said = oneLine(stderr.toString());
  return {
    tree: await editTree(objects, tree, new Map(kept.map(({ path, after }) => [path, after]))),
    timedOut,
    failure: timedOut ? 'timed out' : code === 0 ? undefined : `exited ${code}`,
    said: said && `: ${said}`,
  };
}
