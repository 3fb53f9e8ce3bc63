import { describeRed, findRedOnEntry, notGreenOnEntry, sampleRepository } from '../../engine/repository-check.ts';
import type { Run } from '../../engine/run.ts';
import type { Checks } from '../../gate/request.ts';
import { someOf } from '../../system/text.ts';
import { inferRepositoryCheck } from '../../toolchains/infer-check.ts';
import { holdsOnlyPapers } from './uncommitted-work.ts';

const PROJECT_TOOL = /^(npm|pnpm|yarn|bun|make|cargo|go|mvn|gradle|pytest|uv|poetry|bundle|composer|dotnet)\s/;

interface CheckRequest {
  command: string | undefined;
  allowRed?: boolean;
  /** The work that may start on a red repository, and must then turn it green. */
  repairs?: readonly string[];
  /** The folder of the Spec, which is no sign that a project exists. */
  papers?: string;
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
    if (command === undefined || (await this.awaitsProject(command, base))) return;
    const entry = await findRedOnEntry(run, command, base);
    if (!entry) return;
    const failure = describeRed(entry);
    if (!this.request.allowRed) {
      this.repairs = this.request.repairs ?? [];
      const repairing = someOf(this.repairs);
      if (repairing) return run.note(`the repository is red on entry, and ${repairing} must mend it first: ${failure}`);
      throw notGreenOnEntry(
        entry,
        'Mend it, perhaps with `roundfix repair`, or pass --allow-red to ask only that it gets no worse.',
      );
    }
    this.allowRed = true;
    run.note(`the repository is red on entry, and must only get no worse: ${failure}`);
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
    return PROJECT_TOOL.test(`${command} `) && holdsOnlyPapers(this.run.project.repository, base, this.request.papers);
  }
}
