import { posix } from 'node:path';
import type { Config } from '../../../config/schema.ts';
import { isSamePart, mixtureOf } from '../../../gate/changes/mixed-files.ts';
import type { Checks } from '../../../gate/request.ts';
import type { ObjectStore } from '../../../git/objects.ts';
import type { Repository } from '../../../git/repository.ts';
import { diffTrees, editTree, readFileAt, type TreeEntry } from '../../../git/trees.ts';
import { type Callee, checkScriptsAt, isShellScript } from '../../../toolchains/check-scripts.ts';
import { kindOf } from '../../../toolchains/file-kinds.ts';
import { folderInTree } from '../../../toolchains/folder.ts';
import { findRepositoryCheck } from '../../../toolchains/infer-check.ts';
import { node } from '../../../toolchains/languages/node.ts';
import { MAKEFILE_NAMES } from '../../../toolchains/makefile.ts';

const STATIC_SCRIPTS = ['lint', 'typecheck', 'type-check'];

/** The repository check, and the lint and typecheck scripts, as the base branch names them. */
export async function checksOfBase(checkout: Repository, config: Config, base: string): Promise<Checks> {
  const top = await folderInTree(checkout.objects, base, checkout.root);
  const repository = await findRepositoryCheck(checkout, config, base);
  const defined = await Promise.all(STATIC_SCRIPTS.map((job) => node.commandFor?.(job, top)));
  const commands = defined.flatMap((command) => (command && command !== repository ? command : []));
  return { repository, others: commands.length > 0 ? [{ commands, independent: true }] : [] };
}

/**
 * `npm test` and `make check` mean whatever the tree says. This gives any tree the base branch's package scripts, make
 * targets and script files, as far as the checks run them. Tests, and the rest of a manifest or Makefile, stay its own.
 */
export async function scriptsOfBase(
  objects: ObjectStore,
  base: string,
  { repository, others = [] }: Checks,
): Promise<(tree: string) => Promise<string>> {
  const lines = [...(repository ? [repository] : []), ...others.flatMap(({ commands }) => commands)];
  const scripts = await Promise.all(lines.map((line) => checkScriptsAt(objects, base, line)));
  const callees = scripts.flatMap(({ callees }) => callees.filter(definesCheck));
  const names = new Set(callees.map(({ name }) => name));
  const paths = new Set(callees.flatMap(filesThatDecide));

  return async (tree) => {
    const edits = new Map<string, string | TreeEntry | undefined>();
    for (const { path, before } of await diffTrees(objects, base, tree)) {
      if (!paths.has(path)) continue;
      const isScriptFile = callees.some((callee) => callee.type === 'file' && callee.path === path);
      const mixture = isScriptFile ? undefined : mixtureOf(path, names);
      const [ours, theirs] = await Promise.all(
        [base, tree].map(async (side) => (await readFileAt(objects, side, path))?.toString()),
      );
      if (!mixture || ours === undefined || theirs === undefined) edits.set(path, before);
      else if (!isSamePart(mixture.judging(ours), mixture.judging(theirs)))
        edits.set(path, mixture.cross(theirs, ours));
    }
    return editTree(objects, tree, edits);
  };
}

/** The script or target that a command line names first is its check, whatever it is called. */
function definesCheck(callee: Callee, _: number, all: readonly Callee[]): boolean {
  const { type, path, body, judges } = callee;
  const isFirst = callee === all.find((one) => one.body !== undefined);
  if (type !== 'file') return judges || isFirst;
  if (body === undefined) return false;
  return isShellScript(path, body) ? judges || isFirst : judges && kindOf(path, body) !== 'test';
}

/** A Makefile under one of its other names would be read first. */
function filesThatDecide({ path, folder }: Callee): string[] {
  return [path, ...(folder === undefined ? [] : MAKEFILE_NAMES.map((name) => posix.join(folder, name)))];
}
