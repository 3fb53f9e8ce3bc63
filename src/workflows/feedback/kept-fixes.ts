import { isAncestor } from '../../git/branches.ts';
import { resolveCommit } from '../../git/commits.ts';
import type { Assigned, Job } from './job.ts';

/** Whether `tip` holds a commit, which may be long gone from this clone. */
export async function holds(job: Job, tip: string, commit: string): Promise<boolean> {
  const { repository } = job.target.project;
  return (await resolveCommit(repository.objects, commit)) !== undefined && isAncestor(repository, commit, tip);
}

/** Goes on from the fixes that an earlier Run judged, as far as they follow the head. Returns the issues without one. */
export async function resumeFixes(job: Job, assigned: readonly Assigned[]): Promise<Assigned[]> {
  const { landing } = job.run;
  landing.startAt(job.head);
  await landing.adoptEarlierCommits();
  const fixOf = ({ key }: Assigned): string => job.ledger.get(key).fix?.commit ?? '';
  const usable = new Set<string>();
  let start = job.head;
  for (const commit of new Set(assigned.map(fixOf).filter(Boolean))) {
    if (!(await holds(job, landing.tip, commit))) continue;
    usable.add(commit);
    if (await holds(job, commit, start)) start = commit;
  }
  landing.startAt(start);
  for (const one of assigned) if (usable.has(fixOf(one))) job.decide(one, { status: 'valid' });
  return assigned.filter((one) => !usable.has(fixOf(one)));
}
