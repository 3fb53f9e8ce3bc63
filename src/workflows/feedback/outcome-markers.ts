import { markersOf } from '../../github/comments.ts';
import type { Discussion } from '../../github/discussion.ts';

export interface ThreadOutcome {
  key: string;
  action: 'resolved' | 'invalid' | 'failed';
  commit?: string;
}

const identity = ({ key, action, commit }: ThreadOutcome): string =>
  `issue=${key} action=${action}${commit ? ` commit=${commit}` : ''}`;

export const outcomeMarker = (runId: string, outcome: ThreadOutcome): string =>
  `outcome run=${runId} ${identity(outcome)}`;

/** Says that a thread is open because resolving it failed, and not because a person reopened it. */
export const leftOpenMarker = (key: string): string => `left-open issue=${key}`;

/** The outcomes that our own comments have told already, in whichever Run and on whichever machine. */
export class OutcomeMarkers {
  private readonly all: Set<string>;
  private readonly told = new Set<string>();
  private readonly closing = new Set<string>();

  constructor({ threads, comments }: Discussion) {
    const replies = threads.flatMap((thread) => thread.comments).filter(({ state }) => state !== 'PENDING');
    this.all = new Set([...replies, ...comments].filter((post) => post.viewerDidAuthor).flatMap(markersOf));
    for (const marker of this.all) {
      const [, told = '', key = '', action] = /^outcome run=\S+ (issue=(\w+) action=(\w+).*)$/.exec(marker) ?? [];
      this.told.add(told);
      if (action === 'resolved' || action === 'invalid') this.closing.add(key);
    }
  }

  has(outcome: ThreadOutcome): boolean {
    return this.told.has(identity(outcome));
  }

  leftOpen(key: string): boolean {
    return this.all.has(leftOpenMarker(key));
  }

  /** Whether the finding was given an answer that ends it. */
  closes(key: string): boolean {
    return this.closing.has(key);
  }
}
