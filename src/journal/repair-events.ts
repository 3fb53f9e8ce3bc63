/** How a `repair` ended. */
export interface RepairEnded {
  type: 'repair';
  outcome: 'held' | 'green' | 'failed' | 'flaky';
  check: string;
  label?: string;
  reason?: string;
  why: string;
  /** The file under `.roundfix` that holds the patch, or the rejected proposal, and the SHA-256 of its bytes. */
  patch?: string;
  sha256?: string;
}

/** What the proposer cost. Where it reports no tokens, they are estimated from the characters in and out. */
interface RepairCost {
  type: 'cost';
  charsIn: number;
  charsOut: number;
  tokens: number;
  estimated: boolean;
  costUsd?: number;
}

declare module './events.ts' {
  interface EventTypes {
    repair: RepairEnded;
    cost: RepairCost;
  }
}
