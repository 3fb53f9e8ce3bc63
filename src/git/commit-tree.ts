import { RoundfixError } from '../system/errors.ts';
import { type GitPlace, git } from './git.ts';
import type { Repository } from './repository.ts';

interface NewCommit {
  tree: string;
  parent: string | undefined;
  /** The second parent of a merge. */
  merged?: string;
  message: string;
  sign: boolean;
}

const ROLES = ['AUTHOR', 'COMMITTER'] as const;

/** Each role as git wrote it when it was asked, such as `Name <address> 1700000000 +0100`. */
const identities = new WeakMap<Repository, string[]>();

/** A commit by the user, on no branch yet. Git is only started to sign it. */
export async function commitTree(repository: Repository, commit: NewCommit): Promise<string> {
  const { tree, parent, merged, message, sign } = commit;
  const parents = [parent, merged].flatMap((id) => id ?? []);
  if (sign) {
    const args = ['commit-tree', '-S', ...parents.flatMap((id) => ['-p', id]), tree];
    return (await git(repository, args, { input: message })).text;
  }
  const known = identities.get(repository) ?? (await assertIdentity(repository));
  const people = ROLES.map((role, at) => {
    const identity = `${role.toLowerCase()} ${known[at]}`;
    return repository.env[`GIT_${role}_DATE`] ? identity : identity.replace(/\d+ \S+$/, now());
  });
  const header = [`tree ${tree}`, ...parents.map((id) => `parent ${id}`), ...people];
  return repository.objects.write('commit', `${header.join('\n')}\n\n${message.replaceAll('\0', '')}`);
}

function now(): string {
  const date = new Date();
  return `${Math.floor(date.getTime() / 1000)} ${/[+-]\d{4}/.exec(date.toTimeString())}`;
}

export async function signsCommits(place: GitPlace): Promise<boolean> {
  return (await git(place, ['config', '--type=bool', 'commit.gpgSign'], { expect: [0, 1] })).text === 'true';
}

export async function assertIdentity(repository: Repository): Promise<string[]> {
  const asked = await Promise.all(
    ROLES.map((role) => git(repository, ['var', `GIT_${role}_IDENT`], { expect: 'any' })),
  );
  const known = asked.flatMap(({ code, text }) => (code === 0 ? text : []));
  if (known.length === ROLES.length) {
    identities.set(repository, known);
    return known;
  }
  throw new RoundfixError('preflight', 'git does not know who you are, so nothing could be committed', {
    hint: 'Run `git config --global user.name "<name>"` and `git config --global user.email "<address>"`.',
  });
}
