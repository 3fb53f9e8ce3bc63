import { setMaxListeners } from 'node:events';
import { diffTrees, treeOf } from '../git/trees.ts';
import { interrupted, RoundfixError } from '../system/errors.ts';
import { isAtOrUnder } from '../system/tree-paths.ts';
import { sumOf, type TestReport } from '../toolchains/runners/test-report.ts';
import { EarlierResults } from './earlier-results.ts';
import { judgeGreen, judgeRed, runAllButRepositoryCheck } from './judge.ts';
import { type Judging, requestFor, withoutRepositoryCheck } from './judging.ts';
import { describeRun, enforce, rejection } from './labels.ts';
import {
  isAbsent,
  isExcused,
  PackageChecks,
  type PartResult,
  partsToRun,
  troubleWith,
  worstOf,
} from './package-checks.ts';
import type { BaselineRequest, BaselineResult, Check, JudgeRequest } from './request.ts';
import { whyUnrunnable } from './runnable.ts';
import { outcomeOf, type SampleOutcome, type SampleRequest, type Target } from './sample.ts';
import { SampleCache } from './sample-cache.ts';
import { type GateSetting, Sampler } from './sampler.ts';
import { findUnsafe } from './unsafe-change.ts';
import type { Rejection, Verdict } from './verdict.ts';

/** Judges every proposal of one Run. It may be called concurrently. */
export class Gate {
  private readonly results: SampleCache;
  private readonly packages: PackageChecks;
  private readonly earlier: EarlierResults;
  private readonly closing = new AbortController();
  private readonly background = new Set<Promise<unknown>>();

  constructor(private readonly setting: GateSetting) {
    const signal = AbortSignal.any([setting.signal, this.closing.signal]);
    setMaxListeners(0, signal);
    this.packages = new PackageChecks(setting);
    this.earlier = new EarlierResults(setting);
    this.results = new SampleCache(new Sampler({ ...setting, signal }));
  }

  /** Runs a check on the unchanged tree, before an agent is paid. */
  async enter(entry: BaselineRequest): Promise<BaselineResult> {
    const rest = withoutRepositoryCheck(entry.check, entry.repository);
    const check = rest.commands.length > 0 ? rest : entry.check;
    const parts: PartResult[] = [];
    for (const part of await this.packages.split(check, entry.base))
      parts.push(await this.enterPart({ ...entry, check: part.check }, part.optional));
    return worstOf(parts, entry.strict);
  }

  private async enterPart(entry: BaselineRequest, optional?: boolean): Promise<PartResult> {
    const result = await this.enterCheck(entry);
    if (!optional || result.kind === 'green' || result.kind === 'flaky') return { result };
    const known = await this.results.known(await treeOf(this.setting.objects, entry.base), entry.check);
    return { result, trouble: result.kind === 'red' && known?.failure ? await troubleWith(known.failure) : 'absent' };
  }

  private async enterCheck(entry: BaselineRequest): Promise<BaselineResult> {
    const { subject, base, check, confirm } = entry;
    const tree = await treeOf(this.setting.objects, base);
    const request: SampleRequest = { subject, corner: 'before', base, tree, check };
    const [command = ''] = check.commands;
    const earlier = entry.trustsEarlierRuns ? await this.earlier.read(tree, command) : undefined;
    if (earlier) await this.results.inherit(request, earlier);
    const first = await this.results.once(request);
    if (first.failures.length > 0) {
      const unrunnable = await whyUnrunnable(entry, first, this.setting.config.sandbox !== 'docker');
      if (unrunnable) return unrunnable;
    }
    if (confirm !== 'none') return entryFrom(await this.results.confirmed(request, confirm === 'both'));
    // Taken while the agent works, the second sample does not hold up the landing queue. `judge` sees its errors.
    const second = this.results.confirmed(request).catch(() => {});
    this.background.add(second);
    void second.then(() => this.background.delete(second));
    return entryFrom(outcomeOf(first));
  }

  /** One sample of any tree, for a search. It is no verdict, but `judge` reuses it. */
  async passes(target: Omit<Target, 'corner'>, check: Check): Promise<boolean> {
    for (const part of await this.packages.split(check, target.base)) {
      const { failures } = await this.results.once({ ...target, corner: 'after', check: part.check, committed: true });
      if (failures.length > 0 && !(await isAbsent(part.optional, failures[0]))) return false;
    }
    return true;
  }

  /** What `command` has said of a tree in this Run, with the runner's account. It runs nothing. */
  async recall(treeish: string, command: string): Promise<(BaselineResult & { testReport?: TestReport }) | undefined> {
    const tree = await treeOf(this.setting.objects, treeish);
    const { testReportOf } = await import('./test-report.ts');
    const known: (PartResult & { testReport?: TestReport })[] = [];
    for (const { run, optional } of await this.packages.partsOf(command, treeish)) {
      const outcome = await this.results.known(tree, { commands: [run] });
      if (!outcome || (await isAbsent(optional, outcome.failure))) continue;
      known.push({
        result: entryFrom(outcome),
        testReport: testReportOf(outcome.failure ?? outcome.sample.runs.at(-1)),
      });
    }
    const testReport = sumOf(known.flatMap((each) => each.testReport ?? []));
    return known.length > 0 ? { ...worstOf(known), testReport } : undefined;
  }

