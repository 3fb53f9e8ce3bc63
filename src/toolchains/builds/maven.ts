import { type BuildTool, entriesOf, isWithin } from './build-tool.ts';

const COMPILED = /^target\/(classes|test-classes|generated-(test-)?sources|maven-status)$/;
const OF_TESTS = /^target\/(test-classes|generated-test-sources)$/;

/** Maven compiles a whole module for any change, and never removes a resource. So only what is untouched stays. */
export const maven: BuildTool = {
  name: 'Maven',
  manifests: /^pom\.xml$/,
  find: (_, untracked) => (untracked.includes('target') ? [['target']] : []),
  distrusted({ project, changes }) {
    const inputs = changes
      .filter((change) => isWithin(change) || /(^|\/)pom\.xml$|(^|\/)\.mvn\//.test(change.path))
      .map(({ path }) => path)
      .filter((path) => path.startsWith('src/') || !path.endsWith('.md'));
    if (inputs.some((path) => !path.startsWith('src/test/'))) return ['target'];
    const { files, folders } = entriesOf(project, 'target');
    return [...files, ...folders.filter((path) => !COMPILED.test(path) || (inputs.length > 0 && OF_TESTS.test(path)))];
  },
};
