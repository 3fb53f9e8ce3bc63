import type { Contest } from '../engine/work-item.ts';
import { oneLine } from '../system/text.ts';

/** Why one proposal was chosen, and where each of the others is. `showPath` words a patch's path. */
export function contestLines(contest: Contest | undefined, showPath = (path: string): string => path): string[] {
  if (!contest) return [];
  const others = contest.proposals.flatMap(({ number, agent, chosen, label, reason, why, patch }) => {
    const verdict = label === 'VERIFIED' ? label : `${label ?? reason}: ${oneLine(why, 200)}`;
    return chosen
      ? []
      : `proposal ${number}${agent ? ` (${agent})` : ''}: ${verdict}${patch ? `; kept at ${showPath(patch)}` : ''}`;
  });
  return [`best of ${contest.proposals.length}: ${contest.why}`, ...others];
}
