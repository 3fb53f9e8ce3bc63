import { readLog } from '../gate/check-log.ts';
import type { Red } from '../gate/red-entry.ts';
import type { BaselineRequest, BaselineResult, Check, Checks } from '../gate/request.ts';
import type { Repository } from '../git/repository.ts';
import { diffTrees, listTree } from '../git/trees.ts';
import { RoundfixError } from '../system/errors.ts';
import { someOf, stripControls } from '../system/text.ts';
import { kindOf } from '../toolchains/file-kinds.ts';
import { inferRepositoryCheck } from '../toolchains/infer-check.ts';
import { matchProgram } from '../toolchains/toolchains.ts';
import type { Run } from './run.ts';

type RedEntry = Extract<BaselineResult, { kind: 'red' }>;

const REPOSITORY = { item: 'repository', batch: 0, attempt: 0 };

/** Runs a check that belongs to no work item on `base`, as it stands. */
export function sampleRepository(
  run: Run,
  check: Check,
  base: string,
  confirm: BaselineRequest['confirm'],
): Promise<BaselineResult> {
  return run.gate.enter({ subject: REPOSITORY, base, check, confirm });
}

/** Refuses a repository check that cannot run. What a red one means is for the workflow to say. */
async function findRedOnEntry(run: Run, command: string, base: string): Promise<RedEntry | undefined> {
  const check = { commands: [command] };
  const entry = await run.gate.enter({ subject: REPOSITORY, base, check, confirm: 'red', trustsEarlierRuns: true });
  if (entry.kind !== 'unrunnable') await run.gate.remember(base, command);
  for (const { command: part, log } of entry.leftOut ?? []) {
    run.note(
      `\`${part}\` does not get to its tests, so work on that package is at best UNVERIFIED${log ? `; diagnostics: ${log}` : ''}`,
    );
  }
  if (entry.kind === 'flaky')
    run.note(`the repository check is flaky: \`${entry.command}\` failed once and then passed`);
  if (entry.kind === 'unrunnable') {
    const { message, hint = '' } = cannotRun(`the repository check \`${entry.command}\``, entry.why);
    throw await refusal(run, { ...entry, base, line: command }, message, hint);
  }
  return entry.kind === 'red' ? entry : undefined;
}

export function cannotRun(check: string, why: string): RoundfixError {
  return new RoundfixError('preflight', `${check} cannot run: ${why}`, {
    hint: 'Install what it needs, or set defaults.verification or worktree.bootstrap in .roundfixrc.yml.',
  });
}

function describeRed({ command, timedOut, exitCode, log }: RedEntry): string {
  return `\`${command}\` ${timedOut ? 'timed out' : `exited ${exitCode}`}; diagnostics: ${log}`;
}

/** The refusal of a Run, with what failed and whether the code is at fault. */
async function refusal(run: Run, red: Red, statement: string, forRealRed: string): Promise<RoundfixError> {
  const { adviceOf, explainRed, linesOf } = await import('../gate/red-entry.ts');
  const { project, config, workspaces, signal } = run;
  const invocation = { signal, note: (text: string) => run.note(text) };
  const site = { repository: project.repository, config, workspaces, invocation };
  const explanation = await explainRed(site, red, await run.secrets());
  const message = [statement, ...linesOf(explanation)].join('\n');
  return new RoundfixError('preflight', message, { hint: adviceOf(explanation, forRealRed) });
}

/** Whether `commit` has nothing but dot files, Markdown, a licence and the Specs in `specs`. */
export async function holdsOnlyDocuments({ objects }: Repository, commit: string, specs = ''): Promise<boolean> {
  const names = [...(await listTree(objects, commit)).keys()];
  return names.every((name) => name === specs.split('/')[0] || /^\.|\.md$|^LICENSE/i.test(name));
}

export interface CheckRequest {
  command: string | undefined;
  /** `proceed` does not even look, where a red is the very thing that the work may mend. */
  onRed: 'refuse' | 'refuse-unless-no-tests' | 'proceed';
  allowRed?: boolean;
  /** The work that may start on a red repository, and must then turn it green. */
  repairs?: readonly string[];
  /** The folder of the Spec, which is no sign that a project exists. */
  documents?: string;
}

