import type { Config } from '../../config/schema.ts';
import { fetchBranch, type RemoteBranch, remoteTip } from '../../git/fetch.ts';
import { pushFastForward } from '../../git/push.ts';
import { readBranchRules } from '../../github/branch-rules.ts';
import { remoteFor, siblingUrl } from '../../github/location.ts';
import { type PullRequest, readPullRequest } from '../../github/pull-requests.ts';
import { refusal } from '../../system/errors.ts';
import type { Target } from './target.ts';

/** The branch that a pull request comes from, and the rules for pushing to it. */
export class HeadBranch {
  private constructor(
    private readonly target: Target,
    /** Its `remote` is a URL where the branch is in a fork for which there is no remote. */
    readonly place: RemoteBranch,
    private readonly signal: AbortSignal,
  ) {}

  static of(target: Target, { watch }: Config, signal: AbortSignal): HeadBranch {
    const { number, state, headBranch: branch, headRepository, isCrossRepository } = target.pull;
    if (state !== 'OPEN') throw refusal(`pull request #${number} is ${state.toLowerCase()}`, 'Name an open one.');
    if (watch.push_branch && watch.push_branch !== branch) {
      throw refusal(`watch.push_branch is ${watch.push_branch}, but #${number} comes from ${branch}`, 'Unset it.');
    }
    const remote = isCrossRepository ? remoteOfFork(target) : watch.push_remote || target.remote;
    if (remote !== undefined) return new HeadBranch(target, { remote, branch }, signal);
    const origin = `${isCrossRepository ? 'the fork ' : ''}${headRepository ?? 'that was deleted'}`;
    const why = `pull request #${number} comes from ${origin}, and no remote here can push to that`;
    throw refusal(why, 'If you may push there, add it with `git remote add`.');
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

  /** As `fetch`, but refuses a branch that the work could not be pushed to, before an agent is paid. */
  async fetchToPush(): Promise<string> {
    const { place, signal, target } = this;
    const hint = `Get the fixes as a patch instead, with \`roundfix resolve --pr ${target.pull.number} --hold\`.`;
    const barred = await this.bar(target.pull);
    if (barred) throw refusal(`cannot push to ${this.name}: ${barred}`, hint);
    const commit = await this.fetch();
    const trial = await pushFastForward(target.project.repository, { ...place, commit, dryRun: true, signal });
    if (trial.kind === 'failed') throw refusal(`cannot push to ${this.name}: ${trial.why}`, hint);
    return commit;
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

  /** Why the pull request, as it is `now`, takes no push. */
  private async bar(now: PullRequest): Promise<string | undefined> {
    const { api, pull, remotes } = this.target;
    const { branch } = this.place;
    const { headRepository = api.repository, isCrossRepository } = now;
    if (now.state !== 'OPEN') return `the pull request is ${now.state.toLowerCase()}`;
    if (now.headBranch !== branch || now.headRepository !== pull.headRepository) {
      return 'the pull request now comes from another branch';
    }
    // With a remote for it, the fork may be the user's own.
    const isOwnFork = isCrossRepository && remoteFor(remotes, headRepository) !== undefined;
    if (isCrossRepository && !isOwnFork && !now.maintainerCanModify) {
      return `the fork ${headRepository} does not allow edits by maintainers`;
    }
    if (!isOwnFork && ['READ', 'TRIAGE'].includes(now.viewerPermission ?? '')) {
      return `the token has no write permission on ${api.repository}`;
    }
    if (branch === now.defaultBranch) return 'it is the default branch';
    const home = isCrossRepository ? api.forRepository(headRepository) : api;
    return (await readBranchRules(home, branch)).takesPushes ? undefined : 'it is a protected branch';
  }
}

function remoteOfFork({ pull: { headRepository }, remote, remotes }: Target): string | undefined {
  if (headRepository === undefined) return undefined;
  const base = remotes.find(({ name }) => name === remote);
  return remoteFor(remotes, headRepository)?.name ?? (base && siblingUrl(base, headRepository));
}
