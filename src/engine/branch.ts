import { type RoundfixError, toRoundfixError } from '../system/errors.ts';
import { conductRun, preflightLanding } from './conduct-run.ts';
import { type Destination, enterDestination, type StartingPoint } from './destination.ts';
import { endingOf, Halt, type RunEnding } from './halt.ts';
import { followBranch, integrate, releaseAllWork, releaseWork } from './integration.ts';
import { tryMessageHook } from './message-hook.ts';
import { type CheckRequest, RepositoryCheck } from './repository-check.ts';
import type { Run, RunSetup } from './run.ts';

export interface BranchEnding extends RunEnding {
  /** What cut the Run short. */
  error?: RoundfixError;
  /** The command that puts the landed commits on the branch, where Roundfix could not. */
  integrateWith?: string;
}

/** Where a Run's commits go, and what they are judged by. */
export interface BranchRequest extends RunSetup {
  destination: Destination;
  start: StartingPoint;
  check: CheckRequest;
  /** Leaves alone the commits that an earlier Run landed and never got onto the branch. */
  startsAnew?: boolean;
  /** Just before the branch moves. It answers true if what the work was judged by has been edited meanwhile. */
  beforeMove?(run: Run, branch: string): Promise<boolean>;
  /** Just after, even if it could not. What it throws becomes the Run's ending. */
  afterMove?(run: Run, ending: BranchEnding): Promise<void>;
}

/**
 * A Run that lands on a branch: the check on entry, the branch made or entered, `work`, and the fast-forward.
 * `work` fills in `report` as it goes, so that a Run which is cut short still has one.
 */
export async function workOnBranch<Report extends object>(
  request: BranchRequest,
  report: Report,
  work: (run: Run, check: RepositoryCheck) => Promise<RunEnding>,
): Promise<Report & BranchEnding & { runId: string }> {
  const { destination, start } = request;
  await preflightLanding(request, start.commit);
  return conductRun(onBranch(request, destination), async (run) => {
    await tryMessageHook(run, start.commit);
    const check = await enterAt(run, request.check, start.commit);
    run.landing.startAt(await enterDestination(run, destination, start));
    if (!request.startsAnew) await run.landing.adoptEarlierCommits();

    // Whatever cuts the work short, what has landed is still handed over.
    const worked = await work(run, check).catch(cutShort);
    const branch = await followBranch(run, destination.branch);
    const renamed = branch === destination.branch ? undefined : { branch };
    if (renamed) run.notice(`${destination.branch} was renamed to ${branch} during the Run`);
    const ending = { ...(await handOver(run, request, branch, worked)), renamedTo: renamed?.branch };
    if (!ending.error) await check.leave();
    const failure = await request.afterMove?.(run, ending).catch(cutShort);
    return { ...ending, ...report, ...renamed, ...failure };
  });
}

/** Runs the check on entry, and has the Run's work start from `commit`. */
export async function enterAt(run: Run, request: CheckRequest, commit: string): Promise<RepositoryCheck> {
  const check = new RepositoryCheck(run, request);
  await check.enter(commit);
  run.landing.startAt(commit);
  return check;
}

/** `setup`, for a Run that has the destination to itself. */
export function onBranch(setup: RunSetup, { branch, inCheckout }: Destination): RunSetup {
  const checkout = inCheckout ? [`checkout ${setup.project.repository.root}`] : [];
  return { ...setup, branch, inCheckout, locks: [...(setup.locks ?? []), ...checkout] };
}

/**
 * Puts all the commits that `work` lands on `branch` together. If it throws they are taken back, and only its pins
 * stay. `keyPrefix` starts the keys of its items.
 */
export async function allOrNothing<T>(run: Run, branch: string, keyPrefix: string, work: () => Promise<T>): Promise<T> {
  const { landing } = run;
  const result = await work().catch(async (error: unknown) => {
    await landing.rewind(landing.base);
    throw error;
  });
  const integration = await integrate(run, await followBranch(run, branch));
  if (integration.kind === 'pending') {
    throw new Halt('IntegrationPending', integration.why, { hint: integration.command });
  }
  await releaseAllWork(run, keyPrefix);
  landing.startAt(landing.tip);
  return result;
}

async function handOver(run: Run, request: BranchRequest, branch: string, ending: BranchEnding): Promise<BranchEnding> {
  if (ending.outcome === 'IntegrationPending') return { ...ending, integrateWith: ending.next };
  const integration = await integrate(run, branch, await request.beforeMove?.(run, branch));
  if (integration.kind === 'done') {
    await releaseWork(run, run.landing.items);
    return ending;
  }
  const { why, command } = integration;
  const pending: RunEnding = { outcome: 'IntegrationPending', reason: why, next: command };
  return { ...ending, ...(!ending.error && pending), integrateWith: command };
}

function cutShort(thrown: unknown): BranchEnding {
  return { ...endingOf(thrown), error: toRoundfixError(thrown) };
}
