import { setMaxListeners } from 'node:events';
import { diffTrees, treeOf } from '../git/trees.ts';
import { interrupted } from '../system/errors.ts';
import { isAtOrUnder } from '../system/tree-paths.ts';
import type { PackageCheck } from '../toolchains/infer-check.ts';
import { sumOf, type TestReport } from '../toolchains/runners/test-report.ts';
import { judgeGreen, judgeRed } from './judge.ts';
import { type Judging, withoutRepositoryCheck } from './judging.ts';
import { enforce, rejection } from './labels.ts';
import { PackageChecks, type PartResult, troubleWith, worstOf } from './package-checks.ts';
import type { BaselineRequest, BaselineResult, Check, JudgeRequest } from './request.ts';
import { whyUnrunnable } from './runnable.ts';
import { outcomeOf, type SampleOutcome, type SampleRequest, type Target } from './sample.ts';
import { SampleCache } from './sample-cache.ts';
import { type GateSetting, Sampler } from './sampler.ts';
import { findUnsafe } from './unsafe-change.ts';
import type { Verdict } from './verdict.ts';

/** Judges every proposal of one Run. It may be called concurrently. */
export class Gate {
  private readonly results: SampleCache;
  private readonly packages: PackageChecks;
  private readonly closing = new AbortController();
  private readonly background = new Set<Promise<unknown>>();

  constructor(private readonly setting: GateSetting & { root?: string }) {
    const signal = AbortSignal.any([setting.signal, this.closing.signal]);
    setMaxListeners(0, signal);
    this.packages = new PackageChecks({ root: '.', ...setting });
    this.results = new SampleCache(new Sampler({ ...setting, signal }));
  }

  /** Runs a check on the unchanged tree, before an agent is paid. */
  async enter(entry: BaselineRequest): Promise<BaselineResult> {
    const rest = withoutRepositoryCheck(entry.check, entry.repository);
    const check = rest.commands.length > 0 ? rest : entry.check;
    const [line, ...more] = check.commands;
    if (line === undefined || more.length > 0) return this.enterCheck({ ...entry, check });
    const parts: PartResult[] = [];
    for (const part of await this.packages.partsOf(line, entry.base)) {
      const partEntry = { ...entry, check: { commands: [part.run] } };
      parts.push(await this.enterPart(partEntry, part));
    }
    return worstOf(parts, entry.strict);
  }

  private async enterPart(entry: BaselineRequest, { optional }: PackageCheck): Promise<PartResult> {
    const result = await this.enterCheck(entry);
    if (!optional || result.kind === 'green' || result.kind === 'flaky') return { result };
    const known = await this.results.known(await treeOf(this.setting.objects, entry.base), entry.check);
    return { result, trouble: result.kind === 'red' && known?.failure ? await troubleWith(known.failure) : 'absent' };
  }

  private async enterCheck(entry: BaselineRequest): Promise<BaselineResult> {
    const { subject, base, check, confirm } = entry;
    const tree = await treeOf(this.setting.objects, base);
    const request: SampleRequest = { subject, corner: 'before', base, tree, check };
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
    const [line, ...more] = check.commands;
    const parts = line !== undefined && more.length === 0 ? await this.packages.partsOf(line, target.base) : undefined;
    for (const part of parts ?? [undefined]) {
      const sample = {
        ...target,
        corner: 'after',
        check: part ? { commands: [part.run] } : check,
        committed: true,
      } as const;
      const [failure] = (await this.results.once(sample)).failures;
      if (failure && !(part?.optional && (await troubleWith(failure)) === 'absent')) return false;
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
      if (!outcome || (optional && outcome.failure && (await troubleWith(outcome.failure)) === 'absent')) continue;
      known.push({
        result: entryFrom(outcome),
        testReport: testReportOf(outcome.failure ?? outcome.sample.runs.at(-1)),
      });
    }
    const testReport = sumOf(known.flatMap((each) => each.testReport ?? []));
    return known.length > 0 ? { ...worstOf(known), testReport } : undefined;
  }

  async judge(judged: JudgeRequest): Promise<Verdict> {
    const { objects, root = '.', config } = this.setting;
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

    const { require, test_paths: testPaths, mutants } = config.verification;
    const { results } = this;
    const repositoryChecks = await this.packages.touchedBy(judged.checks.repository, entry, changes);
    const request: Judging = {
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
    if (policy.expect === 'red') return judgeRed(request);
    const verdict = await judgeGreen(request);
    // Work that is meant to change nothing has no red to turn green.
    const requirement = changes.length === 0 && require === 'verified' ? 'green' : require;
    return verdict.kind === 'accepted' ? enforce(verdict, requirement) : verdict;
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
