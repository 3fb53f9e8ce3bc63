import { readdirSync, statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { repair } from '../support/repairing.ts';
import { repository } from '../support/scratch.ts';

const SHOW = 'pwd > "$SCRATCH/copy"; cat node_modules/p[12]/lib/[12].js node_modules/*/new > "$SCRATCH/seen"; true';

/** Has enough dependencies for its copy to be sealed, and was repaired once. */
async function repairedBefore() {
  const many = Array.from({ length: 2100 }, (_, at) => [`node_modules/p${at % 30}/lib/${at}.js`, `${at}\n`]);
  const project = repository({ '.gitignore': 'node_modules\n' }).write(Object.fromEntries(many));
  const seen = async () => {
    expect((await repair(project, '--cmd', SHOW)).code).toBe(0);
    return project.notes('seen');
  };
  expect(await seen()).toEqual(['1', '2']);
  return { project, seen, copy: project.notes('copy')[0] };
}

test('the next repair sees what the user did to their dependencies since', async () => {
  const { project, seen } = await repairedBefore();
  project.sh('cd node_modules; echo 7 > p1/lib/1.js; touch -r p1/lib/31.js p1/lib/1.js');
  expect(await seen()).toEqual(['7', '2']);
  project.sh('cd node_modules; rm p2/lib/2.js; echo new > p3/new');
  expect(await seen()).toEqual(['7', 'new']);
  project.sh('mv node_modules/p3 ..');
  expect(await seen()).toEqual(['7']);
});

test('the next repair undoes what was done to the copy since, whatever became of its seal', async () => {
  const { project, seen, copy } = await repairedBefore();
  const slot = project.sh(`find "$HOME" -name mirrored.seal -exec dirname {} +`);
  const seals = readdirSync(slot).filter((name) => name.startsWith('mirrored.seal'));
  const each = (command) => seals.map((name) => `${command} '${slot}/${name}'`).join('; ');
  for (const afterwards of [':', each('touch'), each('rm'), `echo junk > '${slot}/mirrored.seal-proof'`]) {
    project.sh(`cd '${copy}/node_modules'; echo 8 > p1/lib/1.js; echo new > p4/new; ${afterwards}`);
    expect(await seen(), afterwards).toEqual(['1', '2']);
  }
});

test('the next repair copies nothing that is unchanged', async () => {
  const { seen, copy } = await repairedBefore();
  const made = () => statSync(`${copy}/node_modules/p1/lib/1.js`).ctimeMs;
  const before = made();
  expect([await seen(), made()]).toEqual([['1', '2'], before]);
});
