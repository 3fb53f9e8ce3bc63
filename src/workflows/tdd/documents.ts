import { treeSource } from '../../documents/file-source.ts';
import { type FinishedRound, STATE_FILE, withRound } from '../../documents/tdd/state.ts';
import { attempt } from '../../engine/attempt.ts';
import type { CommitMessage, WorkItem } from '../../engine/work-item.ts';
import { trailerValues } from '../../git/commits.ts';
import { editTree } from '../../git/trees.ts';
import { encodeText } from '../../system/decode-text.ts';
import { localDate } from '../../system/time.ts';
import type { FeatureJob } from './feature.ts';
import { required } from './stop.ts';

/** Rewrites a document's text, which is empty where it does not exist yet. */
export type DocumentEdits = Record<string, (text: string) => string>;

const ROUND_TRAILER = 'Roundfix-Round';

export async function readDocument({ run }: FeatureJob, path: string): Promise<string> {
  return (await treeSource(run.project.repository.objects, run.landing.tip).read(path))?.text ?? '';
}

/** Lands Roundfix's own edits as one `docs:` commit. Each file keeps its encoding. */
export async function commitDocuments(
  job: FeatureJob,
  key: string,
  edits: DocumentEdits,
  message: CommitMessage,
): Promise<void> {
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
  required(
    message.subject,
    await attempt(run, item, { proposal: { base, tree: await editTree(objects, base, written) } }),
  );
}

/** The commit that closes a round: its entry in STATE.md, and whatever else it settles. */
export function closeRound(job: FeatureJob, round: Omit<FinishedRound, 'date'>, edits: DocumentEdits): Promise<void> {
  const { number, title } = round;
  const state = { [STATE_FILE]: (text: string) => withRound(text, { ...round, date: localDate() }) };
  return commitDocuments(
    job,
    `round-${number}-docs`,
    { ...state, ...edits },
    {
      subject: `docs: record round ${number} of ${job.feature.name}`,
      trailers: { [ROUND_TRAILER]: `${job.feature.docPath} ${number} ${title}` },
    },
  );
}

/** The rounds of this feature that the branch's commits have closed. */
export async function closedRounds({ run, feature }: FeatureJob): Promise<{ number: number; title: string }[]> {
  const values = await trailerValues(run.project.repository, run.landing.tip, ROUND_TRAILER);
  return values.flatMap((value) => {
    const [, number, title = ''] = /^ (\d+) (.*)/.exec(value.slice(feature.docPath.length)) ?? [];
    return number && value.startsWith(feature.docPath) ? { number: Number(number), title } : [];
  });
}