/** The check that every Task must leave green. It is fixed at the start, or when a landing first gives it one. */
export class RepositoryCheck {
  private command: string | undefined;
  private allowRed = false;
  /** The work that must land before any other starts, because the repository was red on entry. */
  repairs: readonly string[] = [];

  constructor(
    private readonly run: Run,
    private readonly request: CheckRequest,
  ) {
    this.command = request.command;
  }

  get checks(): Pick<Checks, 'repository' | 'allowRed'> {
    return { repository: this.command, allowRed: this.allowRed };
  }

  /** Refuses a repository that is red before any work, since no Task's result could then be told. */
  async enter(base: string): Promise<void> {
    const { command, run } = this;
    const { onRed, allowRed } = this.request;
    if (command === undefined || (onRed === 'proceed' && !allowRed)) return;
    if (onRed !== 'refuse-unless-no-tests' && (await this.awaitsProject(command, base))) return;
    const entry = await findRedOnEntry(run, command, base);
    if (!entry) return;
    const failure = describeRed(entry);
    const notGreen = (forRealRed: string): Promise<RoundfixError> =>
      refusal(run, { ...entry, base, line: command }, `repository not green on entry: ${failure}`, forRealRed);
    if (onRed === 'refuse-unless-no-tests') {
      if (await lacksTests(run, entry, base)) return run.note(`\`${command}\` fails, since there is no test yet`);
      throw await notGreen('Mend it first, perhaps with `roundfix repair`.');
    }
    if (!allowRed) {
      this.repairs = this.request.repairs ?? [];
      const repairing = someOf(this.repairs);
      if (repairing) return run.note(`the repository is red on entry, and ${repairing} must mend it first: ${failure}`);
      throw await notGreen(
        'Mend it, perhaps with `roundfix repair`, or pass --allow-red to ask only that it gets no worse.',
      );
    }
    this.allowRed = true;
    run.note(`the repository is red on entry, and must only get no worse: ${failure}`);
  }

  /** Call when the work is over, so that a Run which starts from its end need not check that again. */
  async leave(): Promise<void> {
    if (this.command !== undefined) await this.run.gate.remember(this.run.landing.tip, this.command);
  }

  /** Call after each landing. */
  async adoptIfNew(): Promise<void> {
    const { run } = this;
    const { objects, root } = run.project.repository;
    if (this.command !== undefined || !run.config.verification.repository_at_settlement) return;
    const { tip } = run.landing;
    const command = await inferRepositoryCheck(objects, tip, root);
    const entry = command === undefined ? undefined : await sampleRepository(run, { commands: [command] }, tip, 'red');
    if (this.command !== undefined || !entry || entry.kind === 'unrunnable') return;
    this.command = command;
    this.allowRed = entry.kind === 'red';
    run.note(
      `the repository check is now \`${command}\`${this.allowRed ? ', which is red and must only get no worse' : ''}`,
    );
  }

  /** A project's check cannot pass until a Task creates the project. */
  private async awaitsProject(command: string, base: string): Promise<boolean> {
    const needsProject = matchProgram('tools', command) !== undefined;
    return needsProject && holdsOnlyDocuments(this.run.project.repository, base, this.request.documents);
  }
}

const NOTHING_TO_RUN = /\bno tests?\b|\b(?:could not|cannot) find\b|\bnot found\b|\bno such file\b/i;

/** Most runners fail when they find nothing to run, which is where a new project begins. */
async function lacksTests({ project }: Run, { log }: RedEntry, commit: string): Promise<boolean> {
  if (!NOTHING_TO_RUN.test(stripControls(readLog(log, 64 * 1024).text))) return false;
  const files = await diffTrees(project.repository.objects, undefined, commit);
  return !files.some(({ path }) => kindOf(path) === 'test' && !path.endsWith('__init__.py'));
}
