import { realpathSync } from 'node:fs';
import { posix, relative, resolve } from 'node:path';
import { diskSource, treeSource } from '../../documents/file-source.ts';
import { relativePath } from '../../documents/relative-path.ts';
import { type Criterion, readCriteria } from '../../documents/tdd/feature-doc.ts';
import { KNOWN_ISSUES_FILE } from '../../documents/tdd/known-issues.ts';
import { type Plan, readPlan } from '../../documents/tdd/plan.ts';
import { STATE_FILE } from '../../documents/tdd/state.ts';
import { type StartingPoint, startingPointAt } from '../../engine/destination.ts';
import type { Run } from '../../engine/run.ts';
import type { Repository } from '../../git/repository.ts';
import { editTree } from '../../git/trees.ts';
import { uncommittedFiles } from '../../git/uncommitted.ts';
import { RoundfixError } from '../../system/errors.ts';
import { ifExists, isInside } from '../../system/files.ts';
import { shellQuote } from '../../system/text.ts';

/** A feature doc and its plan, by their paths from the repository's top. */
interface Feature {
  name: string;
  docPath: string;
  planPath: string;
  criteria: Criterion[];
  /** Missing until somebody has written it. */
  plan?: Plan;
}

/** What the rounds of one Run share. */
export interface FeatureJob {
  run: Run;
  feature: Feature;
  /** The repository check. */
  check: string;
  branch: string;
}

export function featureName(docPath: string): string {
  return posix.parse(docPath).name;
}

/** Reads the feature as the user has it now, and works out the commit that will hold it. It changes nothing. */
export async function openFeature(
  repository: Repository,
  head: string | undefined,
  typed: string,
  cwd: string,
): Promise<{ feature: Feature; start: StartingPoint }> {
  const { objects, root } = repository;
  const docPath = locate(root, typed, cwd);
  const name = featureName(docPath);
  const planPath = posix.join(posix.dirname(docPath), `${name}.plan.md`);
  const withEdits = async (treeish: string, paths: string[]): Promise<string> =>
    paths.length > 0 ? editTree(objects, treeish, await uncommittedFiles(repository, paths)) : treeish;
  const tree = await withEdits(head ?? (await objects.write('tree', '')), documentsOf({ docPath, planPath }));

  const read = async (path: string): Promise<string | undefined> => {
    const [committed, onDisk] = await Promise.all([treeSource(objects, tree).read(path), diskSource(root).read(path)]);
    if (committed || !onDisk) return committed?.text;
    throw new RoundfixError('preflight', 'git ignores this file, so it could not be committed with the rounds', {
      file: path,
      hint: `Track it with \`git add --force ${shellQuote(path)}\`.`,
    });
  };
  const criteria = readCriteria((await read(docPath)) ?? '', docPath);
  const planText = await read(planPath);
  const plan = planText === undefined ? undefined : readPlan(planText, planPath, criteria);
  // A builder can read only what is committed, and a new ADR is often the answer to its question.
  const adrs = new Set(plan?.rounds.flatMap((round) => round.adrs.flatMap((adr) => relativePath(adr) ?? [])));
  const start = await startingPointAt(
    repository,
    head,
    await withEdits(
      tree,
      [...adrs].filter((adr) => adr.endsWith('.md')),
    ),
  );
  return { feature: { name, docPath, planPath, criteria, plan }, start };
}

/** The files that only Roundfix and people write. A builder's edits to them never land. */
export function documentsOf({ docPath, planPath }: Pick<Feature, 'docPath' | 'planPath'>): string[] {
  return [docPath, planPath, STATE_FILE, KNOWN_ISSUES_FILE];
}

function locate(root: string, typed: string, cwd: string): string {
  const path = ifExists(() => realpathSync(resolve(cwd, typed)));
  const hint = 'Name a Markdown file of this repository that lists criteria as `- [ ] ...`.';
  if (path === undefined) throw new RoundfixError('preflight', `${typed} does not exist`, { hint });
  if (path === root || !isInside(root, path))
    throw new RoundfixError('preflight', `${typed} is not a file in this repository`, { hint });
  if (path.endsWith('.plan.md')) throw new RoundfixError('usage', `${typed} is a plan, not a feature doc`, { hint });
  return relative(root, path);
}
