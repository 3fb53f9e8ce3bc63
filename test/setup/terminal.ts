import { execFileSync } from 'node:child_process';
import { onTestFinished } from 'vitest';
import { BINARY, until } from '../support/scratch.ts';

/** Puts `roundfix` on the project's PATH. */
export function withRoundfixOnPath(project) {
  return project.write({ '../bin/roundfix': `#!/bin/sh\nexec "${process.execPath}" "${BINARY}" "$@"\n` });
}

/** Runs `command` in a real terminal, on a tmux server of its own that ends with the test. */
export function openTerminal(project, command) {
  const options = { cwd: project.dir, env: project.env, encoding: 'utf8' };
  const tmux = (...args) => execFileSync('tmux', ['-S', project.path('../tmux'), ...args], options);
  tmux('new-session', '-d', '-x', '160', '-y', '100', `${command}; exec cat`);
  onTestFinished(() => tmux('kill-server'));
  return {
    press: (...keys) => tmux('send-keys', ...keys),
    screen: () => tmux('capture-pane', '-p', '-J').trimEnd(),
    shows: (text) => until(() => tmux('capture-pane', '-p', '-J').includes(text), 60_000),
  };
}
