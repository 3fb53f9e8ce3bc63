import { readCommit, writeSnapshot } from '../git/commits.ts';
import { fromRefComponent, listRefs, toRefComponent, updateRefs } from '../git/refs.ts';
import type { Repository } from '../git/repository.ts';
import type { ItemSettled, Judged, Pinned } from '../journal/events.ts';
import { type ItemState, type RunState, readRunState, type TurnState } from '../journal/run-state.ts';
import { sha256 } from '../system/digest.ts';
import type { Project } from './project.ts';
import { ownerOf } from './rival-keys.ts';
import type { Assignment, Proposal } from './work-item.ts';

/** What an earlier Run left of one work item. */
export interface Kept {
  run: string;
  ref: string;
  proposal: Proposal;
  /** The turn that left it, unless its journal is gone or no agent made it. */
  turn?: TurnState;
  /** What its agent answered in each turn of this try. */
  answers: string[];
  verdict?: Judged;
  settled?: ItemSettled;
  /** It answers a text that has changed since. It is a starting point, and no turn of it counts. */
  outdated?: boolean;
}

/** The work that earlier Runs of a scope left: the pins say what there is, and their journals how far it got. */
export class KeptWork {
  /** The Runs that left something, newest first. */
  readonly runs: readonly string[];
  private readonly newest: Map<string, Pin>;
  private readonly states = new Map<string, RunState>();

  private constructor(
    private readonly project: Project,
    pins: Pin[],
  ) {
    this.newest = new Map(pins.map((pin) => [pin.item, pin]));
    this.runs = [...new Set(pins.map(({ run }) => run))].sort().reverse();
  }

  static async load(project: Project, scope: string): Promise<KeptWork> {
    return new KeptWork(project, await listPins(project.repository, scope));
  }

  /** The keys of the items that have kept work. */
  get items(): string[] {
    return [...this.newest.keys()];
  }

  /** `asks` is what the item asks now. */
  async find(key: string, asks?: Assignment['asks']): Promise<Kept | undefined> {
    const pin = this.newest.get(key);
    if (!pin) return undefined;
    const history = this.history(pin.run, pin.item);
    const turns = history.flatMap((item) => item.turns);
    const turn = turns.findLast(({ pinned }) => pinned);
    const { id, tree, parents } = await readCommit(this.project.repository.objects, pin.snapshot);
    const handouts = Object.assign({}, ...turns.map(({ ended }) => ended?.handouts));
    const kept = {
      run: pin.run,
      ref: pin.ref,
      proposal: {
        snapshot: id,
        base: parents[0] ?? id,
        tree,
        agent: turn?.started.agent,
        answer: turn?.ended?.answer ?? '',
        handouts,
      },
      turn,
      answers: turns.flatMap(({ ended }) => (ended && ended.ending !== 'fault' ? ended.answer : [])),
      verdict: history.flatMap((item) => item.verdicts).at(-1),
      settled: history.at(-1)?.settled,
    };
    if (pin.item === key && !asksMore(digestsOf(asks), history.at(-1)?.started.asks)) return kept;
    const proposal = { ...kept.proposal, handouts: {} };
    return { ...kept, proposal, turn: undefined, answers: [], outdated: true };
  }

  /** For an item that is named by its text: with no work of its own, it starts from the newest of its `former` keys. */
  inherit(key: string, former: readonly string[]): void {
    const pins = former.flatMap((each) => this.newest.get(each) ?? []).sort((a, b) => b.run.localeCompare(a.run));
    if (pins[0] && !this.newest.has(key)) this.newest.set(key, pins[0]);
  }

  /** Makes this Run start the item over. The pins stay until the item lands. */
  ignore(key: string): void {
    for (const kept of this.items) if (kept === key || ownerOf(kept) === key) this.newest.delete(kept);
  }

  /** The item in `runId`, after the Runs that it carried on from. A failure or a new text ends one try. */
  private history(runId: string, key: string): ItemState[] {
    const state = this.states.get(runId) ?? readRunState(this.project.stateDir, runId);
    this.states.set(runId, state);
    const item = state.items.get(key);
    if (!item) return [];
    const { continues } = item.started;
    const before = continues !== undefined && continues < runId ? this.history(continues, key) : [];
    const last = before.at(-1);
    const isNewText = asksMore(item.started.asks, last?.started.asks);
    return last?.settled?.status === 'failed' || isNewText ? [item] : [...before, item];
  }
}

export function digestsOf(asks: Assignment['asks']): string | undefined {
  return asks && [asks].flat().map(sha256).join(' ');
}

/** A Batch that is left with only some of its issues asks nothing new. */
function asksMore(now: string | undefined, answered: string | undefined): boolean {
  return !!now && !!answered && now.split(' ').some((digest) => !answered.includes(digest));
}

const PINS = 'refs/roundfix/work';

/** One Run's newest snapshot of one work item. */
export interface Pin {
  ref: string;
  scope: string;
  item: string;
  run: string;
  snapshot: string;
}

export async function pinTree(
  repository: Repository,
  work: Omit<Pin, 'ref' | 'snapshot'> & { base: string; tree: string },
): Promise<Pinned> {
  const { scope, item, run, base, tree } = work;
  const snapshot = await writeSnapshot(repository.objects, tree, [base], `Work on ${item}\n\nRoundfix-Run: ${run}`);
  const ref = [PINS, toRefComponent(scope), toRefComponent(item), run].join('/');
  await updateRefs(repository, new Map([[ref, snapshot]]));
  return { type: 'pinned', item, ref, snapshot };
}

/** The pins of one scope, or of all. Those of one item come oldest first. */
export async function listPins(repository: Repository, scope?: string): Promise<Pin[]> {
  const refs = await listRefs(repository, scope === undefined ? PINS : `${PINS}/${toRefComponent(scope)}`);
  return [...refs].flatMap(([ref, snapshot]) => {
    const [scope, item, run] = ref.slice(PINS.length + 1).split('/');
    return scope && item && run
      ? { ref, scope: fromRefComponent(scope), item: fromRefComponent(item), run, snapshot }
      : [];
  });
}

/** Where a Run's commits wait until they are on the user's branch. */
export function runBranch(runId: string): string {
  return `roundfix/run-${runId}`;
}
