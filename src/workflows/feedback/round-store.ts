import { join, resolve } from 'node:path';
import type { Config } from '../../config/schema.ts';
import { type Decision, type IssueDraft, isTerminal, type ReviewIssue } from '../../documents/review-issue.ts';
import {
  nextRoundNumber,
  type Round,
  readRounds,
  roundFolder,
  saveDecision,
  writeRound,
} from '../../documents/round.ts';
import { activeSpecs, findActiveSpec, specLayoutOf } from '../../documents/spec-location.ts';
import type { Target } from './target.ts';

/** The Rounds of one pull request, wherever they were written. */
export class RoundStore {
  /** Oldest first. */
  readonly rounds: Round[] = [];
  private readonly copies = new Map<string, ReviewIssue[]>();

  /** New Rounds go into the first of `roots`. */
  constructor(
    private readonly target: Target,
    private readonly roots: readonly [string, ...string[]],
  ) {
    const { number, headBranch } = target.pull;
    const found = [...new Set(roots)].flatMap((root) => readRounds(root, String(number)));
    found.sort((a, b) => a.round - b.round || a.createdAt.localeCompare(b.createdAt));
    for (const round of found) if (round.headBranch === headBranch) this.index(round);
  }

  /** The copy of a finding that counts: the one in the newest Round that has it. */
  newest(sourceRef: string): ReviewIssue | undefined {
    return this.copies.get(sourceRef)?.at(-1);
  }

  get nextNumber(): number {
    return Math.max(nextRoundNumber(this.roots[0]), (this.rounds.at(-1)?.round ?? 0) + 1);
  }

  folderOf(number: number): string {
    return roundFolder(this.roots[0], number);
  }

  /** The newest Round, if what is still open in it is exactly `drafts`. */
  matching(source: string, headSha: string, drafts: readonly IssueDraft[]): Round | undefined {
    const round = this.rounds.at(-1);
    if (
      !round ||
      !sourcesOf(round).every((one) => sourcesOf({ source }).includes(one)) ||
      round.headSha !== headSha ||
      round.folder !== this.folderOf(round.round)
    )
      return undefined;
    const open = new Map(round.issues.filter((issue) => !isTerminal(issue)).map((issue) => [issue.sourceRef, issue]));
    const isHeld = ({ sourceRef, revision, reviewHash, comment }: IssueDraft): boolean => {
      const issue = open.get(sourceRef);
      // A bot rewrites the hidden parts of its comments, so a new hash alone is no new finding.
      return (
        issue !== undefined &&
        issue.revision === revision &&
        (issue.reviewHash === reviewHash || issue.comment === comment)
      );
    };
    return open.size === drafts.length && drafts.every(isHeld) ? round : undefined;
  }

  write(source: string, headSha: string, drafts: readonly IssueDraft[], number: number): Round {
    const { number: pr, headRepository = '', headBranch } = this.target.pull;
    const origin = { source, pr: String(pr), headRepository, headBranch, headSha };
    return this.index(writeRound(this.roots[0], origin, drafts, number));
  }

  /** Once a finding has its answer, its older copies become duplicates. Returns those. */
  decide(issue: ReviewIssue, decision: Decision): ReviewIssue[] {
    saveDecision(issue, decision);
    const older = isTerminal(issue) ? (this.copies.get(issue.sourceRef) ?? []).filter((copy) => !isTerminal(copy)) : [];
    for (const copy of older) saveDecision(copy, { status: 'duplicated', duplicateOf: this.shown(issue.path) });
    return older;
  }

  /** A path as a person would write it from the top of the repository. */
  shown(path: string): string {
    const top = `${this.target.project.repository.root}/`;
    return path.startsWith(top) ? path.slice(top.length) : path;
  }

  private index(round: Round): Round {
    this.rounds.push(round);
    for (const issue of round.issues) {
      const copies = this.copies.get(issue.sourceRef) ?? [];
      copies.push(issue);
      this.copies.set(issue.sourceRef, copies);
    }
    return round;
  }
}

export function stateRoot({ project, pull }: Target): string {
  return join(project.stateDir, 'reviews', `pr-${pull.number}`);
}

/** Where new Rounds go, and then every other place in which Rounds have been kept. */
export function reviewRoots(target: Target, config: Config, cwd: string): [string, ...string[]] {
  const { root } = target.project.repository;
  const { spec, artifactDir } = target.request;
  const name = `pr-${target.pull.number}`;
  const layout = specLayoutOf(root, config.specs.root);
  const named = spec === undefined ? undefined : findActiveSpec(layout, spec, cwd);
  const configured = config.defaults.artifact_dir && resolve(root, config.defaults.artifact_dir, 'reviews', name);
  const chosen = artifactDir
    ? resolve(cwd, artifactDir, 'reviews', name)
    : named && resolve(root, named.folder, 'reviews');
  return [
    chosen || configured || stateRoot(target),
    configured || stateRoot(target),
    stateRoot(target),
    ...['reviews', '_reviews'].map((folder) => resolve(root, layout.specsRoot, folder, name)),
    ...activeSpecs(layout).map(({ folder }) => resolve(root, folder, 'reviews')),
  ];
}

/** A Round that `resolve` fetched from several sources lists them all. */
export function sourcesOf({ source }: Pick<Round, 'source'>): string[] {
  return source.split(',');
}
