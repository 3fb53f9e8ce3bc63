import { describe, expect, test } from 'vitest';
import { implement, projectWith } from '../support/implementing.ts';
import { fingerprint } from '../support/repairing.ts';

const checkedBy = (verification, files) => projectWith({ a: {} }, { files, config: { defaults: { verification } } });

async function doctor(project) {
  const { stdout, stderr } = await project.roundfix('doctor', '--check', '--agent', 'scripted');
  return stdout + stderr;
}

async function refusal(project) {
  const { code, stderr } = await implement(project);
  expect([code, project.notes('turns')], stderr).toEqual([2, []]);
  return stderr;
}

describe.each([
  ['a Run', refusal],
  ['doctor --check', doctor],
])('%s', (_, ask) => {
  test('names the failing tests of a real red, shows the end of the output, and advises repair', async () => {
    const suite = "require('node:test')('rounds up', () => require('node:assert').equal(1, 2));";
    const project = checkedBy('node --test', { 'test/round.test.js': suite, '.gitignore': '.env\n' });
    const said = await ask(project.write({ '.env': 'A=1\n' }));
    expect(said).toMatch(/Failing: rounds up\n.*The end of its output:[\s\S]*fail 1/);
    expect(said).toContain('roundfix repair');
    expect(said).not.toContain('worktree.');
  });

  test('names the ignored files that the check needs, in a line of config that works', async () => {
    const check = 'pwd -P >> "$SCRATCH/places"; touch litter.tmp; test -f keys/dev.pem && test -f web/.env.test';
    const project = checkedBy(check, { '.gitignore': 'keys\n.env*\n*.tmp\n', 'web/a.js': '' });
    project.write({ 'keys/dev.pem': '', 'web/.env.test': '', '.env': '', 'a.tmp': '', 'b.tmp': '' });
    const before = fingerprint(project);
    const said = await ask(project);
    expect(said).toContain('the check is green with keys, web/.env.test');
    expect(said).not.toContain('roundfix repair');
    expect(project.notes('places')).not.toContain(project.dir);
    expect(fingerprint(project)).toBe(before);
    expect(project.sh('find ~/roundfix-workspaces -name ".env*"')).toBe('');

    const [, line] = /`(worktree: .*)`/.exec(said);
    project.commit('config', { '.roundfixrc.yml': `defaults: { verification: ${JSON.stringify(check)} }\n${line}\n` });
    expect(await doctor(project)).toContain('green in a workspace');
  });
});

describe('a red that is not in the code', () => {
  test('for want of a build is mended by building, not by copying what was built', async () => {
    const scripts = { build: 'mkdir -p dist && cp a.js dist' };
    const files = { 'package.json': JSON.stringify({ scripts }), 'a.js': '', '.gitignore': 'dist\n' };
    const said = await doctor(checkedBy('node dist/a.js', files).write({ 'dist/a.js': '' }));
    expect(said).toContain('`defaults: { verification: "npm run build && node dist/a.js" }`');
    expect(said).not.toMatch(/worktree\.copy|roundfix repair/);
  });

  test('for a file that was never added says to commit it', async () => {
    expect(await doctor(checkedBy('test -f new.js').write({ 'new.js': '' }))).toContain('Commit new.js');
  });

  test.each([
    ['a folder that a tool distrusts', 'mise ERROR Config files are not trusted', 'worktree.bootstrap'],
    ['a compiler that is too old', 'cannot be built because it requires rustc 1.73 or newer', 'another version'],
    ['a service that is down', 'connect ECONNREFUSED 127.0.0.1:5432', 'a service that does not answer'],
  ])('for %s shows its words, and does not advise repair', async (_, words, advice) => {
    const said = await doctor(checkedBy('sh check.sh', { 'check.sh': `echo '${words}'; exit 1` }));
    expect(said).toContain(`| ${words}`);
    expect(said).toContain(advice);
    expect(said).not.toContain('roundfix repair');
  });
});
