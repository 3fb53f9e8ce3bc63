import { setMaxListeners } from 'node:events';
import { diffTrees, treeOf } from '../git/trees.ts';
import { interrupted } from '../system/errors.ts';
import { isAtOrUnder } from '../system/tree-paths.ts';
import type { TestReport } from '../toolchains/runners/test-report.ts';
import { judgeGreen, judgeRed } from './judge.ts';
import { type Judging, withoutRepositoryCheck } from './judging.ts';
import { enforce, rejection } from './labels.ts';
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
  private readonly closing = new AbortController();
  private readonly background = new Set<Promise<unknown>>();

  constructor(private readonly setting: GateSetting) {
    const signal = AbortSignal.any([setting.signal, this.closing.signal]);
    setMaxListeners(0, signal);
    this.results = new SampleCache(new Sampler({ ...setting, signal }));
  }

  /** Runs a check on the unchanged tree, before an agent is paid. */
  async enter(entry: BaselineRequest): Promise<BaselineResult> {
    const { subject, base, confirm } = entry;
    const rest = withoutRepositoryCheck(entry.check, entry.repository);
    const check = rest.commands.length > 0 ? rest : entry.check;
    const tree = await treeOf(this.setting.objects, base);
    const request: SampleRequest = { subject, corner: 'before', base, tree, check };
    const first = await this.results.once(request);
    if (first.failures.length > 0) {
      const unrunnable = await whyUnrunnable({ ...entry, check }, first, this.setting.config.sandbox !== 'docker');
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
    return (await this.results.once({ ...target, corner: 'after', check, committed: true })).failures.length === 0;
  }

  /** What `command` has said of a tree in this Run, with the runner's account. It runs nothing. */
  async recall(treeish: string, command: string): Promise<(BaselineResult & { testReport?: TestReport }) | undefined> {
    const outcome = await this.results.known(await treeOf(this.setting.objects, treeish), { commands: [command] });
    const { testReportOf } = await import('./test-report.ts');
    return (
      outcome && { ...entryFrom(outcome), testReport: testReportOf(outcome.failure ?? outcome.sample.runs.at(-1)) }
    );
  }

  async judge(judged: JudgeRequest): Promise<Verdict> {
    const { objects, config } = this.setting;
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
    const request: Judging = { ...judged, doubts, objects, results, entryTree, ontoTree, changes, testPaths, mutants };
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
