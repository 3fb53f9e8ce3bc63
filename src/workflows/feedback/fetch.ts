import { loadConfig } from '../../config/load.ts';
import { conductRun } from '../../engine/conduct-run.ts';
import type { RunInvocation } from '../../engine/run.ts';
import { Job, type LeftOut } from './job.ts';
import { recordRound } from './record-round.ts';
import { type IssueReport, issueReport } from './report.ts';
import { reviewRoots } from './round-store.ts';
import { survey } from './survey.ts';
import { openTarget, parseSource, runSetupFor, type TargetRequest } from './target.ts';

interface FetchRequest extends TargetRequest {
  source?: string;
  round?: number;
}

export interface FetchResult {
  runId: string;
  pr: number;
  head: string;
  source: string;
  round: number;
  reused: boolean;
  folder: string;
  issues: IssueReport[];
  warnings: string[];
  leftOut: LeftOut[];
}

/** Writes a pull request's open findings as a Round. It starts no agent, and changes nothing on GitHub. */
export async function fetchFeedback(invocation: RunInvocation, request: FetchRequest): Promise<FetchResult> {
  const named = parseSource(request.source);
  const target = await openTarget(invocation, request);
  const config = loadConfig(target.project.repository.root, invocation);
  const source = named ?? config.review_source.name;
  const roots = reviewRoots(target, config, invocation.cwd);

  const { runId, fetched } = await conductRun(
    { ...runSetupFor('fetch', target, config, invocation), withoutAgent: true },
    async (run) => {
      const job = new Job(run, target, roots);
      const { open, doubts } = await survey(job, {
        sources: [source],
        nitpicks: config.review_source.include_nitpicks,
      });
      const { round, reused, assigned } = recordRound(job, source, open, request.round);
      const issues = assigned.map((one) => issueReport(job, one));
      const [folder, warnings] = [job.store.shown(round.folder), doubts.map(({ text }) => text)];
      const fetched = {
        pr: request.pr,
        head: job.head,
        source,
        round: round.round,
        reused,
        folder,
        issues,
        warnings,
        leftOut: job.leftOut,
      };
      return { outcome: 'Fetched', details: { review_issues_known: true }, fetched } as const;
    },
  );
  return { runId, ...fetched };
}
