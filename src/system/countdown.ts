const STEP_MS = 1000;

/**
 * A timeout that stands still while this process is suspended. A plain one would fire on waking, before we had heard
 * that the child which it bounds finished long ago. Returns the function that cancels it.
 */
export function countDown(ms: number, expire: () => void): () => void {
  let timer: NodeJS.Timeout;
  const wait = (left: number): void => {
    const [step, since] = [Math.min(left, STEP_MS), performance.now()];
    timer = setTimeout(() => {
      const took = Math.max(step, performance.now() - since);
      const wasSuspended = took > step + STEP_MS;
      if (wasSuspended || took < left) wait(wasSuspended ? left : left - took);
      else expire();
    }, step);
  };
  wait(ms);
  return () => clearTimeout(timer);
}
