import type { Config } from '../../config/schema.ts';
import { fetchBranch, type RemoteBranch, remoteTip } from '../../git/fetch.ts';
import { pushFastForward } from '../../git/push.ts';
import { isProtected, readDefaultBranch } from '../../github/access.ts';
import type { GitHubApi } from '../../github/api.ts';
import { connectGitHub } from '../../github/connect.ts';
import { remoteFor } from '../../github/location.ts';
import { type PullRequest, readPullRequest } from '../../github/pull-requests.ts';
import { RoundfixError } from '../../system/errors.ts';
import type { Invocation } from '../../system/invocation.ts';
import type { Target } from './target.ts';

/** The branch that a pull request comes from, and the rules for pushing to it. */
export class HeadBranch {
  private constructor(
    private readonly target: Target,
    readonly place: RemoteBranch,
    /** For the repository that has the branch, which may be a fork. */
    private readonly api: GitHubApi,
    private readonly signal: AbortSignal,
  ) {}

  static async open(target: Target, { watch }: Config, invocation: Invocation): Promise<HeadBranch> {
    const { pull, project, remotes } = target;
    const { number, headBranch: branch, headRepository = 'a deleted repository', isCrossRepository } = pull;
    if (pull.state !== 'OPEN')
      throw refusal(`pull request #${number} is ${pull.state.toLowerCase()}`, 'Name an open one.');
    if (watch.push_branch && watch.push_branch !== branch) {
      throw refusal(`watch.push_branch is ${watch.push_branch}, but #${number} comes from ${branch}`, 'Unset it.');
    }
    const remote = isCrossRepository ? remoteFor(remotes, headRepository)?.name : watch.push_remote || target.remote;
    if (remote === undefined) {
      const origin = isCrossRepository ? `the fork ${headRepository}` : headRepository;
      const why = `pull request #${number} comes from ${origin}, and no remote here can push to that`;
      throw refusal(why, 'If you may push there, add it with `git remote add`.');
    }
    const { api } = isCrossRepository ? await connectGitHub(project.repository, invocation, headRepository) : target;
    return new HeadBranch(target, { remote, branch }, api, invocation.signal);
  }

  get name(): string {
    return `${this.place.remote}/${this.place.branch}`;
  }

  /** Asks git, because the head that the API reports can trail a push. */
  async fetch(): Promise<string> {
    const tip = await fetchBranch(this.target.project.repository, this.place, this.signal);
    if (tip) return tip;
    throw refusal(`there is no branch ${this.name}`, 'Check that the remote is the repository of the pull request.');
  }

  /** Refuses, before an agent is paid, a branch that its work could not be pushed to. */
  async assertPushable(tip: string): Promise<void> {
    const { project, pull } = this.target;
    const hint = `Get the fixes as a patch instead, with \`roundfix resolve --pr ${pull.number} --hold\`.`;
    const barred = await this.bar(pull);
    if (barred) throw refusal(`cannot push to ${this.name}: ${barred}`, hint);
    const trial = await pushFastForward(project.repository, {
      ...this.place,
      commit: tip,
      dryRun: true,
      signal: this.signal,
    });
    if (trial.kind === 'failed') throw refusal(`cannot push to ${this.name}: ${trial.why}`, hint);
  }

  /** Fast-forwards the branch from `from` to `commit`, if all is still as it must be. Returns why not. */
  async push(from: string, commit: string): Promise<string | undefined> {
    const { api, pull, project } = this.target;
    const barred = await this.bar(await readPullRequest(api, pull.number));
    if (barred) return barred;
    // A plain push would bring back a deleted branch, or commits that someone took off it.
    const tip = await remoteTip(project.repository, this.place, this.signal);
    if (tip === commit) return undefined;
    if (tip !== from) return tip ? 'the branch has moved since the work began' : 'the branch was deleted';
    const result = await pushFastForward(project.repository, { ...this.place, commit, signal: this.signal });
    return result.kind === 'pushed' ? undefined : result.why;
  }

  private async bar(now: PullRequest): Promise<string | undefined> {
    const { branch } = this.place;
    if (now.state !== 'OPEN') return `the pull request is ${now.state.toLowerCase()}`;
    if (now.headBranch !== branch || now.headRepository !== this.target.pull.headRepository) {
      return 'the pull request now comes from another branch';
    }
    if (!now.isCrossRepository && ['READ', 'TRIAGE'].includes(now.viewerPermission ?? '')) {
      return `the token has no write permission on ${this.api.repository}`;
    }
    const defaultBranch = now.isCrossRepository ? await readDefaultBranch(this.api) : now.defaultBranch;
    if (branch === defaultBranch) return 'it is the default branch';
    return (await isProtected(this.api, branch)) ? 'it is a protected branch' : undefined;
  }
}

function refusal(message: string, hint: string): RoundfixError {
  return new RoundfixError('preflight', message, { hint });
}
