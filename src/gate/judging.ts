import type { ObjectStore } from '../git/objects.ts';
import type { Change } from '../git/trees.ts';
import type { PackageCheck } from '../toolchains/infer-check.ts';
import type { Check, Checks, JudgeRequest } from './request.ts';
import type { SampleOutcome, SampleRequest } from './sample.ts';
import type { SampleCache } from './sample-cache.ts';

/** A case being judged: its trees, and the samples that can be asked for. */
export interface Judging extends JudgeRequest {
  objects: ObjectStore;
  /** The user's checkout. */
  root: string;
  results: SampleCache;
  /** The parts of the repository check that the change may break, or has to mend. */
  repositoryChecks: readonly PackageCheck[];
  entryTree: string;
  ontoTree: string;
  /** From `onto` to `tree`, bookkeeping aside. */
  changes: readonly Change[];
  /** The globs of `verification.test_paths`. */
  testPaths: readonly string[];
  /** `verification.mutants`. */
  mutants?: number;
}

/** A check that has been run on the judged tree. */
export interface Passed {
  check: Check;
  role: 'own' | 'repository' | 'other';
  after: SampleOutcome;
}

/** Whether it speaks for this work: the work's own check, or the repository's where that is part of it or all there is. */
export function isOwn({ checks: { own, repository } }: Judging, { role }: Passed): boolean {
  return role === 'own' || (role === 'repository' && (!own || own.commands.some((command) => command === repository)));
}

/** Whether the repository check need only get no worse. It must pass where the work's own check includes it. */
export function isRedAllowed({ allowRed, own, repository }: Checks): boolean {
  return allowRed === true && !own?.commands.some((command) => command === repository);
}

function isRepositoryCheck({ commands }: Check, parts: readonly PackageCheck[]): boolean {
  return commands.length === 1 && parts.some(({ run }) => run === commands[0]);
}

/** A check less the repository check, which is sampled apart so that every piece of work can share its result. */
export function withoutRepositoryCheck(check: Check, repository: string | undefined): Check {
  return { ...check, commands: check.commands.filter((command) => command !== repository) };
}

/** The request for `check` on one corner of the table. Without a `tree`, `before` is the tree at entry and `after` the judged one. */
export function requestFor(
  request: Judging,
  check: Check,
  corner: SampleRequest['corner'],
  tree?: string,
): SampleRequest {
  const { subject } = request;
  const committed = isRepositoryCheck(check, request.repositoryChecks);
  if (corner === 'before' && !tree) return { subject, corner, check, base: request.entry, tree: request.entryTree };
  if (request.shared && committed && !tree) return { subject, corner, check, committed, ...request.shared };
  return { subject, corner, check, committed, base: request.onto, tree: tree ?? request.tree };
}
