import { basename } from 'node:path';
import type { Progress } from '../../journal/ledger.ts';
import { digest } from '../../system/digest.ts';
import type { Assigned } from './job.ts';

export interface Batch {
  /** The same in every Run that takes up this work. */
  key: string;
  /** By the name of the file that the agent is given. */
  issues: Map<string, Assigned>;
  /** The rejected work of the larger Batch that this one was split from. */
  earlier?: { why: string; patch: string };
}

export interface BatchRules {
  size: number;
  progress(key: string): Progress;
  /** The keys of the Batches whose work an earlier Run kept. */
  kept: ReadonlySet<string>;
  /** Picks findings that join the first new Batch, whatever its size. */
  joinsFirst?(one: Assigned): boolean;
}

/** Issues that have kept work stay together under its key, so that it is not bought twice. The rest are cut to size. */
export function planBatches(assigned: readonly Assigned[], { size, progress, kept, joinsFirst }: BatchRules): Batch[] {
  const continued = new Map<string, Batch['issues']>();
  const fresh: Assigned[] = [];
  for (const one of assigned) {
    const { batch, handout } = progress(one.key);
    if (batch && handout && kept.has(batch))
      continued.set(batch, (continued.get(batch) ?? new Map()).set(handout, one));
    else fresh.push(one);
  }
  return [...[...continued].map(([key, issues]) => ({ key, issues })), ...cut(fresh, { size, joinsFirst })];
}

export function cut(
  assigned: readonly Assigned[],
  { size, joinsFirst }: Pick<BatchRules, 'size' | 'joinsFirst'>,
): Batch[] {
  const joining = assigned.filter((one) => joinsFirst?.(one));
  const others = assigned.filter((one) => !joinsFirst?.(one));
  const groups = Array.from({ length: Math.ceil(others.length / size) }, (_, n) =>
    others.slice(n * size, (n + 1) * size),
  );
  if (joining.length > 0) groups[0] = [...(groups[0] ?? []), ...joining];
  return groups.map(newBatch);
}

function newBatch(group: readonly Assigned[]): Batch {
  const key = `batch-${digest(group.map((one) => one.key).join(), 8)}`;
  return { key, issues: new Map(group.map((one) => [basename(one.issue.path), one])) };
}
