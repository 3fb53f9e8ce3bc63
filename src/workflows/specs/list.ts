import type { FileSource } from '../../documents/file-source.ts';
import { MANIFEST } from '../../documents/manifest.ts';
import { located, Problems } from '../../documents/problem.ts';
import { qaTaskOf, readSpec } from '../../documents/spec.ts';
import { activeSpecs, archivedSpecs, type SpecLocation } from '../../documents/spec-location.ts';
import { readStanding } from '../../documents/spec-standing.ts';
import type { Invocation } from '../../system/invocation.ts';
import { openSpecStore } from './spec-store.ts';

export interface ListedSpec extends SpecLocation {
  /** `active`, `completed`, `unplanned`, `invalid`, `superseded`, `archived`, or another status that its PRD gives. */
  state: string;
  tasks: number;
  completed: number;
  failed: number;
  /** The QA Task's status, `declined` or `none`. */
  qa: string;
  /** The first reason that it cannot be read. */
  problem?: string;
}

export async function listSpecs(invocation: Invocation, withArchived: boolean): Promise<ListedSpec[]> {
  const { layout, source } = await openSpecStore(invocation);
  const listed: ListedSpec[] = [];
  for (const location of [...activeSpecs(layout), ...(withArchived ? archivedSpecs(layout) : [])]) {
    listed.push(await describe(source, location));
  }
  return listed;
}

async function describe(source: FileSource, location: SpecLocation): Promise<ListedSpec> {
  const { folder, archived } = location;
  const { spec, errors } = await readSpec(source, folder);
  const problems = new Problems(folder);
  const standing = await problems.attempt(() => readStanding(source, folder));
  const planned = await source.exists(`${folder}/${MANIFEST}`);
  const [problem] = [...problems.errors, ...(planned ? errors : [])];
  const count = (wanted: string): number => spec.tasks.filter(({ status }) => status === wanted).length;

  const state = (): string => {
    if (archived) return 'archived';
    if (standing?.supersededBy !== undefined) return 'superseded';
    if (!standing || problem) return 'invalid';
    if (standing.status !== 'active') return standing.status;
    if (!planned) return 'unplanned';
    return count('completed') === spec.tasks.length ? 'completed' : 'active';
  };
  return {
    ...location,
    state: state(),
    tasks: spec.tasks.length,
    completed: count('completed'),
    failed: count('failed'),
    qa: qaTaskOf(spec)?.status ?? (spec.qa.kind === 'declined' ? 'declined' : 'none'),
    problem: problem && located(problem),
  };
}
