import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { type Opening, openingsOf, readOpening } from '../../../engine/opened-folders.ts';
import { createStateDir } from '../../../engine/project.ts';
import { rememberStateDir } from '../../../journal/known-projects.ts';
import { digest } from '../../../system/digest.ts';
import { writeAtomic } from '../../../system/files.ts';
import { shellQuote } from '../../../system/text.ts';
import type { Workspace, Workspaces } from '../../../workspace/workspace.ts';
import { nextCommand } from '../next-command.ts';
import type { ImplementPlan } from '../plan.ts';

/** A workspace lent to a person for one Task. It is marked unsaved, so no Run and no `gc` touches it. */
export class OpenedFolder {
  /** The command that settles it. */
  readonly command: string;
  /** In the mark it stands for a Run's id, and tells `gc` what the folder is for. No flag changes it. */
  private readonly owner: string;
  private readonly record: string;

  constructor(
    private readonly workspaces: Workspaces,
    private readonly plan: ImplementPlan,
    task: string,
  ) {
    this.command = nextCommand(plan, 'settle', task);
    this.owner = `roundfix settle --spec ${shellQuote(plan.spec.slug)} --task ${shellQuote(task)}`;
    this.record = join(openingsOf(plan.project.stateDir), `${digest(this.owner)}.json`);
  }

  /** `tree` is work on the plan's starting point. */
  async open(tree: string): Promise<string> {
    const { repository, stateDir } = this.plan.project;
    const base = this.plan.start.commit;
    await this.close();
    const workspace = await this.workspaces.lease('agent');
    try {
      await workspace.checkout({ base, tree, lenient: true });
      const opening: Opening = {
        folder: workspace.cwd,
        checkout: repository.root,
        base,
        tree: await workspace.snapshot(),
      };
      createStateDir(stateDir);
      rememberStateDir(workspace.env, stateDir);
      writeAtomic(this.record, `${JSON.stringify(opening)}\n`);
      workspace.setUnsaved(this.owner);
      return workspace.cwd;
    } finally {
      workspace.release();
    }
  }

  /** What the folder holds now, if someone has changed it. */
  async edits(): Promise<Opening | undefined> {
    return this.visit(async (workspace, opening) => {
      const tree = await workspace.snapshot();
      return tree === opening.tree ? undefined : { ...opening, tree };
    });
  }

  /** Gives the folder back to the pool, with whatever is in it. Returns where it was. */
  async close(): Promise<string | undefined> {
    const folder = await this.visit(async (workspace) => {
      workspace.setUnsaved(undefined);
      return workspace.cwd;
    });
    rmSync(this.record, { force: true });
    return folder;
  }

  private async visit<T>(use: (workspace: Workspace, opening: Opening) => Promise<T>): Promise<T | undefined> {
    const opening = readOpening(this.record);
    const workspace = opening && (await this.workspaces.rescue(opening.folder, this.owner));
    return workspace && use(workspace, opening).finally(() => workspace.release());
  }
}
