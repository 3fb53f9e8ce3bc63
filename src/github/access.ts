import type { GitHubApi } from './api.ts';
import type { Actor } from './discussion.ts';
import { onFault } from './failure.ts';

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
