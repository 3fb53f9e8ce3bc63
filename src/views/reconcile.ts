import { runBranch } from '../engine/kept-work.ts';
import { oneLine } from '../system/text.ts';
import { CLASSIFICATIONS } from '../workflows/runs/storage/classify.ts';
import type { Reconciled, Reconciliation } from '../workflows/runs/storage/reconcile.ts';

const DONE = { release: 'released', discard: 'discarded', 'carry-forward': 'carried forward' };

export function reconcileView(result: Reconciliation): string {
  const { project, steps } = result;
  const { total, ...counts } = summaryOf(result);
  const tally = Object.entries(counts).map(([name, count]) => `${name} ${count}`);
  const shown = steps.filter(({ action }) => action !== 'none' || steps.length === 1);
  return [
    `Reconcile ${modeOf(result)}: ${project.repository.mainRoot}`,
    ...shown.flatMap(stepLines),
    `Summary: ${total} Run(s); ${tally.join(', ')}`,
    ...(applyCommand(result) ? [`Nothing was changed. Apply with: ${applyCommand(result)}`] : []),
  ].join('\n');
}

function stepLines(step: Reconciled): string[] {
  const { runId, run, classification, evidence, refusal, failure } = step;
  const next = step.action === 'preserve' && !refusal && !failure && nextFor(step);
  const details = [
    `evidence: ${evidence}`,
    refusal && `refused: ${refusal}`,
    failure && `failed: ${failure}`,
    next && `next: ${next}`,
  ];
  return [
    [runId, run?.ended?.outcome ?? '-', classification, actionOf(step)].join('  '),
    ...details.flatMap((line) => (line ? `  ${oneLine(line, 2000)}` : [])),
  ];
}

function actionOf({ action, applied }: Reconciled): string {
  if (action === 'none' || action === 'preserve') return action;
  return applied ? DONE[action] : `would ${action}`;
}

function nextFor({ runId, classification }: Reconciled): string {
  if (classification === 'superseded') return `\`roundfix reconcile ${runId} --discard-superseded\` drops it.`;
  const keep =
    classification === 'unintegrated'
      ? `\`roundfix reconcile ${runId} --carry-forward\` brings it in`
      : classification === 'dirty' && 'the command that began it continues it';
  return `${keep ? `${keep}; ` : ''}\`roundfix reconcile ${runId} --discard\` drops it.`;
}

const modeOf = ({ mode, isPreview }: Reconciliation): string => (isPreview ? 'dry-run' : mode);

function applyCommand({ mode, isPreview, named, steps }: Reconciliation): string {
  const isDue = isPreview && steps.some(({ action }) => action in DONE);
  return isDue ? `roundfix reconcile ${named ? `${steps[0]?.runId} ` : ''}--${mode}` : '';
}

function summaryOf({ steps }: Reconciliation): Record<string, number> {
  const count = (wanted: (step: Reconciled) => unknown): number => steps.filter(wanted).length;
  return {
    total: steps.length,
    ...Object.fromEntries(
      CLASSIFICATIONS.map((name) => [name, count(({ classification }) => classification === name)]),
    ),
    applied: count(({ applied }) => applied),
    preserved: count(({ action }) => action === 'preserve'),
    operationalFailures: count(({ failure }) => failure),
  };
}

export function reconcileDocument(result: Reconciliation): object {
  const results = result.steps.map((step) => ({
    runId: step.runId,
    outcome: step.run?.ended?.outcome ?? '',
    classification: step.classification,
    runBranch: runBranch(step.runId),
    runHead: step.residue?.head ?? '',
    targetBranch: step.target?.branch ?? step.run?.started.branch ?? '',
    targetHead: step.target?.head ?? '',
    worktree: step.residue?.unsaved[0]?.folder ?? '',
    keptWork: step.residue?.pins.map(({ ref }) => ref) ?? [],
    supersedingReport: '',
    evidence: step.evidence,
    action: actionOf(step),
    refusalReason: step.refusal ?? step.failure ?? '',
  }));
  const idsOf = (action: string): string[] => results.filter((row) => row.action === action).map(({ runId }) => runId);
  return {
    schema: 'roundfix-reconcile/v1',
    schemaVersion: 'roundfix-reconcile/v1',
    mode: modeOf(result),
    repository: result.project.repository.mainRoot,
    applyCommand: applyCommand(result),
    results,
    runs: results,
    summary: summaryOf(result),
    // The Go program lists here what it finds outside its Runs. Here every process and Run Branch belongs to one.
    processCandidates: [],
    runBranchCandidates: [],
    debrisSummary: {},
    preservedCandidates: idsOf('preserve'),
    carryForwards: idsOf(DONE['carry-forward']),
  };
}
