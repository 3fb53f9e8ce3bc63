import type { GitHubApi } from './api.ts';
import type { Actor } from './discussion.ts';
import { hasFault } from './failure.ts';

// Rules that only forbid deleting or force-pushing are no bar to a fast-forward.
const BARRING_RULES = ['update', 'pull_request', 'required_status_checks', 'merge_queue', 'required_deployments'];

/** The people with write permission. GitHub is asked, once for each, since `authorAssociation` does not tell. */
export class Members {
  private readonly known = new Map<string, boolean>();

  constructor(private readonly api: GitHubApi) {}

  /** A failed lookup is an error, not a no. */
  async has(author: Actor | null): Promise<boolean> {
    if (author?.__typename !== 'User') return false;
    const allowed = this.known.get(author.login) ?? (await canWrite(this.api, author.login));
    this.known.set(author.login, allowed);
    return allowed;
  }
}

async function canWrite(api: GitHubApi, login: string): Promise<boolean> {
  const purpose = { to: `look up the permission of ${login}`, needs: 'Metadata: read' };
  try {
    const path = `/collaborators/${encodeURIComponent(login)}/permission`;
    const { permission } = await api.get<{ permission: string }>(purpose, path);
    return ['admin', 'maintain', 'write'].includes(permission);
  } catch (error) {
    if (hasFault(error, 'not-found')) return false;
    throw error;
  }
}

export async function isProtected(api: GitHubApi, branch: string): Promise<boolean> {
  const purpose = { to: `read the protection of ${branch}`, needs: 'Contents: read' };
  const name = branch.split('/').map(encodeURIComponent).join('/');
  if ((await api.get<{ protected: boolean }>(purpose, `/branches/${name}`)).protected) return true;
  try {
    const rules = await api.list<{ type: string }>(purpose, `/rules/branches/${name}`);
    return rules.some(({ type }) => BARRING_RULES.includes(type));
  } catch (error) {
    // Older servers and free private repositories have no rulesets.
    if (hasFault(error, 'not-found', 'forbidden')) return false;
    throw error;
  }
}

export async function readDefaultBranch(api: GitHubApi): Promise<string> {
  const purpose = { to: `read ${api.repository}`, needs: 'Metadata: read' };
  return (await api.get<{ default_branch: string }>(purpose, '')).default_branch;
}
