import { Halt } from './halt.ts';
import { integrate, releaseWork } from './integration.ts';
import { listPins } from './kept-work.ts';
import type { Run } from './run.ts';

/**
 * Puts all the commits that `work` lands on `branch` together. If it throws they are taken back, and only its pins
 * stay. `keyPrefix` starts the keys of its items.
 */
export async function allOrNothing<T>(run: Run, branch: string, keyPrefix: string, work: () => Promise<T>): Promise<T> {
  const { landing } = run;
  const result = await work().catch(async (error: unknown) => {
    await landing.rewind(landing.base);
    throw error;
  });
  const integration = await integrate(run, branch);
  if (integration.kind === 'pending') {
    throw new Halt('IntegrationPending', integration.why, { hint: integration.command });
  }
  const keys = (await listPins(run.project.repository, run.setup.scope)).map(({ item }) => item);
  await releaseWork(
    run,
    keys.filter((key) => key.startsWith(keyPrefix)),
  );
  landing.startAt(landing.tip);
  return result;
}
