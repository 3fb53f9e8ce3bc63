import type { Selection } from '../agents/session.ts';
import { oneLine } from '../system/text.ts';
import type { ProfilePlan } from '../workflows/setup/profiles/configure.ts';
import type { EffectiveProfile, ProvenSelection } from '../workflows/setup/profiles/show.ts';
import { statusLine } from './doctor.ts';

const OUTCOMES = {
  applied: 'Profiles written to',
  unchanged: 'Nothing to change in',
  'dry-run': 'Dry run: nothing was written to',
  declined: 'Not confirmed (--yes confirms): nothing was written to',
  failed: 'A selection could not be proven: nothing was written to',
};

export type ConfigureOutcome = keyof typeof OUTCOMES;

function selectionText({ agent, model, effort }: Selection): string {
  return oneLine(`${agent} / ${model ?? 'default'} / ${effort ?? 'default'}`);
}

function selectionRecord({ agent, model = '', effort = '' }: Selection): object {
  return { runtime: agent, model, reasoning_effort: effort };
}

function numbered(selections: readonly Selection[]): string[] {
  return selections.map((selection, index) => `  ${index + 1}. ${selectionText(selection)}`);
}

export function profilesView(profiles: readonly EffectiveProfile[]): string {
  const blocks = profiles.map(
    ({ category, source, inheritedFrom, selections: [preferred, ...fallbacks], escalate = [] }) => [
      `Category: ${category}`,
      `Profile source: ${source}`,
      ...(inheritedFrom ? [`Profile inherited from: ${inheritedFrom}`] : []),
      `Preferred Selection: ${preferred ? selectionText(preferred) : 'none; `roundfix setup` installs an agent'}`,
      `Fallback Chain:${fallbacks.length === 0 ? ' none' : ''}`,
      ...numbered(fallbacks),
      ...(escalate.length > 0 ? ['Escalation:', ...numbered(escalate)] : []),
    ],
  );
  return blocks.map((lines) => lines.join('\n')).join('\n\n');
}

export function profilesDocument(profiles: readonly EffectiveProfile[]): object {
  const records = profiles.map(({ category, source, inheritedFrom, selections, escalate }) => {
    const [preferred = null, ...fallbacks] = selections.map(selectionRecord);
    return {
      category,
      source,
      inherited_from: inheritedFrom ?? null,
      preferred,
      fallbacks,
      escalate: escalate?.map(selectionRecord),
    };
  });
  return { schema: 'roundfix/profiles/v1', profiles: records };
}

export function proofsView(proofs: readonly ProvenSelection[]): string {
  const line = ({ selection, status, detail, next }: ProvenSelection): string =>
    statusLine(selectionText(selection), status === 'ok' ? 'ok' : 'failed', detail, next);
  return proofs.map(line).join('\n');
}

export function proofRecords(proofs: readonly ProvenSelection[]): object[] {
  return proofs.map(({ selection, status, detail, next = null, categories }) => ({
    ...selectionRecord(selection),
    status: status === 'ok' ? 'ok' : 'failed',
    detail,
    next,
    categories,
  }));
}

export function planView({ proofs, diff }: ProfilePlan): string {
  return [proofsView(proofs), diff.trimEnd()].filter(Boolean).join('\n');
}

export function outcomeView(outcome: ConfigureOutcome, { path }: ProfilePlan): string {
  return `${OUTCOMES[outcome]} ${path}`;
}
