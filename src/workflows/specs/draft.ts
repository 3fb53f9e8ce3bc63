import { posix, resolve } from 'node:path';
import { selectAgents } from '../../agents/profiles.ts';
import { AUTHORIZATION } from '../../documents/authorization.ts';
import { treeSource } from '../../documents/file-source.ts';
import { MANIFEST } from '../../documents/manifest.ts';
import { readSpec } from '../../documents/spec.ts';
import { PRD } from '../../documents/spec-standing.ts';
import { attempt } from '../../engine/attempt.ts';
import { conductRun } from '../../engine/conduct-run.ts';
import { releaseWork } from '../../engine/integration.ts';
import type { Project } from '../../engine/project.ts';
import type { Run, RunInvocation } from '../../engine/run.ts';
import type { Candidate, Objection, WorkItem } from '../../engine/work-item.ts';
import { resolveCommit, writeSnapshot } from '../../git/commits.ts';
import type { Repository } from '../../git/repository.ts';
import { editTree } from '../../git/trees.ts';
import { uncommittedFiles } from '../../git/uncommitted.ts';
import { readTextFile } from '../../system/decode-text.ts';
import { digest } from '../../system/digest.ts';
import { RoundfixError } from '../../system/errors.ts';
import { fence } from '../../system/text.ts';
import { WorkspacePool } from '../../workspace/pool.ts';
import { checkConsistency } from './check/consistency.ts';
import { describeFinding, type SpecProblem } from './check/problem.ts';
import { type NewSpec, newFolder, writeNewFiles } from './scaffold.ts';
import { openProjectSpecStore, type SpecStore } from './spec-store.ts';

interface DraftRequest {
  slug: string;
  prompt?: string;
  from?: string;
}

// Only a person can grant authority, and the agent may not edit outside the Spec.
const NOT_THE_AGENTS = new Set(['SC-TOOLING-UNDECLARED', 'SC-SPEC-PATH-PINNED']);

/** Has an agent turn an idea into a Spec. Its files reach the checkout, uncommitted, only once `spec check` passes. */
export async function draftSpec(invocation: RunInvocation, request: DraftRequest): Promise<NewSpec> {
  const { slug } = request;
  const idea = readIdea(request, invocation.cwd);
  const store = await openProjectSpecStore(invocation);
  const { repository, stateDir, config } = store;
  const folder = newFolder(store, slug);
  if (folder.startsWith('../')) {
    throw new RoundfixError('preflight', `an agent cannot write to ${folder}, outside the repository`, {
      hint: 'Set specs.root to a folder of the repository.',
    });
  }
  selectAgents(config, invocation.env, invocation.choice ?? {}, 'general');
  const base = await startingPoint(repository, folder);
  await new WorkspacePool(repository, config, invocation).preflight(base);

  const project = { repository, stateDir };
  const setup = { project, config, invocation, kind: 'plan', target: `spec:${slug}`, scope: `plan:${slug}` };
  const { files, said } = await conductRun(setup, async (run) => {
    run.landing.startAt(base);
    const item = draftItem(run, store, folder, idea);
    const settlement = await attempt(run, item);
    if (settlement.status === 'failed') {
      if (settlement.said) invocation.note(`The planner said:\n${settlement.said.replace(/^/gm, '  > ')}`);
      const kept = settlement.keptAt ? `; the draft is kept at ${settlement.keptAt}` : '';
      throw new RoundfixError('failed', `no Spec was written: ${settlement.objection.why}${kept}`, {
        hint: 'Run the same command again to go on from the draft, or reword the idea to start over.',
      });
    }
    const drafted = new Map<string, Buffer>();
    for (const { path, after } of settlement.candidate.changes) {
      if (after) drafted.set(path, (await repository.objects.get(after.id)).content);
    }
    writeNewFiles(store, drafted);
    await releaseWork(run, [item.key]);
    return { outcome: 'Clean', files: [...drafted.keys()], said: settlement.said };
  });
  return { slug, folder, files, drafted: true, said, findings: (await checkConsistency(store, folder)).findings };
}

function readIdea({ prompt, from }: DraftRequest, cwd: string): string {
  const written = from === undefined ? '' : readTextFile(resolve(cwd, from), from)?.text;
  const hint = 'roundfix spec new <slug> [--prompt "<idea>"] [--from <file>]';
  if (written === undefined) throw new RoundfixError('usage', 'there is no such file', { file: from, hint });
  const idea = [prompt, written.replace(/\r\n?/g, '\n')].join('\n\n').trim();
  if (idea === '') throw new RoundfixError('usage', 'the idea is empty', { file: from, hint });
  return idea;
}

/** HEAD, with whatever the user has already put in the Spec's folder, such as a PRD. */
async function startingPoint(repository: Repository, folder: string): Promise<string> {
  const { objects } = repository;
  const head = await resolveCommit(objects, 'HEAD');
  const own = await uncommittedFiles(repository, [folder]);
  if (head && own.size === 0) return head;
  const tree = await editTree(objects, head ?? (await objects.write('tree', '')), own);
  return writeSnapshot(objects, tree, head ? [head] : [], 'Before the Spec is drafted');
}

function draftItem(run: Run, store: SpecStore & Project, folder: string, idea: string): WorkItem & { key: string } {
  const slug = posix.basename(folder);
  const isDraftFile = (path: string): boolean =>
    path.startsWith(`${folder}/`) && !path.startsWith(`${folder}/qa/`) && posix.basename(path) !== AUTHORIZATION;
  return {
    id: slug,
    // Another idea is other work, and must not go on from this one's draft.
    key: `draft-${digest(idea, 8)}`,
    title: `Draft the Spec ${slug}`,
    kind: 'plan',
    role: 'plan',
    category: 'general',
    files: [PRD, MANIFEST].map((name) => posix.join(folder, name)),
    prompt: () => run.rules.render('plan', { slug, folder, idea: fence(idea) }),
    checks: {},
    policy: { tampering: 'standard', allowNoChange: true },
    frozen: ({ path, before }) => before !== undefined || !isDraftFile(path),
    bookkeeping: [`${folder}/`],
    inspect: (candidate) => objectionToDraft(store, folder, candidate),
    rewordFeedback: (prompt) => prompt.replace('mend it in the code', 'mend it in the Spec'),
  };
}

async function objectionToDraft(
  store: SpecStore & Project,
  folder: string,
  { tree }: Candidate,
): Promise<Objection | undefined> {
  const source = treeSource(store.repository.objects, tree);
  const objection = (why: string): Objection => ({ reason: 'not-allowed', why, feedback: true });
  if (!(await source.exists(posix.join(folder, MANIFEST)))) {
    return { ...objection(`${folder}/${MANIFEST} was not written`), reason: 'no-change' };
  }
  const isError = ({ severity, code }: SpecProblem): boolean => severity === 'error' && !NOT_THE_AGENTS.has(code);
  const errors = (await checkConsistency({ ...store, source, tree }, folder)).findings.filter(isError);
  if (errors.length > 0) return objection(`spec check failed:\n${errors.slice(0, 50).map(describeFinding).join('\n')}`);
  const started = (await readSpec(source, folder)).spec.tasks.find(({ status }) => status !== 'pending');
  return started && objection(`${started.path} must have \`status: pending\`, since no work is done yet`);
}
