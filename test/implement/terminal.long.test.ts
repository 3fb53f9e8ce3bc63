import { expect, test } from 'vitest';
import { openTerminal, withRoundfixOnPath } from '../setup/terminal.ts';
import { byItem, projectWith, waitFor } from '../support/implementing.ts';
import { hasProgram } from '../support/scratch.ts';

test.skipIf(!hasProgram('tmux'))(
  'a small window, wide characters, a resize, typing and Ctrl-C leave only what was settled',
  async () => {
    const title = '設定画面を追加する 🚀 '.repeat(3);
    const slow = Object.fromEntries([1, 2, 3, 4, 5, 6, 7].map((n) => [`slow${n}`, { title }]));
    const project = projectWith(
      { mends: {}, stuck: {}, ...slow },
      {
        config: { worktree: { concurrency: 9 } },
        agent: byItem({ 'mends.1': 'touch wrong.txt', stuck: 'echo "BLOCKED: no key"', 'slow?': waitFor('false') }),
      },
    );
    const command = 'trap : INT; read go; roundfix implement --spec demo --agent scripted; echo "exit $?"';
    const terminal = openTerminal(withRoundfixOnPath(project), command);
    const tmux = (args) => project.sh(`tmux -S ../tmux ${args}`);
    tmux('resize-window -x 32 -y 30');
    terminal.press('Enter');
    await terminal.shows('1/9 · 1 failed');
    expect(terminal.screen()).toMatch(/slow7 {2}設定.*\n {2}[\d:]+ · /);

    terminal.press('typed', 'Enter');
    tmux('resize-window -x 80 -y 10');
    await terminal.shows('and 2 more');
    terminal.press('C-c');
    await terminal.shows('exit 130');

    const [progress] = tmux('capture-pane -p -J -S -').split('Run reached Stopped');
    expect(progress).not.toMatch(/slow\d|─/);
    expect(progress).toMatch(/! mends: rejected \(still-red\)[\s\S]*✓ mends/);
    expect(progress.match(/BLOCKED: no key/g)).toHaveLength(1);
  },
);
