import type { Run } from '../../engine/run.ts';
import type { Entry } from '../../gate/case.ts';
import type { Census } from '../../gate/census/census.ts';
import { censusOf } from '../../gate/census/read.ts';
import { writeSnapshot } from '../../git/commits.ts';

/** What the gate saw, or now sees, of one command on a tree that builds on the tip. */
export async function sampleTree(
  run: Run,
  item: string,
  tree: string,
  command: string,
): Promise<Entry & { census?: Census }> {
  const base = await writeSnapshot(run.project.repository.objects, tree, [run.landing.tip], item);
  const subject = { item, batch: 0, attempt: 0 };
  const entry = await run.gate.enter({ subject, base, check: { commands: [command] }, confirm: 'red' });
  return entry.kind === 'red' ? { ...entry, census: censusOf(entry) } : entry;
}
