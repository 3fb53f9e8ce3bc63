import { posix } from 'node:path';
import { readAuthorization } from '../../../documents/authorization.ts';
import { parseFrontmatter } from '../../../documents/frontmatter.ts';
import { MANIFEST } from '../../../documents/manifest.ts';
import { parseMarkdown } from '../../../documents/markdown.ts';
import { Problems } from '../../../documents/problem.ts';
import { readSpec, type Spec, type Task } from '../../../documents/spec.ts';
import { PRD } from '../../../documents/spec-standing.ts';
import { readDeclarations } from '../../../documents/unreachable-acceptance.ts';
import type { SpecStore } from '../spec-store.ts';
import { findStaleGate, staleGateRefusal } from '../stale-gate.ts';
import { checkAuthority } from './authority.ts';
import { checkCollisions } from './collisions.ts';
import { checkMapped, checkTasked, type Document } from './coverage.ts';
import { findingOf, type SpecProblem } from './problem.ts';
import { checkContextPaths, checkPins, checkReferenceIndex } from './references.ts';
import { checkRequirements } from './requirements.ts';
import { checkVerification } from './verification.ts';

/** How far a Spec has been written. Each stage checks those before it too. */
export type Stage = 'prd' | 'techspec' | 'tasks';

export interface Consistency {
  findings: SpecProblem[];
  /** Checks that could not be made, for want of a file. */
  skipped: { code: string; missing: string }[];
  /** The Tasks whose commands are still to be run. */
  runnable: Task[];
}

const TECHSPEC = '_techspec.md';

/** All that can be found in a Spec without running its commands. */
export async function checkConsistency(store: SpecStore, folder: string, stage: Stage = 'tasks'): Promise<Consistency> {
  const { source } = store;
  const manifest = posix.join(folder, MANIFEST);
  const read = stage === 'tasks' && (await source.exists(manifest)) ? await readSpec(source, folder) : undefined;
  const documents = await checkDocuments(store, folder, read?.errors.length === 0 ? read.spec.tasks : undefined, stage);
  if (!read) {
    if (stage === 'tasks') documents.skipped.push({ code: 'SC-GRAPH-INVALID', missing: manifest });
    return { ...documents, runnable: [] };
  }
  const { spec, errors } = read;
  const runnable = spec.tasks.filter(({ status, type }) => status !== 'completed' && type !== 'qa');
  const findings = [
    ...errors.map((error) => findingOf('SC-GRAPH-INVALID', 'error', error)),
    ...(await checkGate(store, spec)),
    ...documents.findings,
    ...(await checkContextPaths(source, spec.tasks)),
    ...(await checkPins(store, folder)),
    ...(await checkVerification(runnable, store.config.defaults.verification)),
    ...runnable.flatMap(checkRequirements),
    ...checkAuthority(spec, await readAuthorization(source, folder)),
    ...checkCollisions(spec.tasks),
    ...spec.warnings.map((warning) => findingOf('SC-LINE-IGNORED', 'gap', warning)),
  ];
  return { findings, skipped: documents.skipped, runnable };
}

/** The PRD, the TechSpec and the reference index, against each other and against `tasks`. */
export async function checkDocuments(
  { source }: SpecStore,
  folder: string,
  tasks: readonly Task[] | undefined,
  stage: Stage = 'tasks',
): Promise<Omit<Consistency, 'runnable'>> {
  const findings: SpecProblem[] = [];
  const skipped: Consistency['skipped'] = [];
  async function open(name: string, code: string): Promise<Document | undefined> {
    const problems = new Problems(posix.join(folder, name));
    const document = await problems.attempt(async () => {
      const path = problems.file;
      const text = (await source.read(path))?.text;
      if (text === undefined) return void skipped.push({ code, missing: path });
      parseFrontmatter(text, path);
      if (name === PRD) await problems.attempt(() => readDeclarations(text, path));
      return { path, blocks: parseMarkdown(text, path) };
    });
    findings.push(...problems.errors.map((error) => findingOf('SC-DOCUMENT-INVALID', 'error', error)));
    return document;
  }
  const prd = await open(PRD, 'SC-COVERAGE-UNTASKED');
  const techspec = stage === 'prd' ? undefined : await open(TECHSPEC, 'SC-COVERAGE-UNMAPPED');
  const mapped = prd && techspec ? checkMapped(prd, techspec) : [];
  const tasked = prd && tasks ? checkTasked(prd, tasks) : [];
  return { findings: [...findings, ...mapped, ...tasked, ...(await checkReferenceIndex(source, folder))], skipped };
}

async function checkGate({ source, repository }: SpecStore, spec: Spec): Promise<SpecProblem[]> {
  const stale = await findStaleGate(spec, source, repository);
  if (!stale) return [];
  const { message, hint = '' } = staleGateRefusal(spec, stale);
  return [findingOf('SC-QA-STALE', 'error', { file: stale.gate.path, message, fix: hint })];
}
