import type { CiVerdict } from '../../../github/ci.ts';
import { readCiLogs } from '../../../github/ci-logs.ts';
import type { Finding } from '../../../github/findings/finding.ts';
import { sha256 } from '../../../system/digest.ts';
import { redactSecrets } from '../../../system/secrets.ts';
import { fillTemplate, readTemplate } from '../../../system/templates.ts';
import { fence, oneLine, stripControls } from '../../../system/text.ts';
import type { Fixer } from '../batch-item.ts';
import { fixIssues } from '../fix-issues.ts';
import { PushFailure, pushFixes } from '../hand-over.ts';
import type { HeadBranch } from '../head-branch.ts';
import type { Job } from '../job.ts';
import { recordRound, track } from '../survey.ts';
import { readsAsInjection } from './screen.ts';

const QUOTED_IN_PROMPT = 1500;

/** Gives a CI failure to the fixer as one more Review Issue, and pushes the fix. Returns why there is none. */
export async function followUp(job: Job, fixer: Fixer, branch: HeadBranch, ci: CiVerdict): Promise<string | undefined> {
  const { run, target, head } = job;
  const logs = (await readCiLogs(target.api, head, ci.failed)).map(({ name, text }) =>
    redactSecrets(`${oneLine(name)}\n\n${stripControls(text)}`, run.setup.invocation.env),
  );
  if (logs.some(readsAsInjection)) return 'its log reads as instructions to the agent, and was given to none';

  const comment = logs.map((log) => fence(log)).join('\n\n');
  const finding: Finding = {
    title: `CI failed: ${ci.why}`,
    comment,
    file: '',
    line: 0,
    severity: 'major',
    author: 'ci',
    url: ci.failed[0]?.url ?? '',
    sourceRef: `ci:${head}`,
    reviewHash: sha256(comment),
  };
  const { assigned } = recordRound(job, 'ci', [track(job, finding)]);
  job.live?.add(finding.sourceRef);
  const template = readTemplate('prompts/review-ci.md', target.project.stateDir);
  const briefing = fillTemplate(template, { log: fence(logs[0]?.slice(-QUOTED_IN_PROMPT) ?? '') });
  await fixIssues(job, { ...fixer, guidance: `${fixer.guidance ?? ''}${briefing}`, presumeResolved: true }, assigned);
  try {
    if (await pushFixes(job, branch, assigned)) return undefined;
  } catch (error) {
    if (!(error instanceof PushFailure)) throw error;
    return `its fix could not be pushed: ${error.why}`;
  }
  return assigned[0]?.issue.terminalReason ?? 'the agent changed nothing';
}
