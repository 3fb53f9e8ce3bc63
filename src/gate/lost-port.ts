import { setTimeout as sleep } from 'node:timers/promises';
import type { Config } from '../config/schema.ts';
import { isAnyoneAtWork } from '../workspace/location.ts';
import type { Sample } from './sample.ts';

const MOST_RETAKES = 4;
const POLL_MS = 300;

interface PortContest {
  config: Config;
  signal: AbortSignal;
  /** Takes the sample again while no other check of this Run is going. */
  retake(): Promise<Sample>;
  onWait(): void;
}

export const lostPort = ({ failures }: Sample): boolean => failures.some((run) => run.lostPort);

/**
 * A sample that found a port taken says nothing of its tree, unless nobody else was at work. It is tried again at
 * once, since tests hold a port briefly; after that, when the other agents' turns and other Runs' checks have ended.
 */
export async function takeAlone({ config, signal, retake, onWait }: PortContest): Promise<Sample> {
  const isCrowded = (): boolean => isAnyoneAtWork(config.worktree.location);
  const deadline = Date.now() + config.verification.timeout;
  for (let retakes = 1; ; retakes++) {
    const wasCrowded = isCrowded();
    const sample = await retake();
    if (!lostPort(sample) || !(wasCrowded || isCrowded())) return sample;
    if (retakes === MOST_RETAKES || Date.now() > deadline) return sample;
    if (retakes === 1) onWait();
    // Unevenly, so that two Runs which wait for each other do not start together again.
    do await sleep(POLL_MS * (1 + Math.random()), undefined, { signal }).catch(() => signal.throwIfAborted());
    while (isCrowded() && Date.now() < deadline);
  }
}
