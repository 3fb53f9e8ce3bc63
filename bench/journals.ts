import { encodeLine, hashOf } from '../src/journal/line.ts';
import { projectWith } from '../test/support/implementing.ts';
import { IMPLEMENT, timeRoundfix } from './timing.ts';

/** A project with one real Run, whose records are the pattern for made-up ones. */
export async function projectWithRun() {
  const project = projectWith({ a: {}, b: {} });
  await timeRoundfix(project, IMPLEMENT);
  const runId = project.sh('ls .roundfix/runs');
  const lines = project.read(`.roundfix/runs/${runId}/journal.jsonl`).trimEnd().split('\n');
  return { project, runId, records: lines.map((line) => JSON.parse(line)) };
}

export function writeJournal(project, runId, records) {
  let previous = '';
  const lines = records.map(({ v: _version, hash: _hash, ...record }, index) => {
    const line = encodeLine({ ...record, seq: index + 1, ...(record.run && { run: runId }) }, previous);
    previous = hashOf(line);
    return `${line}\n`;
  });
  project.write({ [`.roundfix/runs/${runId}/journal.jsonl`]: lines.join('') });
}
