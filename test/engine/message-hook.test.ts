import { expect, test } from 'vitest';
import { implement, landedSubjects, projectWith } from '../support/implementing.ts';

const hook = (script) => ({ '.git/hooks/commit-msg': `#!/bin/sh\n${script}\n` });

test('a hook that wants a ticket is met before any agent is paid, and the template that it takes is named', async () => {
  const project = projectWith({ one: {} }).write(
    hook(`grep -q '^\\[PAY-[0-9]*] ' "$1" || { echo no ticket; exit 1; }`),
  );
  project.git('switch', '-qc', 'ann/PAY-7-refunds');
  const { code, stderr } = await implement(project);
  expect([code, project.notes('turns')]).toEqual([2, []]);
  expect(stderr).toContain('no ticket');

  project.commit('[PAY-7] configure', { '.roundfixrc.yml': /commit: \{.*\}/.exec(stderr)[0] });
  expect((await implement(project)).code).toBe(0);
  expect(landedSubjects(project).at(-1)).toBe('[PAY-7] Build one');
});

test('a hook that refuses one subject gets a plainer one, and the agent never hears of it', async () => {
  const tasks = {
    long: { title: 'Let a customer redeem several vouchers in the same order, oldest first' },
    word: { title: 'Remove the WIP banner', needs: ['long'] },
  };
  const config = { commit: { branch: 'bot/{{slug}}' } };
  const project = projectWith(tasks, { config }).write(
    hook(`[ $(head -n 1 "$1" | wc -c) -le 51 ] && ! grep -q WIP "$1"`),
  );
  expect([(await implement(project)).code, project.notes('turns')]).toEqual([0, ['long 1', 'word 1']]);
  expect(landedSubjects(project, 'main..bot/demo')).toEqual([
    'feat: let a customer redeem several vouchers',
    'feat: apply the proposed change',
  ]);
});

test('a template with an unknown placeholder is refused', async () => {
  const project = projectWith({ one: {} }, { config: { commit: { subject: '{{jira}} {{title}}' } } });
  expect(await implement(project)).toMatchObject({ code: 2, stderr: expect.stringContaining('{{ticket}}') });
});

test('a job on a branch of its own keeps the ticket of the branch that it was started from', async () => {
  const project = projectWith({ one: {} }, { config: { commit: { subject: '{{ticket}}: {{title}}' } } });
  project.git('switch', '-qc', 'ann/pay-7');
  await project.roundfix('do', 'Add 2 refunds', '--agent', 'scripted');
  expect(project.git('log', '--format=%s', '--branches', '--not', 'ann/pay-7')).toBe('PAY-7: Add 2 refunds');
});
