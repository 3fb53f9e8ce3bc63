import { readLog } from '../gate/check-log.ts';
import type { Judged } from '../journal/events.ts';
import { sha256 } from '../system/digest.ts';
import { stripControls } from '../system/text.ts';
import type { Kept } from './kept-work.ts';
import type { Objection } from './work-item.ts';

interface FailureSignature {
  /** The same for two failures that differ only in what changes from one run to the next. */
  id: string;
  /** The lines that tell what went wrong, normalised. */
  lines: string[];
}

const TAIL_BYTES = 64 * 1024;
const TELLING = /fail|error|assert|expect|actual|not ok|panic|exception|cannot|not found|✖|✗|●/i;
const PASSING = /^(ok\b|✔|✓|--- PASS|# Subtest)/;

const NOISE: [RegExp, string][] = [
  [/\d{4}-\d\d-\d\d[T ][\d:.]+Z?|\b\d\d:\d\d:\d\d[.\d]*/g, '<time>'],
  [/(?<![\w.])(?:file:\/\/)?(?:\/[^\s/:'"()]+){2,}/g, '<path>'],
  [/\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|\b0x[0-9a-f]+|\b(?=[a-f]*\d)[0-9a-f]{7,}\b/gi, '<id>'],
  [/\b\d+(?:\.\d+)? ?(?:[nµum]?s|secs?|seconds)\b/g, '<duration>'],
  [/(:|\bline |\bpid[ =:]*|\bport[ =:]*|\bseed[ =:]*|\bnot ok |^# \w+ |^ℹ \w+ )\d+/gi, '$1<n>'],
  [/\b\d+ (passed|passing|failed|failing|skipped|total|tests?)\b|\(\d+\)/g, '<count>'],
  [/\b\d{5,}\b|\b\d+\.\d{3,}\b/g, '<n>'],
  [/\s+/g, ' '],
];

export function signatureOf({ reason, why, evidence }: Pick<Judged, 'reason' | 'why' | 'evidence'>): FailureSignature {
  const failed = evidence?.[0];
  const lines = tellingLines(failed ? readTail(failed.log) : why);
  const id = sha256([reason, failed?.command, ...lines.toSorted()].join('\n'));
  return { id: id.slice(0, 12), lines };
}

/** Says so where work fails just as it did in the Run that it continues from. */
export function repeatOf({ run, settled }: Kept, objection: Objection): string | undefined {
  if (settled?.status !== 'failed') return undefined;
  const { id } = signatureOf(objection);
  const isSame = signatureOf({ ...settled, why: settled.why ?? '' }).id === id;
  return isSame ? `this is a repeat: it failed the same way in ${run} (signature ${id})` : undefined;
}

export function tellingLines(output: string): string[] {
  const lines = output.split('\n').flatMap((line) => stripControls(line.slice(0, 400)).trim() || []);
  const telling = lines.filter((line) => TELLING.test(line) && !PASSING.test(line));
  const normalise = (line: string): string => NOISE.reduce((text, [noise, mark]) => text.replace(noise, mark), line);
  return [...new Set((telling.length > 0 ? telling : lines.slice(-5)).map(normalise))];
}

function readTail(path: string): string {
  const { text, cut } = readLog(path, TAIL_BYTES);
  return cut ? text.slice(text.indexOf('\n') + 1) : text;
}
