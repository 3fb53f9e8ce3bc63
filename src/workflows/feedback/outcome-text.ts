import { homeFolder } from '../../config/load.ts';
import { defuse } from '../../github/defuse.ts';
import { redactSecrets } from '../../system/secrets.ts';
import { stripControls } from '../../system/text.ts';
import type { Assigned, Job } from './job.ts';

const EVIDENCE: Record<string, string> = {
  VERIFIED: 'a check that failed without it passes with it.',
  GREEN: "the repository's checks pass with it, and none of them failed without it.",
};

/** Text of an agent's or a program's, fit to be posted: no secret, no path of this machine, no mention or command. */
export function publicText({ run, target }: Job, text: string): string {
  const { env } = run.setup.invocation;
  const { root, mainRoot } = target.project.repository;
  const local = stripControls(text)
    .replaceAll(`${root}/`, '')
    .replaceAll(`${mainRoot}/`, '')
    .replaceAll(`${homeFolder(env)}/`, '~/');
  return defuse(redactSecrets(local, env));
}

/** What became of one finding, in one line. */
export function outcomeText(job: Job, { key, issue }: Assigned): string {
  const { fix } = job.ledger.get(key);
  const reason = issue.terminalReason && publicText(job, issue.terminalReason);
  if (issue.status === 'resolved' && fix) {
    return `Fixed in ${fix.commit}. ${fix.label}: ${EVIDENCE[fix.label] ?? publicText(job, fix.why)}`;
  }
  if (issue.status === 'invalid') return `No change was made: ${reason ?? 'the agent found that this does not apply.'}`;
  if (issue.status !== 'failed') return 'This was not reached, and stays open.';
  return `Roundfix could not settle this, and it stays open${reason ? `: ${reason}` : '.'}`;
}

/** The same as an item of a list, for a finding that has no thread to say it in. */
export function outcomeItem(job: Job, assigned: Assigned): string {
  const { file, line, title, url } = assigned.finding;
  const place = file && `${file}${line > 0 ? `:${line}` : ''}: `;
  return `- ${publicText(job, place + title)} ([finding](${url}))\n  ${outcomeText(job, assigned)}`;
}
