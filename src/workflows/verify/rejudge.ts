import { loadConfig } from '../../config/load.ts';
import type { Config } from '../../config/schema.ts';
import { conductRun } from '../../engine/conduct-run.ts';
import type { Project } from '../../engine/project.ts';
import type { Run, RunInvocation } from '../../engine/run.ts';
import type { Checks, ItemRef } from '../../gate/request.ts';
import type { Verdict } from '../../gate/verdict.ts';
import { treeOf } from '../../git/trees.ts';
import { RoundfixError } from '../../system/errors.ts';
import { configAt, rulesAt } from './rules.ts';

/** A committed change to put through the gate. */
export interface CommittedChange {
  base: string;
  tip: string;
  title: string;
  /** The commit's message, whose trailers name its Task. */
  message: string;
  acceptTestChanges: boolean;
  /** A repository check that is red on `base` need only get no worse. */
  allowRed: boolean;
  /** The later tree that its repository check was run on, where it landed in a batch. */
  checkedWith?: string;
}

/** The verdict on each change, by its tip. Changes whose bases agree on the config share a Run, and so its results. */
export async function rejudge(
  project: Project,
  target: string,
  changes: readonly CommittedChange[],
  invocation: RunInvocation,
  local: Config = loadConfig(project.repository.root, invocation),
): Promise<Map<string, Verdict>> {
  const groups = new Map<string, { config: Config; members: CommittedChange[] }>();
  for (const change of changes) {
    const config = await configAt(project.repository, change.base, local, invocation);
    const key = JSON.stringify(config);
    groups.set(key, { config, members: [...(groups.get(key)?.members ?? []), change] });
  }
  const verdicts = new Map<string, Verdict>();
  for (const { config, members } of groups.values()) {
    const scope = `verify:${members.at(-1)?.tip}`;
    await conductRun(
      { project, config, invocation, kind: 'verify', target, scope, withoutAgent: true },
      async (run) => {
        for (const change of members) verdicts.set(change.tip, await judgeChange(run, change));
        const failed = members.some(({ tip }) => verdicts.get(tip)?.kind === 'rejected');
        return { outcome: failed ? 'Unresolved' : 'Clean' };
      },
    );
  }
  return verdicts;
}

async function judgeChange(run: Run, change: CommittedChange): Promise<Verdict> {
  const { repository } = run.project;
  const { base, tip, title, message, acceptTestChanges } = change;
  run.checkpoint();
  const item = tip.slice(0, 7);
  const subject = { item, batch: run.startItem({ id: item, title, kind: 'commit' }), attempt: 1 };
  const rules = await rulesAt(repository, run.config, base, message, acceptTestChanges);
  const checks = await usableChecks(run, { ...subject, attempt: 0 }, change, rules.checks);
  const tree = await treeOf(repository.objects, tip);
  const shared = change.checkedWith === undefined ? undefined : { base, tree: change.checkedWith };
  const verdict = await run.gate.judge({ ...rules, checks, subject, entry: base, onto: base, tree, shared });
  const said =
    verdict.kind === 'accepted' ? { label: verdict.label } : { reason: verdict.reason, evidence: verdict.evidence };
  run.record({ type: 'verdict', item, attempt: 1, tree, why: verdict.why, ...said });
  run.record({
    type: 'item-settled',
    item,
    status: verdict.kind === 'accepted' ? 'completed' : 'failed',
    why: verdict.why,
    ...said,
  });
  return verdict;
}

/** A check that this machine cannot run says nothing against a commit, so that is an error and no verdict. */
async function usableChecks(
  run: Run,
  subject: ItemRef,
  { base, allowRed }: CommittedChange,
  checks: Checks,
): Promise<Checks> {
  if (checks.repository === undefined) return checks;
  const entry = await run.gate.enter({ subject, base, check: { commands: [checks.repository] }, confirm: 'red' });
  if (entry.kind !== 'unrunnable') return { ...checks, allowRed: allowRed && entry.kind === 'red' };
  throw new RoundfixError('preflight', `\`${entry.command}\` cannot run on ${base.slice(0, 7)}: ${entry.why}`, {
    hint: 'Install what the check needs, then run the same command again.',
  });
}
