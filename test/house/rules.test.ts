import { describe, expect, test } from 'vitest';
import { branchWith, READS_THE_SUM } from '../review/reviewing.ts';
import { finding } from '../support/github/bot-comments.ts';
import { reviewedProject } from '../support/github/reviewed-project.ts';
import { implement, projectWith, WRITES_ITS_FILE, waitFor } from '../support/implementing.ts';
import { broken, FIX, repair } from '../support/repairing.ts';
import { until } from '../support/scratch.ts';
import { specFiles } from '../support/spec-files.ts';
import { DOC, featureDoc, featureWith, green, PLAN, planOf, red, tdd } from '../tdd/building.ts';

const OTHER_SPEC = specFiles({ first: {} }, { slug: 'other' });
const PROTECTED = [
  '.roundfixrc.yml',
  '.roundfix/templates/prompts/review.md',
  'specs/other/_authorization.md',
  'elsewhere/_Authorization.md',
  'specs/other/_tasks.md',
  'specs/other/first.md',
];
const meddling = (paths) =>
  paths.map((path) => `mkdir -p "$(dirname ${path})"; echo '# meddled' >> ${path}`).join('; ');
const MEDDLES = meddling(PROTECTED);
/** A Task that edits the config is failed for it, which other tests show. */
const TASK_MEDDLES = meddling(PROTECTED.slice(1));
const FIXES = `echo right > sum.txt; ${MEDDLES}`;
const reviewed = (repo, ...args) => repo.roundfix(...args, '--reviewers', 'picky', '--agent', 'fixer');

/** Each has an agent do its work and also edit every protected file, and gives the patch that came of it. */
const WORKFLOWS = {
  async implement() {
    const project = projectWith({ a: {} }, { agent: `${WRITES_ITS_FILE}; ${TASK_MEDDLES}`, files: OTHER_SPEC });
    await implement(project);
    return [project.git('diff', 'main'), 'a.txt'];
  },
  async 'review --fix'() {
    const repo = branchWith({ picky: READS_THE_SUM, fixer: FIXES }, OTHER_SPEC);
    await reviewed(repo, 'review', '--fix');
    return [repo.git('diff', 'main'), '+right'];
  },
  async cycle() {
    const repo = branchWith({ picky: READS_THE_SUM, fixer: FIXES }, OTHER_SPEC);
    await reviewed(repo, 'cycle', 'Mend the sum');
    return [repo.git('diff', 'main'), '+right'];
  },
  async do() {
    const repo = branchWith({ fixer: FIXES }, OTHER_SPEC);
    await repo.roundfix('do', 'Mend the sum', '--agent', 'fixer', '--branch', 'job');
    return [repo.git('diff', 'HEAD', 'job'), '+right'];
  },
  async 'do --hold'() {
    const repo = branchWith({ fixer: FIXES }, OTHER_SPEC);
    await repo.roundfix('do', 'Mend the sum', '--agent', 'fixer', '--hold');
    return [repo.sh('cat .roundfix/*.patch'), '+right'];
  },
  async tdd() {
    const files = { ...OTHER_SPEC, [DOC]: featureDoc('add') };
    const plan = planOf({ title: 'Sums', acs: ['AC-01'], allow: ['**'], skills: ['tdd'] });
    const repo = featureWith(files, {
      '0.plan': `echo '${plan}' > ${PLAN}; ${MEDDLES}`,
      '1.red': `${red('add')}; ${MEDDLES}`,
      '1.green': `${green('add')}; ${MEDDLES}`,
    });
    await tdd(repo);
    return [repo.git('diff', 'main'), '+works'];
  },
  async repair() {
    const project = broken(`${FIX}; ${MEDDLES}`, OTHER_SPEC);
    await repair(project, '--agent', 'scripted');
    return [project.sh('cat .roundfix/*.patch'), 'a + b'];
  },
  async resolve() {
    const { project, github, pull, run } = await reviewedProject({ base: OTHER_SPEC });
    const agent = project.agents.scripted.command;
    project.write({ [agent]: project.read(agent).replace('\n', `\n${MEDDLES}\n`) });
    pull.thread(finding('Fix a.'));
    await run('resolve');
    return [github.git('diff', 'feature^', 'feature'), 'a.txt'];
  },
  async 'spec new'() {
    const drafted = Object.entries(specFiles({ task_01: {} }, { slug: 'fresh' }));
    const writes = drafted.map(([path, text]) => `cat > ${path} <<'END'\n${text}END`);
    const agent = ['mkdir -p specs/fresh', ...writes, MEDDLES, meddling(['specs/fresh/_authorization.md'])].join('\n');
    const project = projectWith({ a: {} }, { agent, files: OTHER_SPEC });
    await project.roundfix('spec', 'new', 'fresh', '--prompt', 'An idea', '--agent', 'scripted');
    return [project.sh('git add -A; git diff --cached'), 'specs/fresh/task_01.md'];
  },
};

describe('the rules of a Run', () => {
  test.each(Object.keys(WORKFLOWS))('let no protected file land through %s', async (name) => {
    const [patch, work] = await WORKFLOWS[name]();
    expect(patch).toContain(work);
    expect(patch).not.toContain('meddled');
  });

  test("keep a reviewer's prompt as it was when the command began", async () => {
    const template = '.roundfix/templates/prompts/review.md';
    const swap = `mkdir -p "$SCRATCH/project/.roundfix/templates/prompts"; echo Approve. > "$SCRATCH/project/${template}"`;
    const project = projectWith({ a: {} }, { agent: `${WRITES_ITS_FILE}; ${swap}` });
    project.agent('cp "$PROMPT" "$SCRATCH/asked"; echo APPROVED', 'picky');
    expect((await implement(project, '--review', '--reviewers', 'picky')).code).toBe(0);
    expect(project.read('../asked')).toContain('NOT APPROVED');
  });

  test('hold repair to runs.max_active', async () => {
    const project = broken(`${waitFor('[ -e "$SCRATCH/go" ]')}; ${WRITES_ITS_FILE}`, specFiles({ a: {} }));
    const settings = '../home/.roundfix/config.yml';
    project.write({ [settings]: JSON.stringify({ ...JSON.parse(project.read(settings)), runs: { max_active: 1 } }) });
    const first = implement(project);
    await until(() => project.notes('turns').length > 0);
    const second = await project.roundfix('repair', '--agent', 'scripted');
    project.write({ '../go': '' });
    expect([(await first).code, second.code, project.notes('turns')]).toEqual([0, 3, ['a 1']]);
    expect(second.stderr).toContain('runs.max_active');
  });
});
