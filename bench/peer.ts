import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { repository } from '../test/support/scratch.ts';
import { numbered, timeCommand } from './timing.ts';

const PEER = 'ralph-tui@0.11.0';
const CACHE = join(tmpdir(), `roundfix-bench-${PEER}`);
const CONFIG = 'configVersion = "2.1"\nagent = "claude"\ntracker = "json"\nautoCommit = true\n';

// It stands where `claude` would, and does what our own scripted agent does: it writes one file.
const AGENT = `#!/bin/sh
[ "$1" = --version ] && { echo "2.1.0 (Claude Code)"; exit; }
id=$(grep -o 'Build t[0-9]*' | sed -n '1s/Build //p')
echo "$id" > "$id.txt"
echo '{"type":"assistant","message":{"content":[{"type":"text","text":"<promise>COMPLETE</promise>"}]}}'
echo '{"type":"result","subtype":"success","result":"<promise>COMPLETE</promise>"}'
`;

/** Installs ralph-tui, and returns a function that times it on `count` one-file tasks. */
export function ralphTui(count) {
  const cli = join(CACHE, 'node_modules/ralph-tui/dist/cli.js');
  if (!existsSync(cli)) {
    mkdirSync(CACHE, { recursive: true });
    execFileSync('npm', ['install', '--prefix', CACHE, '--ignore-scripts', '--loglevel=error', PEER, 'bun@1'], {
      stdio: ['ignore', 2, 2],
    });
  }
  const builds = join(CACHE, 'node_modules/@oven');
  const bun = join(builds, readdirSync(builds).sort()[0], 'bin/bun');
  const offline = spawnSync('unshare', ['-n', 'true']).status === 0 ? ['unshare', '-n'] : [];
  const story = (index) => ({
    id: `US-${index}`,
    title: `Build t${index}`,
    acceptanceCriteria: [],
    priority: 1,
    passes: false,
    dependsOn: [],
  });
  const prd = JSON.stringify({ name: 'demo', userStories: numbered(count, story) });
  const flags = '--prd prd.json --headless --no-setup --no-notify --iterations 0 --delay 0 --parallel 4'.split(' ');

  return async () => {
    const project = repository({
      'prd.json': prd,
      '.gitignore': '.ralph-tui\n',
      '.ralph-tui/config.toml': CONFIG,
      '../bin/claude': AGENT,
    });
    const seconds = await timeCommand(project, [...offline, bun, cli, 'run', ...flags]);
    const written = new Set(project.git('log', '--all', '--format=', '--name-only', '--', '*.txt').split(/\n+/)).size;
    if (written !== count) throw new Error(`ralph-tui committed ${written} of ${count} files`);
    return seconds;
  };
}
