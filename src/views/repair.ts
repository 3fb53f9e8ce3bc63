import { shellQuote, someOf, stripControls } from '../system/text.ts';
import type { RepairResult, Reverted } from '../workflows/repair/outcome.ts';
import { contestLines } from './contest.ts';
import { saidLines } from './own-words.ts';
import { patchView, pathFrom, type Screen } from './patch.ts';

export function repairDocument(result: RepairResult): object {
  const { outcome, label = null, reason = null, why, check, runId, kept, log = null, reverts = null } = result;
  const [patch, rejected] = outcome === 'held' ? [kept?.path ?? null, null] : [null, kept?.path ?? null];
  return {
    schema: 'roundfix/repair/v1',
    outcome,
    label,
    reason,
    patch,
    why,
    check,
    run: runId,
    rejected,
    log,
    reverts,
    bestOf: result.bestOf,
    said: result.said,
  };
}

/** `dir` is the folder as the user named it, which they must name again to apply the patch. */
export function repairView(result: RepairResult, screen: Screen, dir: string | undefined): string {
  const { outcome, check, kept, log, reverts } = result;
  const lines = [
    headline(result),
    `  check: ${check}`,
    ...(reverts ? revertLines(reverts) : []),
    ...contestLines(result.bestOf, (path) => pathFrom(screen.cwd, path)).map((line) => `  ${line}`),
    ...(log ? [`  output: ${pathFrom(screen.cwd, log)}`] : []),
    ...(kept ? [`  ${outcome === 'held' ? 'patch' : 'rejected proposal'}: ${pathFrom(screen.cwd, kept.path)}`] : []),
    ...saidLines(result.said),
  ];
  const summary = stripControls(lines.join('\n'));
  if (outcome !== 'held') return summary;
  const apply = `roundfix repair ${dir === undefined ? '' : `${shellQuote(dir)} `}--apply`;
  return `${summary}\n\n${patchView(result.diff, screen)}\n\nNothing has been applied. To apply it: ${apply}`;
}

function headline({ outcome, label, reason, why }: RepairResult): string {
  switch (outcome) {
    case 'held':
      return `HELD, ${label}: ${why}`;
    case 'green':
      return `GREEN, nothing to repair: ${why}`;
    case 'flaky':
      return `FLAKY CHECK: ${why}`;
    case 'failed':
      return `REPAIR_FAIL (${reason}): ${why}`;
  }
}

function revertLines(reverts: Reverted): string[] {
  const { commit, subject, lastGreen, hunks, of, files, beyondCommit, minimal, checkRuns } = reverts;
  const origin = commit ? `${commit.slice(0, 7)} "${subject}"` : 'your uncommitted edits';
  return [
    `  This is a revert, not a fix: it undoes ${hunks} of the ${of} source hunks since the last green commit, ${lastGreen.slice(0, 7)}.`,
    `  broken by: ${origin}${beyondCommit ? ' and later changes' : ''}, in ${someOf(files)}`,
    `  found in: ${checkRuns} check runs${minimal ? '' : ', the most allowed; a smaller revert may do'}`,
  ];
}
