import { posix } from 'node:path';
import { PROJECT_CONFIG } from '../../config/load.ts';
import { type FileSource, treeSource } from '../../documents/file-source.ts';
import { judgeQaReport, type QaJudgement } from '../../documents/qa-eligibility.ts';
import { newestReportName, nextReportName } from '../../documents/qa-report.ts';
import type { Task } from '../../documents/spec.ts';
import { wordingOf } from '../../documents/task.ts';
import { formatChanges } from '../../engine/formatter.ts';
import type { Candidate, Objection, Proposal, WorkItem } from '../../engine/work-item.ts';
import { diffTrees, editTree, type TreeEdits, type TreeEntry } from '../../git/trees.ts';
import { someOf } from '../../system/text.ts';
import { localDate } from '../../system/time.ts';
import { withSpecOutside } from './outside-item.ts';
import { unfitEvidence } from './qa-evidence.ts';
import type { SpecJob } from './spec-job.ts';
import { taskFile } from './task-file.ts';
import { taskPrompt } from './task-prompt.ts';

/** The report that a proposal wrote, and what must be moved for it to be the Spec's newest. */
interface Filing {
  path?: string;
  edits: Map<string, TreeEntry | undefined>;
}

/**
 * The QA Task as work for the engine. Roundfix owns its check, which is the report that this very work wrote.
 * A report that does not settle the gate still lands, as evidence, with the Task marked `failed`.
 */
export function qaItem(job: SpecJob, task: Task): WorkItem {
  const { slug } = job.plan.spec;
  const qaFolder = qaFolderOf(job);
  const judge = ({ tree }: Candidate): Promise<QaJudgement> => judgeAt(job, tree, job.qa?.path);
  return withSpecOutside(job, task, {
    id: task.id,
    title: task.title,
    kind: 'qa',
    role: 'qa',
    category: 'qa',
    files: [task.path],
    asks: wordingOf(task),
    prompt: async (base) => {
      const values = { folder: job.plan.spec.folder, report: await nextReportPath(job, base) };
      return taskPrompt(job, task, base, { name: 'qa', values });
    },
    get checks() {
      return job.repositoryCheck.checks;
    },
    policy: { tampering: 'standard', allowNoChange: true },
    // QA speaks for the tree that the other Tasks left, so it may change none of it, nor remove earlier evidence.
    frozen: ({ path, after }) => !path.startsWith(`${qaFolder}/`) || !after,
    bookkeeping: [task.path, `${qaFolder}/`],
    setting: (earlier) => taskFile(job, task, 'in_progress', earlier),
    async keepBooks(proposal, merged): Promise<TreeEdits> {
      const { objects } = job.run.project.repository;
      const { path, edits } = await fileReport(job, proposal, merged);
      const tree = await formatChanges(job.run, await editTree(objects, merged, edits), task.id);
      job.qa = await judgeAt(job, tree, path);
      const filed = (await diffTrees(objects, merged, tree)).map((change) => [change.path, change.after] as const);
      return new Map([...filed, ...(await taskFile(job, task, job.qa.refusal ? 'failed' : 'completed', proposal))]);
    },
    doubts: ({ proposal }) => editedSubject(job, proposal),
    screen: async (candidate) => objectionTo(job, candidate, await judge(candidate)),
    commit: async (candidate) => ({
      subject: `docs: qa report for ${slug} (${(await judge(candidate)).outcome})`,
      trailers: { 'Roundfix-Spec': slug },
    }),
    async shortfall(candidate) {
      const { refusal } = await judge(candidate);
      return refusal === undefined ? undefined : { reason: 'not-allowed', why: refusal, feedback: false };
    },
    rewordFeedback: (prompt) =>
      prompt.replace('mend it in the code', 'mend the report, without changing what you found'),
  });
}

export function qaFolderOf({ plan }: SpecJob): string {
  return posix.join(plan.spec.folder, 'qa');
}

export async function nextReportPath(job: SpecJob, treeish: string): Promise<string> {
  const names = await (job.plan.outside?.source ?? sourceAt(job, treeish)).list(qaFolderOf(job));
  return posix.join(qaFolderOf(job), nextReportName(names, localDate()));
}

/** An older report never speaks for this work, and never outranks it, whatever its date. */
async function fileReport(job: SpecJob, proposal: Proposal, onto: string): Promise<Filing> {
  const { objects } = job.run.project.repository;
  const qaFolder = qaFolderOf(job);
  const changes = await diffTrees(objects, proposal.base, proposal.tree);
  const written = changes.filter(({ path, after }) => after && posix.dirname(path) === qaFolder);
  // A new file is the report, even if an old one was edited too.
  const fresh = written.filter(({ before }) => !before);
  const [name] = [fresh, written].flatMap(
    (some) => newestReportName(some.map(({ path }) => posix.basename(path))) ?? [],
  );
  const change = written.find(({ path }) => posix.basename(path) === name);
  if (!name || !change) return { edits: new Map() };

  const { outside } = job.plan;
  const names = await (outside?.source ?? sourceAt(job, onto)).list(qaFolder);
  // A copy of the Spec shows no earlier report, so its agent may have chosen the name of one.
  const isNewest = newestReportName([name, ...names]) === name && !(outside && names.includes(name));
  const path = isNewest ? change.path : await nextReportPath(job, onto);
  return { path, edits: new Map([[change.path, change.before]]).set(path, change.after) };
}

function judgeAt(job: SpecJob, tree: string, report: string | undefined): Promise<QaJudgement> {
  return judgeQaReport(sourceAt(job, tree), report, job.plan.documents);
}

/** An agent that mended what it was testing reports on a tree that does not land. */
async function editedSubject({ run, plan }: SpecJob, { base, tree }: Proposal): Promise<string[]> {
  const changes = await diffTrees(run.project.repository.objects, base, tree);
  const edited = changes.filter(
    ({ path, before }) => before && path !== PROJECT_CONFIG && !path.startsWith(`${plan.spec.folder}/`),
  );
  const names = someOf(edited.map(({ path }) => path));
  return names ? [`QA edited ${names}, and its report may rest on those edits, which did not land`] : [];
}

/** A report's shape earns a feedback turn. Its findings never do: nobody is to be talked out of a `fail`. */
async function objectionTo(job: SpecJob, candidate: Candidate, judgement: QaJudgement): Promise<Objection | undefined> {
  const objection = (why: string): Objection => ({ reason: 'not-allowed', why, feedback: true });
  const unfit = await unfitEvidence(job.run.project.repository.objects, candidate.changes);
  if (unfit.length > 0) return objection(`QA evidence must be text or screenshots, but ${someOf(unfit)}`);
  if (judgement.outcome === 'missing') {
    return objection(`no QA Report found: this gate wrote none, such as ${await nextReportPath(job, candidate.onto)}`);
  }
  return judgement.misshapen && judgement.refusal ? objection(judgement.refusal) : undefined;
}

function sourceAt({ run }: SpecJob, treeish: string): FileSource {
  return treeSource(run.project.repository.objects, treeish);
}
