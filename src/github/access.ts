import type { GitHubApi } from './api.ts';
import type { Actor } from './discussion.ts';
import { onFault } from './failure.ts';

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

function canWrite(api: GitHubApi, login: string): Promise<boolean> {
  const purpose = { to: `look up the permission of ${login}`, needs: 'Metadata: read' };
  return api.get<{ permission: string }>(purpose, `/collaborators/${encodeURIComponent(login)}/permission`).then(
    ({ permission }) => ['admin', 'maintain', 'write'].includes(permission),
    onFault(() => false, 'not-found'),
  );
}

export async function isProtected(api: GitHubApi, branch: string): Promise<boolean> {
  const purpose = { to: `read the protection of ${branch}`, needs: 'Contents: read' };
  const name = branch.split('/').map(encodeURIComponent).join('/');
  const [found, rules] = await Promise.all([
    api
      .get<{ protected: boolean }>(purpose, `/branches/${name}`)
      .catch(api.doWithout(undefined, 'only the remote can refuse a push to a protected branch')),
    // Older servers and free private repositories have no rulesets.
    api
      .list<{ type: string }>(purpose, `/rules/branches/${name}`)
      .catch(onFault(() => [], 'not-found', 'forbidden', 'refused')),
  ]);
  return found?.protected === true || rules.some(({ type }) => BARRING_RULES.includes(type));
}
