import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { type Opening, openingsOf, readOpening } from '../../../engine/opened-folders.ts';
import { createStateDir } from '../../../engine/project.ts';
import { rememberStateDir } from '../../../journal/known-projects.ts';
import { sha256 } from '../../../system/digest.ts';
import { writeAtomic } from '../../../system/files.ts';
import { shellQuote } from '../../../system/text.ts';
import type { Checkout, Workspace, Workspaces } from '../../../workspace/workspace.ts';

/** A workspace lent to a person for one Task. It is marked unsaved, so no Run and no `gc` touches it. */
export class OpenedFolder {
  private readonly record: string;
  /** The command that settles it. In the mark it stands for a Run's id, and tells `gc` what the folder is for. */
  readonly command: string;

  constructor(
    private readonly workspaces: Workspaces,
    private readonly stateDir: string,
    slug: string,
    task: string,
  ) {
    this.command = `roundfix settle --spec ${shellQuote(slug)} --task ${shellQuote(task)}`;
    this.record = join(openingsOf(stateDir), `${sha256(this.command).slice(0, 16)}.json`);
  }

  async open(checkout: string, contents: Required<Pick<Checkout, 'base' | 'tree'>>): Promise<string> {
    await this.close();
    const workspace = await this.workspaces.lease('agent');
    try {
      await workspace.checkout({ ...contents, lenient: true });
      const opening: Opening = {
        folder: workspace.cwd,
        checkout,
        base: contents.base,
        tree: await workspace.snapshot(),
      };
      createStateDir(this.stateDir);
      rememberStateDir(workspace.env, this.stateDir);
      writeAtomic(this.record, `${JSON.stringify(opening)}\n`);
      workspace.setUnsaved(this.command);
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
    const workspace = opening && (await this.workspaces.rescue(opening.folder, this.command));
    return workspace && use(workspace, opening).finally(() => workspace.release());
  }
}
