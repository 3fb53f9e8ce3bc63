import { oneLine, shellQuote } from '../system/text.ts';
import { type CommitEvidence, needsPerson } from '../workflows/release/classify.ts';
import type { ReleasePlan } from '../workflows/release/decide.ts';
import type { ResetPlan } from '../workflows/release/reset.ts';

const short = (id: string): string => id.slice(0, 12);

export function releasePlanView(plan: ReleasePlan): string {
  const { base, target, classification, approval } = plan;
  return [
    `Decision: ${plan.state}`,
    `Base: ${base.tag} (${short(base.commitSHA)})`,
    `Target: ${target.name} (${short(target.commitSHA)})`,
    `Impact: ${classification.impact}`,
    `Breaking: ${classification.breaking}`,
    `Proposed version: ${plan.proposedVersion ?? 'none'}`,
    ...(classification.manualReason ? [`Manual reason: ${oneLine(classification.manualReason)}`] : []),
    `Approval required: ${approval.required ? 'yes' : 'no'}`,
    ...(approval.question ? [`Approval question: ${approval.question}`] : []),
    `Next action: ${nextAction(plan)}`,
    ...commitList(plan),
  ].join('\n');
}

export function resetPlanView({
  state,
  targetVersion,
  target,
  planDigest,
  approval,
  tags,
  releases,
}: ResetPlan): string {
  return [
    `Decision: ${state}`,
    `Reset target: ${targetVersion}`,
    `Target: ${target.name} (${short(target.commitSHA)})`,
    `Plan digest: ${planDigest}`,
    'Approval required: yes',
    `Approval question: ${approval.question}`,
    'Stable tags:',
    ...tags.map(({ name, remote, targetCommit }) => `- ${name} at ${short(targetCommit)} (${remote ?? 'local'})`),
    'GitHub Releases:',
    ...releases.map(({ id, name, tagName }) => oneLine(`- ${tagName} "${name}" (id ${id})`)),
    'Next action: read this list; Roundfix deletes no tag or release.',
  ].join('\n');
}

function nextAction({ state, base, target, proposedVersion }: ReleasePlan): string {
  switch (state) {
    case 'ready':
      return `check the build, then tag and publish ${proposedVersion}.`;
    case 'no_release':
      return 'none; these commits need no release.';
    case 'approval_required':
      return `have a maintainer answer that question before ${proposedVersion} is tagged.`;
    case 'manual_classification_required':
      return `roundfix release plan --from ${base.tag} --to ${shellQuote(target.name)} --impact <none|patch|minor|major> --reason <text>`;
  }
}

function commitList({ classification, changes }: ReleasePlan): string[] {
  const blocked = classification.manualClassificationRequired;
  const listed = changes.filter(
    (change) => needsPerson(change) || (!blocked && change.automaticImpact === classification.impact),
  );
  return listed.length === 0 ? [] : [blocked ? 'Blocking commits:' : 'Determining commits:', ...listed.map(commitLine)];
}

function commitLine(change: CommitEvidence): string {
  const labels = [
    `impact=${change.automaticImpact}`,
    change.conventionalType && `type=${change.conventionalType}`,
    change.breaking && 'breaking=true',
    needsPerson(change) && 'manual',
  ];
  return `- ${short(change.commitSHA)} ${oneLine(change.subject)} [${labels.filter(Boolean).join(', ')}]`;
}
