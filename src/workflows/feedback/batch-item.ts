import { type Decision, readDecision, withDecision } from '../../documents/review-issue.ts';
import type { Candidate, CommitMessage, Objection, Proposal, WorkItem } from '../../engine/work-item.ts';
import type { Checks } from '../../gate/request.ts';
import { fence, oneLine, someOf, threeDigits } from '../../system/text.ts';
import { HANDOUT_FOLDER } from '../../workspace/workspace.ts';
import type { Batch, BatchRules } from './batches.ts';
import type { Job } from './job.ts';

/** Who fixes a Run's Review Issues, what they are told, and what judges them. Fixed before the first turn. */
export interface Fixer extends Pick<BatchRules, 'joinsFirst'> {
  category: string;
  agent?: string;
  checks: Checks;
  /** More for the prompt. */
  guidance?: string;
  /** The files of the Spec that the branch was built from. */
  specFiles?: readonly string[];
  /** An issue that is left undecided counts as resolved, since something other than a reviewer will tell. */
  presumeResolved?: boolean;
}

const EARLIER_PATCH = 'earlier.patch';
const CI_FILES = /^\.github(\/(workflows|actions)(\/|$)|$)/i;

export function batchItem(job: Job, fixer: Fixer, batch: Batch, number: number): WorkItem {
  const id = `batch-${threeDigits(number)}`;
  const issues = [...batch.issues.values()].map(({ issue }) => issue);
  const files = [...batch.issues.keys()].map((name) => `${HANDOUT_FOLDER}/${name}`);
  const handouts = [...batch.issues].map(([name, { issue }]) => [
    name,
    issue.status === 'pending' ? issue.text : withDecision(issue, { status: 'pending' }),
  ]);
  const { earlier } = batch;
  const alone =
    earlier &&
    job.run.rules.render('review-alone', { why: fence(earlier.why), patch: `${HANDOUT_FOLDER}/${EARLIER_PATCH}` });
  const specFiles = fixer.specFiles?.map((file) => `- \`${file}\``).join('\n');
  const spec = specFiles && job.run.rules.render('review-spec', { files: specFiles });
  const prompt = job.run.rules.render('review-batch', {
    batch: id,
    files: files.map((file) => `- \`${file}\``).join('\n'),
    guidance: [spec, fixer.guidance, alone].map((part) => (part ? `\n${part}\n` : '')).join(''),
  });
  let onlyAnswers = false;
  return {
    id,
    key: batch.key,
    name: id,
    title: `Batch ${threeDigits(number)}: issue(s) ${issues.map((issue) => threeDigits(issue.number)).join(', ')}`,
    kind: 'batch',
    role: 'resolve',
    category: fixer.category,
    agent: fixer.agent,
    files,
    asks: issues.map(({ title, comment, revision }) => JSON.stringify([title, comment, revision])),
    handouts: { ...Object.fromEntries(handouts), ...(earlier && { [EARLIER_PATCH]: earlier.patch }) },
    prompt: () => prompt,
    turns: earlier ? 1 : 2,
    // Answers alone land nothing, so a branch that is red already must not cost them a feedback turn.
    get checks() {
      return onlyAnswers ? {} : fixer.checks;
    },
    policy: { tampering: 'standard', permitted: issues.map(({ file }) => file).filter(Boolean), allowNoChange: true },
    async screen(candidate) {
      onlyAnswers = candidate.changes.length === 0;
      return objectTo(candidate, [...decisionsOf(fixer, batch, candidate.proposal).values()]);
    },
    commit: ({ proposal }) => commitMessage(number, batch, decisionsOf(fixer, batch, proposal)),
  };
}

/** What the agent decided, by the name of each issue's file. */
export function decisionsOf(fixer: Fixer, batch: Batch, proposal: Proposal | undefined): Map<string, Decision> {
  const read = (name: string): Decision => {
    const decision = readDecision(proposal?.handouts[name] ?? '');
    return fixer.presumeResolved && isUndecided(decision) ? { ...decision, status: 'resolved' } : decision;
  };
  return new Map([...batch.issues.keys()].map((name) => [name, read(name)]));
}

export function isUndecided({ status }: Decision): boolean {
  return status === 'pending' || status === 'valid';
}

/** A fix needs a change, and a change needs an issue that it fixes. */
function objectTo({ changes }: Candidate, decisions: readonly Decision[]): Objection | undefined {
  const forbidden = changes.map(({ path }) => path).filter((path) => CI_FILES.test(path));
  if (forbidden.length > 0) {
    const why = `Roundfix never changes .github/workflows or .github/actions, and this changes ${someOf(forbidden)}`;
    return { reason: 'not-allowed', why, feedback: true };
  }
  const claimsFix = decisions.some(({ status }) => status === 'resolved');
  if (claimsFix && changes.length === 0) {
    return { reason: 'no-change', why: 'an issue is marked `resolved`, but no file was changed', feedback: true };
  }
  if (claimsFix || changes.length === 0) return undefined;
  const why = 'files were changed, but no issue is marked `resolved`';
  return { reason: 'not-allowed', why, feedback: decisions.some(isUndecided) };
}

function commitMessage(number: number, batch: Batch, decisions: Map<string, Decision>): CommitMessage {
  const fixed = [...batch.issues].filter(([name]) => decisions.get(name)?.status === 'resolved');
  // In a commit message these would mention a person, close an issue, or skip CI.
  const lines = fixed.map(([, { issue }]) => `- ${oneLine(issue.title, 90).replace(/[@#[\]]|https?:\/\//g, '')}`);
  return { subject: `fix: resolve Roundfix batch ${threeDigits(number)}`, body: lines.join('\n') };
}
