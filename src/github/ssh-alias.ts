import { isIP } from 'node:net';
import { type GitPlace, git } from '../git/git.ts';
import type { Remote } from '../git/remotes.ts';
import { runProcess, shell } from '../system/process.ts';
import { shellQuote } from '../system/text.ts';

const SSH_URL = /^(?<lead>(?:(?:git\+)?ssh:\/\/)?(?:[^/@]+@)?)(?<host>\w[\w.-]*)(?<rest>(?::(?!\/\/)|\/).*)$/;

/** The remote with the host that ssh would connect to, where its URL names an alias. `ssh -G` connects to nothing. */
export async function withoutSshAlias(place: GitPlace, remote: Remote, signal: AbortSignal): Promise<Remote> {
  const { lead = '', host, rest = '' } = SSH_URL.exec(remote.url)?.groups ?? {};
  const isPath = !lead.includes('://') && rest.startsWith('/');
  if (host === undefined || isPath || host === 'github.com') return remote;

  const command = shell(`${await sshCommand(place)} -G ${host}`);
  const { stdout } = await runProcess({ ...command, cwd: place.cwd, env: place.env, signal, timeoutMs: 10_000 });
  const [, real] = /^hostname (\S+)/m.exec(stdout.toString()) ?? [];
  // A tunnel or a bare address says how ssh gets there, and not which site it is.
  return real?.includes('.') && !isIP(real) ? { ...remote, url: lead + real + rest } : remote;
}

/** The one that git runs, which may name a config file of its own. */
async function sshCommand(place: GitPlace): Promise<string> {
  const { GIT_SSH_COMMAND, GIT_SSH } = place.env;
  const { text: configured } = await git(place, ['config', 'core.sshCommand'], { expect: [0, 1] });
  return GIT_SSH_COMMAND || configured || shellQuote(GIT_SSH || 'ssh');
}
