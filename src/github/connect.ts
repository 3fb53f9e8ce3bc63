import type { GitPlace } from '../git/git.ts';
import { listRemotes, type Remote } from '../git/remotes.ts';
import { RoundfixError } from '../system/errors.ts';
import type { Invocation } from '../system/invocation.ts';
import { runProcess } from '../system/process.ts';
import { findProgram } from '../system/programs.ts';
import { GitHubApi } from './api.ts';
import { isEnterpriseServer, locate, remoteFor } from './location.ts';
import { withoutSshAlias } from './ssh-alias.ts';

export interface Connection {
  api: GitHubApi;
  /** The git remote for the repository that `api` speaks of. */
  remote: string | undefined;
  remotes: readonly Remote[];
}

/** Finds the repository on GitHub and a token for it, without a request. `named` is an `owner/name`. */
export async function connectGitHub(place: GitPlace, invocation: Invocation, named?: string): Promise<Connection> {
  const remotes = await listRemotes(place);
  const remote = remoteFor(remotes, named || invocation.env.GITHUB_REPOSITORY || '') ?? remotes[0];
  const location = locate(remote && (await withoutSshAlias(place, remote, invocation.signal)), invocation.env, named);
  const token = await findToken(location.host, invocation);
  return { api: new GitHubApi(location, token, invocation), remote: remote?.name, remotes };
}

async function findToken(host: string, { cwd, env, signal }: Invocation): Promise<string> {
  const { GH_TOKEN, GITHUB_TOKEN, ...rest } = env;
  const isEnterprise = isEnterpriseServer(host);
  // A remote's host may be any forge, so only the user's own word makes it one that may see a github.com token.
  const isGitHub = !isEnterprise || Boolean(env.GITHUB_API_URL) || env.GH_HOST?.toLowerCase() === host;
  const enterprise = isEnterprise ? [env.GH_ENTERPRISE_TOKEN, env.GITHUB_ENTERPRISE_TOKEN] : [];
  const tokens = [...enterprise, ...(isGitHub ? [GH_TOKEN, GITHUB_TOKEN] : [])];
  const given = tokens.map((token) => token?.trim()).find(Boolean);
  if (given) return given;

  const program = findProgram('gh', env);
  const args = ['auth', 'token', '--hostname', host];
  const login = program && (await runProcess({ program, args, cwd, env: rest, signal, timeoutMs: 30_000 }));
  const stored = login && login.code === 0 && login.stdout.toString().trim();
  if (stored) return stored;
  throw new RoundfixError('preflight', `no GitHub token for ${host}`, {
    hint: isGitHub
      ? 'Set GH_TOKEN or GITHUB_TOKEN, or log in with `gh auth login`.'
      : `If that is a GitHub Enterprise Server, set GH_ENTERPRISE_TOKEN, or GH_HOST=${host} to send it GH_TOKEN, or log in with \`gh auth login --hostname ${host}\`.`,
  });
}
