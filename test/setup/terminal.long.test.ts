import { describe, expect, test } from 'vitest';
import { hasProgram, repository } from '../support/scratch.ts';
import { specFiles } from '../support/spec-files.ts';
import { openTerminal, withRoundfixOnPath } from './terminal.ts';

const SHELLS = {
  bash: ['bash --rcfile ~/rc', 'eval "$(roundfix completion bash)"; PS1="ready> "'],
  zsh: ['zsh', 'autoload -U compinit; compinit -u; eval "$(roundfix completion zsh)"; PS1="ready> "'],
  fish: [
    'fish -C "source ~/rc"',
    'set fish_autosuggestion_enabled 0; roundfix completion fish | source; function fish_prompt; echo "ready> "; end',
  ],
};

describe.skipIf(!hasProgram('tmux'))('on a terminal', () => {
  for (const [shell, [command, rc]] of Object.entries(SHELLS)) {
    test.skipIf(!hasProgram(shell))(`${shell} completes commands, flags, Specs and files`, async () => {
      const project = withRoundfixOnPath(repository(specFiles({ a: {} }, { slug: 'paint-it' })));
      project.write({
        '../home/rc': rc,
        '../home/.zshrc': rc,
        'saved.json': '',
        '../home/.local/share/fish/generated_completions/x': '',
      });
      const terminal = openTerminal(project, command);
      await terminal.shows('ready>');
      for (const [typed, completed] of [
        ['basel', 'baseline'],
        ['skills ins', 'skills install'],
        ['help release p', 'help release plan'],
        ['init --ho', 'init --hooks'],
        ['init --scope=u', 'init --scope=user'],
        ['implement --spec pai', 'implement --spec paint-it'],
        ['baseline apply --plan sav', 'baseline apply --plan saved.json'],
      ]) {
        terminal.press('C-u', `roundfix ${typed}`, 'Tab');
        expect(await terminal.shows(`ready> roundfix ${completed}`)).toBe(true);
      }
    });
  }

  test('init asks once, and writes the answer', async () => {
    const project = withRoundfixOnPath(repository());
    const terminal = openTerminal(project, 'roundfix init');
    await terminal.shows('auto-propose');
    terminal.press('Down', 'Enter');
    await terminal.shows('Roundfix config created');
    expect(project.read('.roundfixrc.yml')).toContain('mode: auto-propose');
  });

  test('Ctrl-C at that question writes nothing', async () => {
    const project = withRoundfixOnPath(repository());
    const terminal = openTerminal(project, 'roundfix init; echo "exit $?"');
    await terminal.shows('auto-propose');
    terminal.press('C-c');
    await terminal.shows('exit 130');
    expect(project.git('status', '--porcelain', '--ignored')).toBe('');
  });

  test('baseline shows its plan, and applies it on a yes', async () => {
    const project = withRoundfixOnPath(repository());
    const terminal = openTerminal(project, 'roundfix baseline');
    await terminal.shows('Apply this plan?');
    expect(project.exists('AGENTS.md')).toBe(false);
    terminal.press('y');
    await terminal.shows('Baseline applied');
    expect(project.read('AGENTS.md')).toContain('Working in this repository');
  });
});
