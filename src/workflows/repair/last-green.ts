import type { Run } from '../../engine/run.ts';
import { listCommits, subjectOf } from '../../git/commits.ts';
import { patchBetween } from '../../git/patch.ts';
import { readJournal } from '../../journal/reader.ts';
import { fence, oneLine } from '../../system/text.ts';
import type { IsolatedCopy } from '../../workspace/isolated-copy.ts';
import { Prober } from './bisect/prober.ts';
import { findLastGreen } from './bisect/search.ts';

/** The search is only for a hint, so it may add this much time, and this many runs of the check, at most. */
const LONGEST_SEARCH_MS = 30_000;
const MOST_RUNS = 6;
const FARTHEST = 12;
const LONGEST_DIFF = 12_000;

/** A part of the prompt that tells what has changed since the check last passed. */
export async function tellChanges(run: Run, copy: IsolatedCopy, command: string): Promise<string> {
  const { repository, base, head } = copy;
  const history = (await listCommits(repository, ['--first-parent', `--max-count=${FARTHEST + 1}`, base])).reverse();
  const names = history.map(({ id, message }) =>
    id === base && base !== head ? 'uncommitted edits' : `${id.slice(0, 7)} ${oneLine(subjectOf(message), 100)}`,
  );
  const checkMs = [...readJournal(run.files.journal)].findLast((record) => record.type === 'check')?.durationMs ?? 0;
  const runs = Math.min(MOST_RUNS, Math.floor(LONGEST_SEARCH_MS / Math.max(checkMs, 1)));
  const prober = new Prober(run, command, runs, 'looking for the last green commit');
  const green = await findLastGreen(history.length, (at) => prober.isGreen(history[at]?.id ?? base, names[at] ?? ''));
  // Where the check is too slow to look back with, the newest change is the best guess.
  const from = green ?? (runs === 0 && history.length > 1 ? 1 : undefined);
  if (from === undefined) return '';

  // The change that turned it red matters more than those made since, and is shown where not all would fit.
  const [since, first] = [history[from]?.id ?? base, history[from - 1]?.id ?? base];
  const all = await patchBetween(repository, since, base, 'text');
  const diff = all.length > LONGEST_DIFF ? await patchBetween(repository, since, first, 'text') : all;
  const isWhole = diff === all;
  return run.rules.render(green === undefined ? 'repair-latest' : 'repair-since', {
    green: since.slice(0, 7),
    changes: fence(names.slice(0, from).reverse().join('\n')),
    shown: isWhole
      ? 'They come to this'
      : `The first of them ${diff.length > LONGEST_DIFF ? 'begins like' : 'is'} this`,
    diff: fence(diff.toString('utf8', 0, LONGEST_DIFF), 'diff'),
  });
}
