import type { Config } from '../../config/schema.ts';
import { openProject, type Project } from '../../engine/project.ts';
import type { RunInvocation, RunSetup } from '../../engine/run.ts';
import { Members } from '../../github/access.ts';
import { type Connection, connectGitHub } from '../../github/connect.ts';
import { type GitHubError, onFault } from '../../github/failure.ts';
import type { Source } from '../../github/findings/collect.ts';
import { type PullRequest, readPullRequest } from '../../github/pull-requests.ts';
import { BOT_NAMES } from '../../github/review-bots.ts';
import { RoundfixError } from '../../system/errors.ts';
import type { Invocation } from '../../system/invocation.ts';

/** The flags that name a pull request, and where its Rounds go. */
export interface TargetRequest {
  pr: number;
  baseRepo?: string;
  headRepo?: string;
  headBranch?: string;
  spec?: string;
  artifactDir?: string;
}

/** The pull request that a command works on, as it was when the command began. */
export interface Target extends Connection {
  project: Project;
  request: TargetRequest;
  pull: PullRequest;
  members: Members;
}

const SOURCES: readonly Source[] = [...BOT_NAMES, 'humans', 'all'];

export function findSource(name: string): Source | undefined {
  return SOURCES.find((source) => source === name);
}

/** The value of `--source`, where it was given. */
export function parseSource(flag: string | undefined): Source | undefined {
  const source = findSource(flag ?? '');
  if (source || flag === undefined) return source;
  throw new RoundfixError('usage', `unknown review source "${flag}"`, { hint: `Use one of: ${SOURCES.join(', ')}.` });
}

export async function openTarget(invocation: Invocation, request: TargetRequest): Promise<Target> {
  const project = await openProject(invocation);
  const connection = await connectGitHub(project.repository, invocation, request.baseRepo);
  const pull = await readPullRequest(connection.api, request.pr).catch(
    onFault(refuse, 'bad-token', 'forbidden', 'not-found'),
  );
  const { headRepo = pull.headRepository, headBranch = pull.headBranch } = request;
  if (headRepo?.toLowerCase() !== pull.headRepository?.toLowerCase() || headBranch !== pull.headBranch) {
    const message = `pull request #${pull.number} comes from ${pull.headRepository}:${pull.headBranch}, not ${headRepo}:${headBranch}`;
    throw new RoundfixError('preflight', message, {
      hint: 'Correct --pr, or leave out --head-repo and --head-branch.',
    });
  }
  return { ...connection, project, request, pull, members: new Members(connection.api) };
}

function refuse(error: GitHubError): never {
  const elsewhere = error.fault === 'not-found' ? ' If this is a clone of a fork, pass --base-repo <owner/name>.' : '';
  throw new RoundfixError('preflight', error.message, { hint: error.hint + elsewhere, cause: error });
}

export function runSetupFor(kind: string, target: Target, config: Config, invocation: RunInvocation): RunSetup {
  const name = `pr:${target.pull.number}`;
  const branch = kind === 'fetch' ? undefined : target.pull.headBranch;
  return { project: target.project, config, invocation, kind, target: name, scope: name, branch };
}
