// Each command that writes into the checkout, about to do so, in a project that holds uncommitted work.
import { branchWith, READS_THE_SUM } from '../review/reviewing.ts';
import { IMPLEMENT } from '../runs/support.ts';
import { byItem, projectWith } from '../support/implementing.ts';
import { finishedSpec, qaReport } from '../support/qa-files.ts';
import { broken, FIX } from '../support/repairing.ts';
import { repository } from '../support/scratch.ts';
import { specFiles } from '../support/spec-files.ts';
import { DOC, featureDoc, featureWith, green, PLAN, planOf, red } from '../tdd/building.ts';

const FILES = {
  'edited.md': 'committed\n',
  '.gitignore': '.env\n',
  'lib/changed.txt': 'one\ntwo\n',
  'lib/old/gone.txt': 'gone\n',
  shape: 'a file that becomes a folder\n',
};

/** Changes a file, removes a folder, turns a file into a folder, and adds a link. */
const RESHAPE = `sed s/one/first/ lib/changed.txt > next; mv next lib/changed.txt; rm -rf lib/old shape
  mkdir shape; echo inner > shape/inner.txt; ln -sf changed.txt lib/link`;

function withUncommittedWork(project, { tracked = true } = {}) {
  project.write({ 'edited.md': 'stashed\n' }).git('stash', '-q');
  project.write({ 'staged.md': 'staged\n' }).git('add', 'staged.md');
  return project.write({ ...(tracked && { 'edited.md': 'my edit\n' }), 'untracked.md': 'mine\n', '.env': 'ignored\n' });
}

/** `repeated` is what the command says when it finds its work done, if that is a refusal. Quick ones get more `kills`. */
export const SCENES = {
  implement: {
    args: IMPLEMENT,
    // The second Task fails, so a mark is written too.
    code: 1,
    prepare() {
      const agent = byItem({ a: `touch a.txt; ${RESHAPE}`, b: 'echo "BLOCKED: no"' });
      const project = projectWith({ a: {} }, { agent, files: FILES });
      return withUncommittedWork(project).write(specFiles({ a: {}, b: { needs: ['a'] } }));
    },
  },
  settle: {
    args: ['settle', '--spec', 'demo', '--task', 'a'],
    repeated: /already completed/,
    async prepare() {
      const project = withUncommittedWork(projectWith({ a: {} }, { agent: RESHAPE, files: FILES }));
      await project.roundfix(...IMPLEMENT);
      const { stdout } = await project.roundfix(...this.args, '--open');
      return project.write({ [`${stdout.trim()}/a.txt`]: 'mended by hand\n' });
    },
  },
  tdd: {
    args: ['tdd', DOC, '--agent', 'scripted'],
    prepare() {
      const script = { '1.red': `${red('add')}; echo "AC-01: add.test.sh"`, '1.green': `${green('add')}; ${RESHAPE}` };
      const documents = { [DOC]: featureDoc('add'), [PLAN]: planOf({ title: 'Sums', acs: ['AC-01'] }) };
      return withUncommittedWork(featureWith(FILES, script)).write(documents);
    },
  },
  'review --fix': {
    args: ['review', '--fix', '--agent', 'fixer', '--reviewers', 'a'],
    // It refuses to start over edits to tracked files.
    prepare: () =>
      withUncommittedWork(branchWith({ a: READS_THE_SUM, fixer: `echo right > sum.txt; ${RESHAPE}` }, FILES), {
        tracked: false,
      }),
  },
  archive: {
    args: ['archive', 'demo'],
    repeated: /already archived/,
    kills: 100,
    prepare() {
      const link = 'See [the PRD](../specs/demo/_prd.md).\n';
      const project = repository({ ...FILES, ...finishedSpec(qaReport('pass')), 'docs/a.md': link, 'docs/b.md': link });
      const edits = { 'docs/a.md': `${link}My line.\n`, 'specs/demo/notes.md': 'My [note](../../edited.md).\n' };
      return withUncommittedWork(project).write(edits);
    },
  },
  'repair --apply': {
    args: ['repair', '--apply'],
    repeated: /no patch is held/,
    kills: 120,
    async prepare() {
      const project = withUncommittedWork(broken(`${FIX}; ${RESHAPE}; echo more >> untracked.md`, FILES));
      await project.write({ 'lib/changed.txt': 'one\ntwo\nmy line\n' }).roundfix('repair');
      return project;
    },
  },
};
