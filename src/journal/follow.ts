import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import type { Invocation } from '../system/invocation.ts';
import type { JournalRecord } from './events.ts';
import { decodeLine } from './line.ts';
import { isLive, OWNER_DIED } from './liveness.ts';
import { readLines } from './reader.ts';
import type { RunFiles } from './run-folder.ts';

const POLL_MS = 100;
const PAGE = 500;

/**
 * A Run's records a page at a time: those written so far or, with `follow`, all up to its end.
 * A Run whose owner died is given an ending, so that nobody waits for one for ever.
 */
export async function* replayRun(
  files: RunFiles,
  follow: boolean,
  { signal, note }: Pick<Invocation, 'signal' | 'note'>,
): AsyncGenerator<JournalRecord[]> {
  let [offset, seq, time, ended] = [0, 0, '', false];
  for (;;) {
    const live = isLive(files);
    let page: JournalRecord[] = [];
    for (const { text, end } of readLines(files.journal, offset)) {
      offset = end;
      seq++;
      const record = decodeLine(text, files.journal);
      if (!record) {
        note(`warning: ${files.journal}:${seq}: skipped a line that is no record`);
        continue;
      }
      time = record.time;
      ended ||= record.type === 'run-ended';
      if (page.push(record) < PAGE) continue;
      yield page;
      page = [];
      await setImmediate(undefined, { signal });
    }
    if (!ended && !live) page.push({ ...OWNER_DIED, time, seq: seq + 1 });
    if (page.length > 0) yield page;
    if (ended || !live || !follow) return;
    await sleep(POLL_MS, undefined, { signal });
  }
}
