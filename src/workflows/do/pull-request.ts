import { withoutForgeCommands } from '../../agents/own-words.ts';
import type { Run } from '../../engine/run.ts';
import { isAncestor } from '../../git/branches.ts';
import { listCommits, resolveCommit, subjectOf, trailerOf } from '../../git/commits.ts';
import { remoteHead, remoteTip } from '../../git/fetch.ts';
import { pushFastForward } from '../../git/push.ts';
import type { Repository } from '../../git/repository.ts';
import { editComment, findOwn, postComment } from '../../github/comments.ts';
import { connectGitHub } from '../../github/connect.ts';
import { defuse } from '../../github/defuse.ts';
import { readConversation } from '../../github/discussion.ts';
import { findPullRequest, openPullRequest } from '../../github/pull-requests.ts';
import type { Job } from '../../journal/job-events.ts';
import { RoundfixError } from '../../system/errors.ts';
import type { Invocation } from '../../system/invocation.ts';
import { readStatus } from '../status/status.ts';

const MARKER = 'job verdict';

/** Finds the remote, the token and the base before any agent is paid. What it returns pushes, and gives the URL. */
export async function preparePullRequest(
  repository: Repository,
  job: Job,
  invocation: Invocation,
): Promise<(run: Run, branch: string) => Promise<string>> {
  const { signal, note } = invocation;
  const { api, remote } = await connectGitHub(repository, invocation);
  const pushedFrom = remote && job.from && (await remoteTip(repository, { remote, branch: job.from }, signal));
  const base = pushedFrom ? job.from : remote && (await remoteHead(repository, remote, signal));
  if (!remote || !base) {
    throw new RoundfixError('preflight', 'no remote has a branch that the pull request could go into', {
      hint: 'Push your default branch first, or leave out --pr.',
    });
  }
  const known = await resolveCommit(repository.objects, `refs/remotes/${remote}/${base}`);
  if (known && !(await isAncestor(repository, job.base, known)))
    note(`The job starts from commits that ${remote}/${base} lacks, so the pull request will hold those too.`);

  return async (run, branch) => {
    const commit = run.landing.tip;
    const push = await pushFastForward(repository, { remote, branch, commit, signal });
    if (push.kind !== 'pushed') {
      const how = push.kind === 'refused' ? 'was refused' : 'failed';
      throw new RoundfixError('infrastructure', `the work is on ${branch}, but the push ${how}: ${push.why}`);
    }
    run.record({ type: 'pushed', remote, branch, commit });
    const { title, text } = await describe(run, job);
    const earlier = await findPullRequest(api, branch);
    const closes = job.issue ? `\n\nCloses ${job.issue.reference}` : '';
    const { number, url } = await openPullRequest(api, { head: branch, base, title, body: `${text}${closes}\n` });
    // The description may be a person's by now, so the verdict on later commits goes in one comment of ours.
    if (earlier?.number === number && run.landing.landed.length > 0) {
      const own = findOwn(await readConversation(api, number), MARKER);
      const comment = { text, markers: [MARKER] } as const;
      await (own ? editComment(api, own.fullDatabaseId, comment) : postComment(api, number, comment));
    }
    run.record({ type: 'pull-request', number, url });
    return url;
  };
}

/** Each commit with its label, the evidence for that, and what its agent said. */
async function describe(run: Run, { id, base }: Job): Promise<{ title: string; text: string }> {
  const { project, landing, setup } = run;
  const commits = await listCommits(project.repository, [`${base}..${landing.tip}`, '--first-parent']);
  const runs = (await readStatus(project, setup.invocation)).find((item) => item.id === id)?.runs ?? [];
  const items = runs.flatMap((each) => each.items);
  const inert = (text: string): string => defuse(withoutForgeCommands(text), 2400);
  const subjects = commits.map(({ message }) => subjectOf(message));
  const sections = commits.map(({ id: commit, message }, index) => {
    const { why, said = '' } = items.find((item) => item.commit === commit) ?? {};
    const label = trailerOf(message, 'Roundfix-Verdict') ?? 'No verdict';
    const quote = said === '' ? [] : ['', 'The agent said:', ...said.split('\n').map((line) => `> ${inert(line)}`)];
    const verdict = `**${inert(label)}**${why ? `: ${inert(why)}` : ''}`;
    return [`### ${commit.slice(0, 7)} ${inert(subjects[index] ?? '')}`, '', verdict, ...quote].join('\n');
  });
  const recheck = `To check these labels yourself: \`roundfix verify ${base.slice(0, 12)}..${landing.tip.slice(0, 12)}\``;
  return { title: subjects[0] ?? '', text: [...sections, recheck].join('\n\n') };
}
