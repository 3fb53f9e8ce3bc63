import type { Remote } from '../git/remotes.ts';
import { RoundfixError } from '../system/errors.ts';
import type { Environment } from '../system/process.ts';

/** A repository on GitHub, and where its API is. */
export interface Location {
  host: string;
  owner: string;
  repo: string;
  restUrl: string;
  graphqlUrl: string;
}

interface RemoteAddress {
  /** Missing where the URL names an SSH alias. */
  origin?: string;
  /** `owner/name`. */
  repository: string;
}

const OTHER_FORGES = /(^|\.)(gitlab\.com|bitbucket\.org|codeberg\.org|azure\.com|sr\.ht)$|^(gitlab|gitea|bitbucket)\./;

export const isEnterpriseServer = (host: string): boolean => host !== 'github.com' && !host.endsWith('.ghe.com');

/** Reads `https://host/owner/name.git`, `ssh://git@host/owner/name` and `git@host:owner/name`. */
function parseRemoteUrl(text: string): RemoteAddress | undefined {
  const spelled = text.includes('://') ? text : text.replace(/^([^/:]+):\/?/, 'ssh://$1/');
  if (!URL.canParse(spelled)) return undefined;
  const url = new URL(spelled);
  const [, repository] = /^\/([\w.-]+\/[\w.-]+?)(?:\.git)?\/?$/.exec(url.pathname) ?? [];
  if (repository === undefined || url.hostname === '') return undefined;
  const hostname = url.hostname.toLowerCase();
  if (/^(ssh\.|www\.)?github\.com($|[-_])/.test(hostname)) return { origin: 'https://github.com', repository };
  if (url.protocol.startsWith('http')) return { origin: url.origin, repository };
  return { origin: hostname.includes('.') ? `https://${hostname}` : undefined, repository };
}

/** The remote that points at `owner/name`. */
export function remoteFor(remotes: readonly Remote[], repository: string): Remote | undefined {
  return remotes.find(({ url }) => parseRemoteUrl(url)?.repository.toLowerCase() === repository.toLowerCase());
}

/** The URL of another repository on the same host as `remote`, such as a fork. A password in it is left out. */
export function siblingUrl({ url }: Remote, repository: string): string | undefined {
  const own = parseRemoteUrl(url)?.repository;
  if (own === undefined || !/^[\w.-]+\/[\w.-]+$/.test(repository)) return undefined;
  const at = url.lastIndexOf(own);
  return (url.slice(0, at) + repository + url.slice(at + own.length)).replace(/^(https?:\/\/)[^/]*@/, '$1');
}

/** Where `remote` points, as far as `named` (an `owner/name`) and the environment do not say otherwise. */
export function locate(remote: Remote | undefined, env: Environment, named?: string): Location {
  const address = remote && parseRemoteUrl(remote.url);
  const repository = named || env.GITHUB_REPOSITORY || address?.repository;
  const [, owner, repo] = /^([\w.-]+)\/([\w.-]+)$/.exec(repository ?? '') ?? [];
  if (owner === undefined || repo === undefined) {
    const why = remote ? `the remote ${remote.name} names no GitHub repository` : 'this repository has no remote';
    throw new RoundfixError('preflight', repository ? `"${repository}" is not of the form owner/name` : why, {
      hint: 'Add one with `git remote add origin <url>`, or set GITHUB_REPOSITORY=owner/name.',
    });
  }

  const site = parseUrl(address?.origin ?? `https://${env.GH_HOST || 'github.com'}`, 'GH_HOST');
  if (!env.GITHUB_API_URL && OTHER_FORGES.test(site.hostname)) {
    throw new RoundfixError('preflight', `the remote ${remote?.name} is on ${site.hostname}, which is not GitHub`, {
      hint: 'For GitHub Enterprise under such a name, set GITHUB_API_URL.',
    });
  }
  const implied = isEnterpriseServer(site.host) ? `${site.origin}/api/v3` : `https://api.${site.host}`;
  const rest = parseUrl(env.GITHUB_API_URL || implied, 'GITHUB_API_URL');
  const restUrl = rest.href.replace(/\/$/, '');
  const graphql = parseUrl(env.GITHUB_GRAPHQL_URL || `${restUrl.replace(/\/v3$/, '')}/graphql`, 'GITHUB_GRAPHQL_URL');
  return { host: rest.host.replace(/^api\./, ''), owner, repo, restUrl, graphqlUrl: graphql.href };
}

function parseUrl(text: string, variable: string): URL {
  if (/^https?:\/\//.test(text) && URL.canParse(text)) return new URL(text);
  throw new RoundfixError('preflight', `${variable} does not give a URL: ${text}`, { hint: `Correct or unset it.` });
}
