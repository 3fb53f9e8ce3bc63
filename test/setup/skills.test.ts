import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { describeCommands } from '../../src/cli/catalog.ts';
import { commands } from '../../src/cli/commands.ts';
import { sha256 } from '../../src/system/digest.ts';
import { bundledSkills } from '../../src/workflows/setup/skills/bundle.ts';
import { PACKAGE, repository, Scratch } from '../support/scratch.ts';

const FILES = new Map(bundledSkills().flatMap(({ files }) => [...files]));
const TDD = '.agents/skills/tdd/SKILL.md';

const examplesOf = (skill) =>
  [...FILES.get(`${skill}/SKILL.md`).matchAll(/^```markdown\n(.*?)^```/gms)].map(([, text]) => text);

test('each skill is in the Agent Skills format, and its links lead somewhere', () => {
  for (const { name, description } of bundledSkills()) {
    expect(FILES.get(`${name}/SKILL.md`)).toMatch(new RegExp(`^---\nname: ${name}\ndescription: `));
    expect(description).toMatch(/^[^<>]{40,1024}$/);
  }
  const links = [...FILES].flatMap(([path, text]) =>
    [...text.matchAll(/\]\((.*?)\)/g)].map(([, to]) => join(dirname(path), to)),
  );
  expect(links.filter((path) => !existsSync(join(PACKAGE, 'templates/skills', path)))).toEqual([]);
  expect([...FILES.keys()].filter((path) => !path.endsWith('/SKILL.md') && !links.includes(path))).toEqual([]);
});

test('the operating skill covers every command', () => {
  const text = [...FILES].flatMap(([path, content]) => (path.startsWith('roundfix/') ? content : [])).join('');
  const covered = ({ name }) => text.includes(`roundfix ${name}`);
  expect(describeCommands(commands).flatMap((info) => (covered(info) ? [] : info.name))).toEqual([]);
});

test("the skills' examples make a Spec that checks clean, and a QA Report that settles it", async () => {
  const [prd, techspec, tasks, task, report] = ['write-prd', 'write-techspec', 'write-tasks', 'qa-gate'].flatMap(
    examplesOf,
  );
  const folder = 'specs/discount-codes';
  const project = repository({
    'src/checkout.js': '',
    [`${folder}/_prd.md`]: prd,
    [`${folder}/_techspec.md`]: techspec,
    [`${folder}/_tasks.md`]: tasks,
    [`${folder}/task_01.md`]: task,
    [`${folder}/qa/qa-report-2027-01-04.md`]: report,
  });
  expect(await project.roundfix('spec', 'check', '--strict')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('No findings.'),
  });
  expect(await project.roundfix('qa-report', 'accept', folder)).toMatchObject({ code: 0, stderr: '' });
});

test('install refreshes what is old or missing, and replaces an edit only with --force', async () => {
  const project = repository({ '.agents/skills/mine/SKILL.md': 'mine' });
  const skills = (...args) => project.roundfix('skills', ...args);
  expect(await skills('check')).toMatchObject({ code: 0, stdout: expect.stringContaining('No skills are installed') });
  expect(await skills('check', '--target', 'project')).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('tdd: missing'),
  });
  expect((await skills('install')).code).toBe(0);
  project.write({ [TDD]: project.read(TDD).replaceAll('\n', '\r\n') });
  expect((await skills('check')).code).toBe(0);

  project.write({ [TDD]: 'edited', '.agents/skills/qa-gate': null });
  expect(await skills('install')).toMatchObject({ code: 2, stderr: expect.stringContaining('.agents/skills/tdd') });
  expect([project.read(TDD), project.exists('.agents/skills/qa-gate')]).toEqual(['edited', false]);
  expect((await skills('install', '--force')).stdout).toMatch(/qa-gate: installed.*tdd: replaced/s);

  project.write({
    [TDD]: 'older',
    '.agents/skills/.roundfix-skills.json': JSON.stringify({ 'tdd/SKILL.md': sha256('older') }),
  });
  expect((await skills('install')).stdout).toContain('tdd: updated');
  expect([project.read(TDD), project.read('.agents/skills/mine/SKILL.md')]).toEqual([
    FILES.get('tdd/SKILL.md'),
    'mine',
  ]);
});

test("--target all fills each agent's own folder, with no repository", async () => {
  const folder = new Scratch();
  expect((await folder.roundfix('skills', 'install', '--target', 'all')).code).toBe(0);
  for (const agent of ['.claude', '.codex', '.config/opencode']) {
    expect(folder.read(`../home/${agent}/skills/roundfix/references/repair.md`)).toContain('roundfix repair');
  }
});
