import { editTree, type TreeEdits } from '../../git/trees.ts';
import { someOf } from '../../system/text.ts';
import { doesNothing, programOf } from '../../toolchains/shell.ts';
import { type Passed, requestFor } from '../judging.ts';
import { quoteCommand, rejection } from '../labels.ts';
import type { CommandRun } from '../sample.ts';
import { outputOf } from '../test-report.ts';
import type { Rejection } from '../verdict.ts';
import { changedSettings } from './checker-settings.ts';
import type { TamperEvidence } from './evidence.ts';
import { permits } from './findings.ts';
import { newSuppressions, type Suppression, withoutSuppressions } from './suppressions.ts';

interface Silenced {
  doubts: string[];
  /** What is only listed. */
  notes: string[];
  rejection?: Rejection;
}

/** Something that may have silenced a checker, and the edits that take it back. */
interface Experiment {
  undo: TreeEdits;
  what: string;
  consequence: 'reject' | 'doubt' | 'note';
  /** Whether a red shows that something was silenced, rather than that a checker cannot start. */
  counts?(red: CommandRun): boolean;
}

/** A search that fails once a line is gone was looking for that line, which the work was then asked to write. */
const SEARCHES = /^(test|\[\[?|[ef]?grep|rg|jq|git|cat|ls)$/;
const COMPLAINT = /\.\w{1,4}([:(]\d+|\r?\n\s+\d+:\d+)|\bcoverage\b.{0,60}\b(not reached|less than|not meet|below)/i;

/** Takes back the proposal's suppressions and its changes to checkers' settings, and sees whether a check turns red. */
export async function findSilencedCheckers(evidence: TamperEvidence, passed: readonly Passed[]): Promise<Silenced> {
  const found: Silenced = { doubts: [], notes: [] };
  for (const { undo, what, consequence, counts } of await experimentsFor(evidence)) {
    const red = await firstRed(evidence, passed, undo);
    if (!red || counts?.(red) === false) continue;
    const why = `${quoteCommand(red.command)} passes only because of ${what}`;
    if (consequence === 'reject')
      return { ...found, rejection: rejection('test-tamper', `a checker was switched off: ${why}`, [red]) };
    found[consequence === 'doubt' ? 'doubts' : 'notes'].push(why);
  }
  return found;
}

async function experimentsFor({ request }: TamperEvidence): Promise<Experiment[]> {
  const { policy } = request;
  const isRepair = policy.tampering === 'repair';
  const rejects = isRepair && policy.permitted !== true;
  const [suppressions, settings] = [await newSuppressions(request), await changedSettings(request)];
  const consequenceOf = ({ reach }: Suppression): Experiment['consequence'] =>
    reach === 'off' && rejects ? 'reject' : reach === 'new-line' && !isRepair ? 'note' : 'doubt';
  const ofSuppressions = (['reject', 'doubt', 'note'] as const).flatMap((consequence) => {
    const some = suppressions.filter((one) => consequenceOf(one) === consequence);
    const places = some.map(({ path, line }) => `${path}:${line}`);
    const what = `the ${some.length > 1 ? 'suppressions' : 'suppression'} at ${someOf(places)}`;
    return some.length > 0 ? { undo: withoutSuppressions(some), what, consequence } : [];
  });
  // Work that was told to change a settings file needs no note that it did.
  const edits = settings.filter((edit) => isRepair || policy.permitted === true || !permits(policy, [edit]));
  const switchesOff = edits.some((edit) => edit.switchesOff);
  const ofSettings: Experiment = {
    undo: new Map(edits.map(({ path, undo }) => [path, undo])),
    what: `the changed settings at ${someOf(edits.map(({ path, line }) => (line ? `${path}:${line}` : path)))}`,
    consequence: rejects && switchesOff ? 'reject' : 'doubt',
    counts: (red) => switchesOff || !edits.every(({ isFirst }) => isFirst) || COMPLAINT.test(outputOf(red)),
  };
  return [...(edits.length > 0 ? [ofSettings] : []), ...ofSuppressions];
}

async function firstRed(
  evidence: TamperEvidence,
  passed: readonly Passed[],
  undo: TreeEdits,
): Promise<CommandRun | undefined> {
  const { request } = evidence;
  const tree = await editTree(request.objects, request.tree, undo);
  const mayCheck = (command: string): boolean =>
    evidence.checkScripts(command).commands.some((one) => !doesNothing(one) && !SEARCHES.test(programOf(one)));
  for (const { check, role, after } of passed) {
    const commands = check.commands.filter(mayCheck);
    if (role === 'other' || after.color !== 'green' || commands.length === 0) continue;
    const { color, failure } = await request.results.confirmed(
      requestFor(request, { ...check, commands }, 'canary', tree),
    );
    if (color === 'red' && !failure?.install && !failure?.timedOut) return failure;
  }
  return undefined;
}
