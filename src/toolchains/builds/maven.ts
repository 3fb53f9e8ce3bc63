import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { readIfExists } from '../../system/files.ts';
import { type BuildTool, entriesOf, isWithin } from './build-tool.ts';

const COMPILED = /^target\/(classes|test-classes|generated-(test-)?sources|maven-status)$/;
const OF_TESTS = /^target\/(test-classes|generated-test-sources)$/;

/** Maven compiles a whole module for any change, and never removes a resource. So only what is untouched stays. */
export const maven: BuildTool = {
  name: 'Maven',
  manifests: /^pom\.xml$/,
  find: (_, untracked) => (untracked.includes('target') ? [['target']] : []),
  async distrusted({ project, changes }) {
    // Not every compiler plugin builds a module again when one that it depends on has changed.
    const followsOthers = changes.some((change) => !isWithin(change)) && (await usesOtherModules(project));
    const inputs = changes
      .filter((change) => isWithin(change) || followsOthers || /(^|\/)pom\.xml$|(^|\/)\.mvn\//.test(change.path))
      .map(({ path }) => path)
      .filter((path) => path.startsWith('src/') || !path.endsWith('.md'));
    if (inputs.some((path) => !/^(\.\.\/(.*\/)?)?src\/test\//.test(path))) return ['target'];
    const { files, folders } = entriesOf(project, 'target');
    return [...files, ...folders.filter((path) => !COMPILED.test(path) || (inputs.length > 0 && OF_TESTS.test(path)))];
  },
};

/** Whether the module, or a parent of it, depends on something of the project's own group. */
async function usesOtherModules(module: string): Promise<boolean> {
  const poms: string[] = [];
  for (let folder = module; folder !== dirname(folder); folder = dirname(folder)) {
    poms.push(readIfExists(join(folder, 'pom.xml')) ?? '<project/>');
    if (existsSync(join(folder, '.git'))) break;
  }
  const groups = (await Promise.all(poms.map(groupsIn))).flat();
  const own = groups.flatMap(({ path, id }) => (/^project\/(parent\/)?groupId$/.test(path) ? id : []));
  return groups.some(
    ({ path, id }) =>
      /^project\/(profiles\/profile\/)?dependencies\//.test(path) &&
      (id.includes('${') || own.some((group) => id.startsWith(group) || group.startsWith(id))),
  );
}

/** Each `groupId` of a POM, with the path of its element. */
async function groupsIn(pom: string): Promise<{ path: string; id: string }[]> {
  const { SaxesParser } = await import('saxes');
  const groups: { path: string; id: string }[] = [];
  const open: string[] = [];
  const parser = new SaxesParser();
  parser.on('opentag', ({ name }) => open.push(name));
  parser.on('closetag', () => open.pop());
  parser.on('text', (text) => open.at(-1) === 'groupId' && groups.push({ path: open.join('/'), id: text.trim() }));
  // Maven will say what is wrong with it.
  parser.on('error', () => {});
  parser.write(pom).close();
  return groups;
}
