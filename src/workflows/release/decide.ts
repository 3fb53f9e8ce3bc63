import increment from 'semver/functions/inc.js';
import { RoundfixError } from '../../system/errors.ts';
import { type CommitEvidence, greatest, type Impact, needsPerson } from './classify.ts';

export const RELEASE_SCHEMA = 'roundfix.release-plan/0.0.1';

export interface ReleaseRange {
  base: { tag: string; version: string; commitSHA: string };
  target: { name: string; commitSHA: string };
  changes: CommitEvidence[];
}

/** A person's answer for the commits whose messages give none. */
export interface ManualImpact {
  impact: Impact;
  reason: string;
}

interface Classification {
  source: 'conventional_commit' | 'maintenance_only' | 'manual' | 'mixed';
  impact: Impact;
  breaking: boolean;
  manualReason?: string;
  manualClassificationRequired: boolean;
  blockingCommits?: string[];
}

export interface ReleasePlan extends ReleaseRange {
  schema: typeof RELEASE_SCHEMA;
  schemaVersion: typeof RELEASE_SCHEMA;
  state: 'ready' | 'no_release' | 'approval_required' | 'manual_classification_required';
  classification: Classification;
  proposedVersion?: string;
  approval: { required: boolean; increment: Impact; proposedVersion?: string; question?: string };
}

export function decideRelease({ base, target, changes }: ReleaseRange, manual?: ManualImpact): ReleasePlan {
  const classification = classifyRange(changes, manual);
  const { impact, manualClassificationRequired: undecided } = classification;
  const plan = (
    state: ReleasePlan['state'],
    approval: ReleasePlan['approval'],
    proposedVersion?: string,
  ): ReleasePlan => ({
    schema: RELEASE_SCHEMA,
    schemaVersion: RELEASE_SCHEMA,
    state,
    base,
    target,
    classification,
    proposedVersion,
    approval,
    changes,
  });
  if (undecided || impact === 'none') {
    return plan(undecided ? 'manual_classification_required' : 'no_release', { required: false, increment: 'none' });
  }
  // Before 1.0 a breaking change raises the minor number.
  const step = impact === 'major' && /^v?0\./.test(base.tag) ? 'minor' : impact;
  const proposedVersion = `${base.tag.startsWith('v') ? 'v' : ''}${increment(base.tag, step)}`;
  if (step === 'patch') return plan('ready', { required: false, increment: step }, proposedVersion);
  const question = `Approve the ${step} increment to ${proposedVersion}?`;
  return plan('approval_required', { required: true, increment: step, proposedVersion, question }, proposedVersion);
}

function classifyRange(changes: CommitEvidence[], manual: ManualImpact | undefined): Classification {
  const automatic = greatest(changes.map(({ automaticImpact }) => automaticImpact));
  const impact = manual?.impact ?? automatic;
  if (greatest([impact, automatic]) !== impact) {
    throw new RoundfixError('usage', `--impact ${impact} is below what the commits declare, which is ${automatic}`, {
      hint: `Pass --impact ${automatic} or higher.`,
    });
  }
  const blocking = changes.filter(needsPerson).map(({ commitSHA }) => commitSHA);
  const undecided = !manual && blocking.length > 0;
  const sources = new Set<Classification['source']>(manual ? ['manual'] : []);
  for (const change of changes.filter((each) => !needsPerson(each))) {
    sources.add(change.automaticImpact === 'none' ? 'maintenance_only' : 'conventional_commit');
  }
  return {
    source: undecided || sources.size > 1 ? 'mixed' : ([...sources][0] ?? 'maintenance_only'),
    impact,
    breaking: impact === 'major',
    manualReason: manual?.reason,
    manualClassificationRequired: undecided,
    blockingCommits: blocking.length > 0 ? blocking : undefined,
  };
}
