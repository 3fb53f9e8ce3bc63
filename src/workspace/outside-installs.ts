import { join } from 'node:path';
import { isInside, listFolder } from '../system/files.ts';
import type { Invocation } from '../system/invocation.ts';
import type { IsolatedCopy } from './isolated-copy.ts';
import { ask, questionsFor } from './own-code.ts';
import { isEditableInstall, namesFolder, readScript } from './relocation.ts';

/**
 * The editable installs through which the check `line` imports the user's files, where they lie in an interpreter
 * outside the project. Unlike a virtualenv inside it, that cannot be copied and pointed at a workspace.
 */
export async function findOutsideInstalls(
  { repository: { root, objects }, tree }: IsolatedCopy,
  line: string,
  { env, signal }: Invocation,
): Promise<string[]> {
  const place = { cwd: root, env };
  const questions = await questionsFor(line, objects, tree, place);
  const answers = await Promise.all(questions.flatMap((one) => (one.isLaunched ? [] : ask(one, place, signal))));
  return answers.flatMap((answer) => {
    const { searched = [], chosen = [], found = {} } = answer ?? {};
    // What the command itself puts first moves with it.
    const fromCheckout = [...Object.values(found), ...searched].filter((folder) => isInside(root, folder));
    if (fromCheckout.every((folder) => chosen.includes(folder))) return [];
    return searched
      .filter((folder) => !isInside(root, folder) && /-packages$/.test(folder))
      .flatMap((folder) => listFolder(folder).map((name) => join(folder, name)))
      .filter((path) => isEditableInstall(path) && namesFolder(readScript(path) ?? '', root));
  });
}
