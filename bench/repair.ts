import { repository } from '../test/support/scratch.ts';
import { manyFiles, REPAIR, timeCommand, timeRoundfix } from './timing.ts';

let project = null;

/** 50,000 files, as a JavaScript project has them: a fifth tracked, and the rest ignored dependencies. */
function largeProject() {
  if (project) return project;
  const files = { ...manyFiles(10_000, 'src'), ...manyFiles(40_000, 'node_modules'), '.gitignore': 'node_modules\n' };
  project = repository({ ...files, 'answer.txt': 'wrong\n' }).agent('echo right > answer.txt');
  project.git('gc', '--quiet');
  return project;
}

/** Each side starts with nothing waiting to be written to disk, and removes nothing while it is timed. */
function prepare(clear) {
  const project = largeProject();
  const after = (command, timed) => () => {
    project.sh(`${command}; sync`);
    return timed();
  };
  return {
    ours: after(clear, () => timeRoundfix(project, REPAIR)),
    reference: after('rm -rf ../copy', () => timeCommand(project, ['cp', '-a', '.', '../copy'])),
  };
}

export const rows = [
  {
    name: '`repair` among 50,000 files, first time',
    beside: '`cp -a`',
    limit: 1.5,
    prepare: () => prepare('rm -rf "$HOME/roundfix-workspaces"'),
  },
  {
    name: '`repair` among 50,000 files, second time',
    beside: '`cp -a`',
    limit: 0.4,
    async prepare() {
      await timeRoundfix(largeProject(), REPAIR);
      return prepare('true');
    },
  },
];
