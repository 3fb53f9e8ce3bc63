import type { CiVerdict } from '../../../github/ci.ts';
import { readCiLogs } from '../../../github/ci-logs.ts';
import type { PullRequestFinding } from '../../../github/findings/finding.ts';
import { sha256 } from '../../../system/digest.ts';
import { redactSecrets } from '../../../system/secrets.ts';
import { fence, oneLine, stripControls } from '../../../system/text.ts';
import type { Fixer } from '../batch-item.ts';
import { fixIssues } from '../fix-issues.ts';
import { PushFailure, pushFixes } from '../hand-over.ts';
import type { HeadBranch } from '../head-branch.ts';
import type { Assigned, Job } from '../job.ts';
import { recordRound } from '../record-round.ts';
import { keyOf } from '../survey.ts';
import { readsAsInjection } from './screen.ts';

const QUOTED_IN_PROMPT = 1500;

/** The Review Issue of a follow-up that was pushed, or why there is no fix. */
type FollowUp = { pushed: Assigned } | { none: string };

/** Gives a CI failure to the fixer as one more Review Issue, and pushes the fix. */
export async function followUp(job: Job, fixer: Fixer, branch: HeadBranch, ci: CiVerdict): Promise<FollowUp> {
  const { run, target, head } = job;
  const logs = (await readCiLogs(target.api, head, ci.failed)).map(({ name, text }) =>
    redactSecrets(`${oneLine(name)}\n\n${stripControls(text)}`, run.setup.invocation.env),
  );
  if (logs.some(readsAsInjection)) return { none: 'its log reads as instructions to the agent, and was given to none' };

  const finding = findingOf(ci, head, logs);
  const { assigned } = recordRound(job, 'ci', [{ finding, key: keyOf(finding) }]);
  job.live?.add(finding.sourceRef);
  const briefing = job.run.rules.render('review-ci', { log: fence(logs[0]?.slice(-QUOTED_IN_PROMPT) ?? '') });
  const halt = await fixIssues(job, { ...fixer, guidance: briefing, presumeResolved: true }, assigned);
  if (halt) throw halt;
  const [one] = assigned;
  try {
    if (one && (await pushFixes(job, branch, assigned))) return { pushed: one };
  } catch (error) {
    if (!(error instanceof PushFailure)) throw error;
    return { none: `its fix could not be pushed: ${error.why}` };
  }
  return { none: one?.issue.terminalReason ?? 'the agent changed nothing' };
}

function findingOf(ci: CiVerdict, head: string, logs: readonly string[]): PullRequestFinding {
  const comment = logs.map((log) => fence(log)).join('\n\n');
  return {
    title: `CI failed: ${oneLine(ci.why)}`,
    comment,
    file: '',
    line: 0,
    severity: 'major',
    author: 'ci',
    url: ci.failed[0]?.url ?? '',
    sourceRef: `ci:${head}`,
    reviewHash: sha256(comment),
  };
}
