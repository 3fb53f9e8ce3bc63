// Several proposals for one item, made side by side on one commit. The gate judges each, and the best goes on to land.

import { join } from 'node:path';
import { needsLook } from '../gate/verdict.ts';
import { savePatch } from '../git/patch.ts';
import { toRefComponent } from '../git/refs.ts';
import { treeOf } from '../git/trees.ts';
import { AgentFault } from './agent-fallback.ts';
import { rankProposals } from './rank-proposals.ts';
import { ownerOf, rivalKey } from './rival-keys.ts';
import type { Run } from './run.ts';
import type { Contest, Proposal, Settlement, WorkItem } from './work-item.ts';

/** The loop that makes one of the proposals. It lands nothing. */
export interface Maker {
  /** Its first turn, or the one that an earlier Run paid for. */
  begin(): Promise<Settlement>;
  /** The turn that `last` earns, if any. */
  mend(last: Settlement): Promise<Settlement>;
  close(): Promise<void>;
}

interface Rival<Kind extends Maker = Maker> {
  number: number;
  item: WorkItem & { key: string };
  maker: Kind;
  settlement: Settlement;
}

/** Who makes each proposal for the item; empty where it gets only one. */
export function entrantsFor(run: Run, { id, key = id, role, agent }: WorkItem): readonly (string | undefined)[] {
  if (agent !== undefined || (role !== 'implement' && role !== 'repair')) return [];
  const asked = run.setup.invocation.choice?.bestOf ?? [];
  if (asked.length > 1) return asked;
  // What an earlier Run paid for is judged, even if this one was started without the flag.
  const kept = run.kept.items.filter((each) => each !== key && ownerOf(each) === key);
  return kept.map(() => undefined);
}

/** Has each entrant make a proposal, and returns the best, even if the gate accepted none. */
export async function holdContest<Kind extends Maker>(
  run: Run,
  item: WorkItem,
  enlist: (rival: WorkItem, base: string) => Promise<Kind>,
): Promise<{ best: Rival<Kind>; contest: Contest }> {
  const key = item.key ?? item.id;
  const entrants = entrantsFor(run, item);
  const kept = await Promise.all(entrants.map((_, index) => run.kept.find(rivalKey(key, index + 1))));
  const base = kept.find(Boolean)?.proposal.base ?? run.landing.tip;
  const rivals: Rival<Kind>[] = [];
  const makers: Kind[] = [];
  const absent = new Map<Rival['item'], AgentFault>();
  const isSpare = (): boolean => rivals.some(isAboveDoubt);
  const entries = entrants.map((agent, index) => {
    const [number, name] = [index + 1, item.name && rivalKey(item.name, index + 1)];
    return { number, item: { ...item, key: rivalKey(key, number), name, kind: 'proposal', agent, isSpare } };
  });
  /** An agent that cannot work drops out. Any other error ends the Run, once the others' turns are safe. */
  const sideBySide = async <Entry extends Pick<Rival, 'item'>>(all: Entry[], work: (one: Entry) => Promise<void>) => {
    const results = await Promise.allSettled(all.map(work));
    for (const [index, result] of results.entries()) {
      if (result.status === 'fulfilled') continue;
      if (!(result.reason instanceof AgentFault)) throw result.reason;
      absent.set((all[index] as Entry).item, result.reason);
    }
  };

  try {
    await sideBySide(entries, async (entry) => {
      const maker = await enlist(entry.item, base);
      makers.push(maker);
      rivals.push({ ...entry, maker, settlement: await maker.begin() });
    });
    if (!isSpare()) {
      await sideBySide(rivals, async (rival) => {
        rival.settlement = await rival.maker.mend(rival.settlement);
      });
    }
  } finally {
    await Promise.all(makers.map((maker) => maker.close()));
  }
  if (rivals.length === 0) throw [...absent.values()][0];

  const { best, why } = await rankProposals(run, item, rivals);
  const proposals: Contest['proposals'] = [];
  for (const { number, item: entry } of entries) {
    const rival = rivals.find((one) => one.number === number);
    const missing = { number, agent: entry.agent, chosen: false, reason: 'agent-failed' };
    const account = rival
      ? await accountOf(run, rival, rival === best)
      : { ...missing, why: absent.get(entry)?.message ?? '' };
    proposals.push(account);
    // The others are not `failed`, which would make a Run that continues this one pay for a new try.
    const { chosen, label, reason } = account;
    const why = chosen ? 'kept to go on from' : `not chosen (${label ?? reason})`;
    const fate =
      chosen && label
        ? ({ status: 'completed', label } as const)
        : ({ status: 'skipped', reason: 'best-of', why } as const);
    run.record({ type: 'item-settled', item: entry.key, chosen, ...fate });
  }
  run.note(`best of ${entries.length}: ${why}`, key);
  return { best, contest: { why, proposals } };
}

function isAboveDoubt({ settlement }: Rival): boolean {
  return settlement.status === 'completed' && !needsLook(settlement.verdict.label);
}

async function accountOf(run: Run, rival: Rival, chosen: boolean): Promise<Contest['proposals'][number]> {
  const { number, item, settlement } = rival;
  const isAccepted = settlement.status === 'completed';
  const proposal = isAccepted ? settlement.candidate.proposal : settlement.proposal;
  const verdict = isAccepted
    ? { label: settlement.verdict.label, why: settlement.verdict.why }
    : { reason: settlement.objection.reason, why: settlement.objection.why };
  const patch = proposal && !chosen ? await keepAsPatch(run, item.name ?? item.key, proposal) : undefined;
  return { number, agent: proposal?.agent, chosen, ...verdict, patch };
}

async function keepAsPatch(
  { project, files }: Run,
  name: string,
  { base, tree }: Proposal,
): Promise<string | undefined> {
  if (tree === (await treeOf(project.repository.objects, base))) return undefined;
  const path = join(files.folder, 'proposals', `${toRefComponent(name.replace('#', '-'))}.patch`);
  await savePatch(project.repository, base, tree, path);
  return path;
}
