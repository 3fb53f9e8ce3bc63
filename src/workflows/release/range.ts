import compare from 'semver/functions/compare.js';
import valid from 'semver/functions/valid.js';
import { resolveCommit } from '../../git/commits.ts';
import { commitsSince, openHistory } from '../../git/history.ts';
import type { Ancestry, History } from '../../git/history-reader.ts';
import type { Repository } from '../../git/repository.ts';
import { diffTrees } from '../../git/trees.ts';
import { refusal } from '../../system/errors.ts';
import { type CommitEvidence, classifyCommit } from './classify.ts';
import type { ReleaseRange } from './decide.ts';

const FETCH = 'In a shallow clone, run `git fetch --unshallow --tags` first.';

export function isStableVersion(name: string): boolean {
  return /^v?\d+\.\d+\.\d+$/.test(name) && valid(name) !== null;
}

export async function resolveTarget(repository: Repository, name: string): Promise<ReleaseRange['target']> {
  const commitSHA = await resolveCommit(repository.objects, name);
  if (commitSHA) return { name, commitSHA };
  throw refusal(`"${name}" names no commit`, 'Pass a branch, tag or commit as --to; `git log --oneline` lists them.');
}

/** The commits from the tag `from`, or else the highest version that `to` contains, up to `to`. */
export async function readRange(repository: Repository, from: string | undefined, to: string): Promise<ReleaseRange> {
  const target = await resolveTarget(repository, to);
  const history = await openHistory(repository);
  const [tags, ancestry] = [await history.tags(), await history.ancestry(target.commitSHA)];
  const tag = from ?? highestVersion(tags, ancestry, to);
  const commitSHA = tags.get(tag);
  if (!isStableVersion(tag) || !commitSHA) {
    throw refusal(`"${tag}" is not the tag of a stable version`, 'Pass a tag such as v1.2.3 or 1.2.3 as --from.');
  }
  if (!ancestry.has(commitSHA)) throw refusal(`${tag} is not an ancestor of ${to}`, `Pass another --from. ${FETCH}`);
  const ids = commitsSince(ancestry, commitSHA, target.commitSHA);
  const changes = await classifyCommits(repository, history, ancestry, ids);
  return { base: { tag, version: tag, commitSHA }, target, changes };
}

function highestVersion(tags: Map<string, string>, ancestry: Ancestry, to: string): string {
  const reachable = [...tags].flatMap(([name, commit]) => (isStableVersion(name) && ancestry.has(commit) ? name : []));
  const [top, next] = reachable.sort((a, b) => compare(b, a));
  if (!top) {
    throw refusal(`${to} contains no tag such as v1.2.3 or 1.2.3`, `Tag the last release with \`git tag\`. ${FETCH}`);
  }
  if (next && compare(top, next) === 0) {
    throw refusal(`the highest version is tagged both ${top} and ${next}`, 'Choose one with --from.');
  }
  return top;
}

async function classifyCommits(
  { objects }: Repository,
  history: History,
  ancestry: Ancestry,
  ids: string[],
): Promise<CommitEvidence[]> {
  const changes: CommitEvidence[] = [];
  for (const id of ids) {
    const commit = await history.commit(id);
    if (commit.parents.length !== ancestry.get(id)?.length) throw refusal(`history is cut off at ${id}`, FETCH);
    const paths = (await diffTrees(objects, commit.parents[0], id)).map(({ path }) => path);
    const evidence = classifyCommit(commit, paths);
    // What a merge brings in is judged by its own commits.
    if (commit.parents.length < 2 || evidence.automaticImpact !== 'none') changes.push(evidence);
  }
  return changes;
}
