import type { ObjectStore } from '../git/objects.ts';
import type { Change } from '../git/trees.ts';
import type { Case, Check } from './request.ts';
import type { Outcome, SampleRequest } from './sample.ts';
import type { Results } from './sample-cache.ts';

/** A case being judged: its trees, and the samples that can be asked for. */
export interface Trial extends Case {
  objects: ObjectStore;
  results: Results;
  entryTree: string;
  ontoTree: string;
  /** From `onto` to `tree`, bookkeeping aside. */
  changes: readonly Change[];
  /** The globs of `verification.test_paths`. */
  testPaths: readonly string[];
}

/** A check that has been run on the judged tree. */
export interface Passed {
  check: Check;
  role: 'own' | 'repository' | 'other';
  after: Outcome;
}

/** Whether it speaks for this work: the work's own check, or the repository's where that is part of it or all there is. */
export function isOwn({ checks: { own, repository } }: Trial, { role }: Passed): boolean {
  return role === 'own' || (role === 'repository' && (!own || own.commands.some((command) => command === repository)));
}

function isRepositoryCheck({ commands }: Check, repository: string | undefined): boolean {
  return commands.length === 1 && commands[0] === repository;
}

/** A check less the repository check, which is sampled apart so that every piece of work can share its result. */
export function withoutRepositoryCheck(check: Check, repository: string | undefined): Check {
  return { ...check, commands: check.commands.filter((command) => command !== repository) };
}

/** The request for `check` on one corner of the trial. Without a `tree`, `before` is the tree at entry and `after` the judged one. */
export function requestFor(trial: Trial, check: Check, corner: SampleRequest['corner'], tree?: string): SampleRequest {
  const { subject, checks } = trial;
  const committed = isRepositoryCheck(check, checks.repository);
  if (corner === 'before' && !tree) return { subject, corner, check, base: trial.entry, tree: trial.entryTree };
  return { subject, corner, check, committed, base: trial.onto, tree: tree ?? trial.tree };
}