  /** Keeps what this Run has seen of the repository check on a tree, for the next Run's entry. */
  async remember(treeish: string, command: string): Promise<void> {
    const tree = await treeOf(this.setting.objects, treeish);
    for (const { run } of await this.packages.partsOf(command, treeish)) {
      const outcome = await this.results.known(tree, { commands: [run] });
      if (outcome) await this.earlier.write(tree, run, outcome);
    }
  }

  async judge(judged: JudgeRequest): Promise<Verdict> {
    const request = await this.open(judged);
    if ('reason' in request) return request;
    if (request.policy.expect === 'red') return judgeRed(request);
    const verdict = await judgeGreen(request);
    if (verdict.kind === 'rejected') return this.unlessRedOnEntry(request, verdict);
    const { require } = this.setting.config.verification;
    // Work that is meant to change nothing has no red to turn green.
    return enforce(verdict, request.changes.length === 0 && require === 'verified' ? 'green' : require);
  }

  /** Whether work passes all but the repository check, and began where that was not red. */
  async isReadyToShare(judged: JudgeRequest): Promise<boolean> {
    const request = await this.open(judged);
    if ('reason' in request || (await this.recall(judged.entry, judged.checks.repository ?? ''))?.kind === 'red')
      return false;
    return (await runAllButRepositoryCheck(request)).kind === 'passed';
  }

  /** One sample, on the tree that a batch shares, of each part of the repository check that the work may break. */
  async passesShared(judged: JudgeRequest): Promise<boolean> {
    const request = await this.open(judged);
    if ('reason' in request) return false;
    for (const part of request.repositoryChecks) {
      const { failures } = await this.results.once(requestFor(request, { commands: [part.run] }, 'after'));
      if (failures.length > 0 && !(await isExcused(request, part))) return false;
    }
    return true;
  }

  /** An entry that was taken on trust is looked at before a red is held against the work. */
  private async unlessRedOnEntry(request: Judging, rejected: Rejection): Promise<Rejection> {
    const check = { commands: rejected.evidence.slice(0, 1).map(({ command }) => command) };
    if (rejected.reason === 'test-tamper' || !this.results.disinherit(request.entryTree, check)) return rejected;
    const outcome = await this.results.confirmed(requestFor(request, check, 'before'));
    if (outcome.color !== 'red' || !outcome.failure) return rejected;
    await this.earlier.write(request.entryTree, outcome.failure.command, outcome);
    const why = `${describeRun(outcome.failure)}, though an earlier Run saw it pass; diagnostics: ${outcome.failure.log}`;
    throw new RoundfixError('preflight', `repository not green on entry: ${why}`, {
      hint: "Mend what has changed outside the repository, then run the same command again. The agent's work is kept.",
    });
  }

  /** All that judging needs, or the rejection of a change that no check may even be run on. */
  private async open(judged: JudgeRequest): Promise<Judging | Rejection> {
    const { objects, root, config } = this.setting;
    const { entry, onto, tree, bookkeeping, policy } = judged;
    const [entryTree, ontoTree] = await Promise.all([treeOf(objects, entry), treeOf(objects, onto)]);
    const all = await diffTrees(objects, ontoTree, tree);
    const changes = all.filter(({ path }) => !bookkeeping.some((kept) => isAtOrUnder(kept, path)));
    if (changes.length === 0 && !policy.allowNoChange) return rejection('no-change', 'the agent changed nothing');
    const unsafe = await findUnsafe(objects, tree, all);
    if (unsafe) return rejection('unsafe-change', unsafe);
    const { findAddedSecrets } = await import('./added-secrets.ts');
    const { findStrayFiles } = await import('./stray-files.ts');
    const secrets = await findAddedSecrets(objects, ontoTree, all, (await this.setting.secrets?.()) ?? []);
    if (secrets.leak) return rejection('unsafe-change', secrets.leak);
    const doubts = [...(judged.doubts ?? []), ...secrets.doubts, ...(await findStrayFiles(objects, ontoTree, changes))];

    const { test_paths: testPaths, mutants } = config.verification;
    const { results } = this;
    const line = judged.checks.repository;
    const repositoryChecks = line === undefined ? [] : await this.packages.partsOf(line, entry);
    const request = {
      ...judged,
      doubts,
      objects,
      root,
      results,
      repositoryChecks,
      entryTree,
      ontoTree,
      changes,
      testPaths,
      mutants,
    };
    return { ...request, repositoryChecks: await partsToRun(request) };
  }

  /** Ends the samples that nobody waits for any more. Call it before the Run's journal and workspaces close. */
  async close(): Promise<void> {
    this.closing.abort(interrupted());
    await Promise.all(this.background);
  }
}

function entryFrom({ color, failure }: SampleOutcome): BaselineResult {
  if (!failure) return { kind: 'green' };
  const { command, exitCode, log, timedOut } = failure;
  return color === 'flaky' ? { kind: 'flaky', command, log } : { kind: 'red', command, exitCode, log, timedOut };
}
