import { treeSource } from '../../documents/file-source.ts';
import { type FinishedRound, STATE_FILE, withRound } from '../../documents/tdd/state.ts';
import { attempt } from '../../engine/attempt.ts';
import { formatChanges } from '../../engine/formatter.ts';
import type { CommitMessage, Settlement, WorkItem } from '../../engine/work-item.ts';
import { trailerValues } from '../../git/commits.ts';
import { editTree } from '../../git/trees.ts';
import { encodeText } from '../../system/decode-text.ts';
import { localDate } from '../../system/time.ts';
import type { FeatureJob } from './feature.ts';
import { RoundStopped, required } from './stop.ts';

/** Rewrites a document's text, which is empty where it does not exist yet. */
type DocumentEdits = Record<string, (text: string) => string>;

const ROUND_TRAILER = 'Roundfix-Round';
const FORMAT_THEM = "Set verification.format to the project's formatter, and run the same command again.";

export async function readDocument({ run }: FeatureJob, path: string): Promise<string> {
  return (await treeSource(run.project.repository.objects, run.landing.tip).read(path))?.text ?? '';
}

/** Lands Roundfix's own edits as one `docs:` commit, judged like any other. Each file keeps its encoding. */
export async function commitDocuments(
  job: FeatureJob,
  key: string,
  edits: DocumentEdits,
  message: CommitMessage,
): Promise<void> {
  required(message.subject, await proposeDocuments(job, key, edits, message), FORMAT_THEM);
}

async function proposeDocuments(
  job: FeatureJob,
  key: string,
  edits: DocumentEdits,
  message: CommitMessage,
): Promise<Settlement> {
  const { run, check } = job;
  const { objects } = run.project.repository;
  const base = run.landing.tip;
  const written = new Map<string, Uint8Array>();
  for (const [path, edit] of Object.entries(edits)) {
    const { text = '', encoding } = (await treeSource(objects, base).read(path)) ?? {};
    written.set(path, encodeText(edit(text), encoding));
  }
  const item: WorkItem = {
    id: key,
    title: message.subject,
    kind: 'docs',
    role: 'plan',
    category: 'docs',
    prompt: () => '',
    checks: { repository: check },
    policy: { tampering: 'standard', allowNoChange: true },
    bookkeeping: [...written.keys()],
    commit: () => message,
  };
  const tree = await formatChanges(run, await editTree(objects, base, written), key);
  return attempt(run, item, { proposal: { base, tree } });
}

/**
 * The commit that closes a round: its entry in STATE.md, and whatever else it settles. Where the repository's check
 * refuses that prose, the round is closed by `essentials` alone.
 */
export async function closeRound(
  job: FeatureJob,
  round: Omit<FinishedRound, 'date'>,
  edits: DocumentEdits,
  essentials = edits,
): Promise<void> {
  const { number, title } = round;
  const key = `round-${number}-docs`;
  const state = { [STATE_FILE]: (text: string) => withRound(text, { ...round, date: localDate() }) };
  const message = {
    subject: `docs: record round ${number} of ${job.feature.name}`,
    trailers: { [ROUND_TRAILER]: `${job.feature.docPath} ${number} ${title}` },
  };
  const settlement = await proposeDocuments(job, key, { ...state, ...edits }, message);
  if (settlement.status === 'completed') return;
  if (round.delivered.length === 0) throw new RoundStopped(message.subject, settlement, FORMAT_THEM);
  job.run.note(`round ${number} is left out of ${STATE_FILE}: ${settlement.objection.why}`);
  await commitDocuments(job, `${key}-ticks`, essentials, message);
}

/** The rounds of this feature that the branch's commits have closed. */
export async function closedRounds({ run, feature }: FeatureJob): Promise<{ number: number; title: string }[]> {
  const values = await trailerValues(run.project.repository, run.landing.tip, ROUND_TRAILER);
  return values.flatMap((value) => {
    const [, number, title = ''] = /^ (\d+) (.*)/.exec(value.slice(feature.docPath.length)) ?? [];
    return number && value.startsWith(feature.docPath) ? { number: Number(number), title } : [];
  });
}
