import { join } from 'node:path';
import { requireKnown, selectAgents } from '../../agents/profiles.ts';
import { loadConfig } from '../../config/load.ts';
import type { Config } from '../../config/schema.ts';
import { conductRun } from '../../engine/conduct-run.ts';
import type { Run, RunInvocation, RunSetup } from '../../engine/run.ts';
import { digest } from '../../system/digest.ts';
import { RoundfixError } from '../../system/errors.ts';
import { formatDuration } from '../../system/time.ts';
import { type IsolatedCopy, openIsolatedCopy } from '../../workspace/isolated-copy.ts';
import { chooseCheck, commandLine, type RepairCheck } from './check.ts';
import { requireSelfContained } from './escapes.ts';
import { dropRepairRequest, readRepairRequest } from './hook/notes.ts';
import { BEFORE_REPAIR, conclude, type RepairOutcome, type RepairResult } from './outcome.ts';
import { findPlace } from './place.ts';
import type { Failure } from './prompt.ts';
import { AGENT_CATEGORY, type Proposer, propose } from './propose.ts';

export interface RepairRequest extends Proposer {
  dir?: string;
  command?: string;
  checkTimeoutMs?: number;
  /** Looks for the change that broke the check, in at most this many runs of it. */
  bisect?: { maxChecks: number };
  /** Runs the repair that the hook asked about. */
  approve: boolean;
}

/** Turns a red check into a held patch. All of it happens in a copy: the user's files are only read. */
export async function repair(invocation: RunInvocation, request: RepairRequest): Promise<RepairResult> {
  const place = await findPlace(invocation, request.dir);
  const config = configFor(loadConfig(place.root, invocation), request);
  const { agent, command } = invocation.choice ?? {};
  if (agent !== undefined) requireKnown({ agent, command }, config);
  const here = join(place.root, place.folder);
  const approved = request.approve ? requireRequest(here) : undefined;
  const typed = request.command ?? approved;
  const asked = typed === undefined ? undefined : { command: typed, folder: place.folder };

  const copy = await openIsolatedCopy(place, config, invocation);
  try {
    const check = await chooseCheck(asked, { config, place, copy });
    await requireSelfContained(copy, check, invocation);
    const line = commandLine(check);
    const setup: RunSetup = {
      project: { repository: copy.repository, stateDir: place.stateDir },
      config,
      invocation,
      kind: 'repair',
      target: `check:${line}`,
      scope: `repair-${digest(`${place.root}\0${line}`, 12)}`,
      workspaces: copy,
    };
    const ended = await conductRun(setup, async (run) => conclude(run, line, await mend(run, copy, check, request)));
    if (request.approve) dropRepairRequest(here);
    return ended.result;
  } finally {
    copy.close();
  }
}

/** The check that the hook asked about, where it named one. */
function requireRequest(dir: string): string | undefined {
  const request = readRepairRequest(dir);
  if (request) return request.command;
  throw new RoundfixError('preflight', 'no repair is waiting for approval', {
    hint: 'Run `roundfix repair` to start one yourself.',
  });
}

/** There is one copy, so one check runs at a time. */
function configFor(config: Config, { checkTimeoutMs }: RepairRequest): Config {
  const timeout = checkTimeoutMs ?? config.verification.timeout;
  return { ...config, verification: { ...config.verification, timeout, concurrency: 1 } };
}

async function mend(run: Run, copy: IsolatedCopy, check: RepairCheck, request: RepairRequest): Promise<RepairOutcome> {
  run.landing.startAt(copy.base);
  const entry = await sampleEntry(run, copy, check);
  if ('outcome' in entry) return entry;
  const { env, choice = {} } = run.setup.invocation;
  if (request.bisect) {
    const { bisect } = await import('./bisect/bisect.ts');
    const withAgent = (choice.agent ?? choice.command ?? choice.bestOf) !== undefined;
    return bisect(run, copy, entry, request.bisect.maxChecks, withAgent ? request : undefined);
  }
  selectAgents(run.config, env, choice, AGENT_CATEGORY);
  return propose(run, copy, entry, request);
}

/** Only a check that is red twice is worth paying an agent for. */
async function sampleEntry(run: Run, copy: IsolatedCopy, check: RepairCheck): Promise<Failure | RepairOutcome> {
  const entry = await run.gate.enter({
    strict: true,
    subject: BEFORE_REPAIR,
    base: copy.base,
    check: { commands: [commandLine(check)] },
    confirm: 'both',
  });
  if (entry.kind === 'green') return { outcome: 'green', why: 'the check passed twice' };
  if (entry.kind === 'flaky') {
    const why = 'two runs of the check on the same tree disagreed, so nothing can be judged by it';
    return { outcome: 'flaky', label: 'FLAKY', reason: 'flaky', why, log: entry.log };
  }
  if (entry.kind === 'unrunnable') {
    throw new RoundfixError('preflight', `the check \`${check.command}\` cannot run: ${entry.why}`, {
      hint: 'Mend the command, or name another with --cmd.',
    });
  }
  if (!entry.timedOut) return { check, exitCode: entry.exitCode, log: entry.log };
  const limit = formatDuration(run.config.verification.timeout);
  throw new RoundfixError('preflight', `the check \`${check.command}\` timed out after ${limit}, and was stopped`, {
    hint: `Its output is in ${entry.log}. Allow longer with --check-timeout, or give the runner a time limit for each test.`,
  });
}
