import { expect, it } from 'vitest';
import { byItem, implement, landedSubjects, projectWith, WRITES_ITS_FILE } from '../support/implementing.ts';
import { gatedSpec, qaReport } from '../support/qa-files.ts';
import { repository } from '../support/scratch.ts';
import { specFiles } from '../support/spec-files.ts';

it("gives the Go program's scripts their fields, flags and logs", async () => {
  const project = projectWith(
    { a: { verify: 'echo telling; false' } },
    { config: { defaults: { artifact_dir: 'uploads' } } },
  );
  await implement(project);
  const shown = JSON.parse((await project.roundfix('runs', 'show', 'last', '--json')).stdout);
  const usage = {
    prompts: 2,
    reported_prompts: 0,
    tokens: null,
    input_tokens: null,
    costs: [],
    sessions: 1,
    cost_sessions: 0,
  };
  const scope = { scope_kind: 'task', scope_id: 'a', selections: [{ runtime: 'scripted' }], ...usage };
  expect(shown).toMatchObject({
    run_id: shown.runId,
    spec_slug: 'demo',
    scopes: [scope],
    total: { turns: 2, ...usage },
  });
  expect((await project.roundfix('events', 'last', '--filter', 'agent-selection')).stdout).toContain(
    '"scope_identity":"task:a"',
  );

  const logs = `uploads/runs/${shown.runId}`;
  expect(project.read(`${logs}/verification/batch-001-attempt-1.log`)).toContain('telling');
  expect(project.read(`${logs}/console.log`)).toBe(project.read(shown.consoleLog));
  expect(project.git('status', '--porcelain')).not.toContain('uploads');

  expect((await project.roundfix('attach', '--run', shown.runId, '--no-input')).code).toBe(0);
  expect((await project.roundfix('attach', 'last', '--run-id', shown.runId)).code).toBe(2);
  expect((await project.roundfix('stop', '--run', shown.runId)).stderr).toContain(shown.runId);
  expect((await project.roundfix('baseline', 'profile', 'init', '--id', 'ours')).code).toBe(0);
});

it('never notifies Clean while a Task is failed', async () => {
  const config = { notify: { enabled: true, command: 'echo $ROUNDFIX_OUTCOME >> "$SCRATCH/sent"' } };
  const project = projectWith({ a: {}, b: {}, c: {} }, { agent: 'echo "BLOCKED: no"', config });
  await implement(project);
  project.write({ 'a.txt': '' }).agent(WRITES_ITS_FILE);
  expect((await project.roundfix('settle', '--spec', 'demo', '--task', 'a', '--checkout')).code).toBe(0);
  expect((await implement(project, '--task', 'b')).code).toBe(0);
  await implement(project);
  expect(project.notes('sent')).toEqual(['Unresolved', 'Unresolved', 'Clean']);
});

const PLACES = {
  outside: (files) => repository({ '.roundfixrc.yml': 'specs:\n  root: ../plans\n' }).write(moved(files, '../plans')),
  ignored: (files) => repository({ '.gitignore': 'specs\n' }).write(files),
  linked: (files) => {
    const project = repository().write(moved(files, '../plans'));
    project.sh('ln -s ../plans specs');
    return project.commit('link');
  },
};
const moved = (files, root) =>
  Object.fromEntries(Object.entries(files).map(([path, text]) => [path.replace('specs', root), text]));

it.each(Object.keys(PLACES))('runs a Spec that is %s, and writes its statuses there', async (place) => {
  const folder = place === 'outside' ? '../plans/demo' : 'specs/demo';
  const result = `printf '\\n## Result\\n\\nWeighed.\\n' >> "$ROUNDFIX_FILES"`;
  const project = PLACES[place](specFiles({ a: {}, b: { needs: ['a'] } })).agent(
    byItem({ a: `touch a.txt; ${result}`, b: 'touch wrong' }),
  );
  expect((await implement(project)).code).toBe(1);
  expect(project.read(`${folder}/a.md`)).toMatch(/status: completed[\s\S]*Weighed\./);
  expect(project.read(`${folder}/b.md`)).toContain('status: failed');
  expect(project.git('diff', '--name-only', 'main')).toBe('a.txt');

  project.write({ 'b.txt': '' });
  expect((await project.roundfix('settle', '--spec', 'demo', '--task', 'b', '--checkout')).code).toBe(0);
  expect((await implement(project)).stdout).toContain('All 2 Task(s) already completed');
  expect((await project.roundfix('archive', 'demo')).code).toBe(0);
  expect(project.git('status', '--porcelain')).toBe('');
});

it('writes an outside status only once its commit is on the branch, and pays for nothing twice', async () => {
  const project = PLACES.outside(specFiles({ a: {} })).agent(`touch a.txt; echo mine > "$SCRATCH/project/a.txt"`);
  const { stdout } = await implement(project);
  expect(project.read('../plans/demo/a.md')).toContain('status: pending');
  project.write({ 'a.txt': null }).sh(/integrate with (.*)/.exec(stdout)[1]);
  expect((await implement(project)).code).toBe(0);
  expect(project.read('../plans/demo/a.md')).toContain('status: completed');
  expect(project.notes('turns')).toEqual(['a 1']);
});

it.each(['item-settled:before', 'integrated:after'])('takes up an outside Spec after a kill at %s', async (DIE_AT) => {
  const project = PLACES.outside(specFiles({ a: {} })).agent(WRITES_ITS_FILE);
  const NODE_OPTIONS = `--import ${new URL('../runs/die-at-record.mjs', import.meta.url)}`;
  await implement(project, { env: { DIE_AT, NODE_OPTIONS } });
  expect(project.read('../plans/demo/a.md')).toContain('status: pending');
  expect((await implement(project)).code).toBe(0);
  expect(project.read('../plans/demo/a.md')).toContain('status: completed');
  expect([project.notes('turns'), landedSubjects(project)]).toEqual([['a 1'], ['feat: build a']]);
});

it('says plainly that an outside Spec cannot be delivered or exported, and audits its branches', async () => {
  const project = PLACES.outside(specFiles({ a: {} })).agent(WRITES_ITS_FILE);
  expect((await project.roundfix('deliver', 'plan', 'demo')).stdout).toContain('no committed Task graph');
  expect((await implement(project, '--task', 'a', '--export', 'a.bundle')).stderr).toContain('git does not hold');
  expect((await project.roundfix('spec', 'audit', 'demo')).code).toBe(0);
});

it('files the QA Reports of an outside Spec there', async () => {
  const files =
    'mkdir -p roundfix-spec/demo/qa; grep -q Build roundfix-spec/demo/build.md && cp "$SCRATCH/report" roundfix-spec/demo/qa/qa-report-2026-01-02.md';
  const project = PLACES.outside(gatedSpec()).agent(byItem({ gate: files }));
  expect((await implement(project.write({ '../report': qaReport('fail', ['fail']) }))).code).toBe(1);
  expect(project.read('../plans/demo/gate.md')).toContain('status: failed');
  const { code, stdout } = await implement(project.write({ '../report': qaReport('pass') }));
  expect([code, project.sh('cat ../plans/demo/qa/*').match(/verdict: \w+/g)]).toEqual([
    0,
    ['verdict: fail', 'verdict: pass'],
  ]);
  expect(project.read(/^qa pass — (.*)/m.exec(stdout)[1])).toContain('verdict: pass');
  expect(landedSubjects(project)).toEqual(['feat: build build']);
});
