import { editTree, treeOf } from '../git/trees.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { carryOver } from './candidate.ts';
import type { TurnPlan } from './conversation.ts';
import { writeHandouts } from './handouts.ts';
import type { Run } from './run.ts';
import { type Briefing, composePrompt } from './turn-prompt.ts';

/** Puts `base` in the workspace, with the work so far on top as uncommitted edits, and words the prompt. */
export async function setUpTurn(
  run: Run,
  workspace: Workspace,
  turn: Pick<Briefing, 'item' | 'request' | 'base' | 'messages'>,
): Promise<TurnPlan> {
  const { objects } = run.project.repository;
  const { item, request, base } = turn;
  const { from, attempt, rung, purpose, feedback } = request;
  const merge = from && (await carryOver(run, item, from, base));
  const tree = await editTree(objects, merge?.tree ?? item.seed ?? base, (await item.setting?.(from)) ?? new Map());
  await workspace.checkout({ base, tree, branch: run.setup.branch, lenient: true });
  const handouts = { ...item.handouts, ...from?.handouts };
  writeHandouts(workspace, handouts);

  const conflicts = merge?.kind === 'conflict' ? merge.paths : [];
  const hasEdits = merge !== undefined && merge.tree !== (await treeOf(objects, base));
  const words = await composePrompt(run, { ...turn, conflicts, hasEdits, workspace });
  return { assignment: { ...item, handouts }, attempt, rung, purpose, base, tree, feedback, ...words };
}
