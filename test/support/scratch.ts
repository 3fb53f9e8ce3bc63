import { execFileSync, spawn } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

export const PACKAGE = resolve(import.meta.dirname, '../..');
export const BINARY = join(PACKAGE, 'dist/roundfix.js');
/** Other people's files, read in place. Tests that need them use `describe.skipIf(!existsSync(CORPUS))`. */
export const CORPUS = resolve(PACKAGE, '../shared/corpus');

const TOOLS = join(process.env.ROUNDFIX_TEST_ROOT, 'bin');
const GITCONFIG = '[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n[gc]\nauto = 0\n';

export const hasProgram = (name) => existsSync(join(TOOLS, name));

/** A folder with a HOME and an environment of its own, in which to type commands. */
export class Scratch {
  /** Outside the project: holds its HOME and `bin`, and is `$SCRATCH` to the agents and checks that leave notes there. */
  outside = mkdtempSync(join(process.env.ROUNDFIX_TEST_ROOT, 's'));
  home = join(this.outside, 'home');
  env = {
    HOME: this.home,
    PATH: `${join(this.outside, 'bin')}:${TOOLS}`,
    SCRATCH: this.outside,
    LANG: 'C.UTF-8',
    TZ: 'UTC',
    GIT_CONFIG_NOSYSTEM: '1',
    npm_config_update_notifier: 'false',
  };

  constructor(name = 'project') {
    this.dir = join(this.outside, name);
    mkdirSync(this.dir);
    this.write({ '../home/.gitconfig': GITCONFIG });
  }

  path(path) {
    return resolve(this.dir, path);
  }

  /** Writes files by path. Null removes one, and a `#!` line makes one executable. */
  write(files) {
    for (const [path, content] of Object.entries(files)) {
      rmSync(this.path(path), { recursive: true, force: true });
      if (content === null) continue;
      mkdirSync(dirname(this.path(path)), { recursive: true });
      writeFileSync(this.path(path), content, { mode: String(content.slice(0, 2)) === '#!' ? 0o755 : 0o644 });
    }
    return this;
  }

  read(path) {
    return readFileSync(this.path(path), 'utf8');
  }

  exists(path) {
    return existsSync(this.path(path));
  }

  /** The lines that agents and checks appended to `$SCRATCH/<name>`. */
  notes(name) {
    return this.exists(`../${name}`) ? this.read(`../${name}`).split('\n').filter(Boolean) : [];
  }

  sh(command) {
    return execFileSync('sh', ['-ec', command], {
      cwd: this.dir,
      env: this.env,
      encoding: 'utf8',
      stdio: 'pipe',
    }).trimEnd();
  }

  git(...args) {
    return execFileSync('git', args, { cwd: this.dir, env: this.env, encoding: 'utf8', stdio: 'pipe' }).trimEnd();
  }

  commit(message, files = {}) {
    this.write(files).git('add', '-A');
    this.git('commit', '-q', '--allow-empty', '-m', message);
    return this;
  }

  /**
   * Declares a `command` agent in the user config. `script` is shell, run in the workspace once a turn.
   * Each turn is noted in `turns` as `<work item> <attempt>`, and its prompt is kept as `$PROMPT`.
   */
  agent(script, name = 'scripted') {
    const preamble = [
      '#!/bin/sh',
      'PROMPT="$SCRATCH/prompt-$ROUNDFIX_WORK_ITEM-$ROUNDFIX_ATTEMPT"',
      'cat > "$PROMPT"',
      'echo "$ROUNDFIX_WORK_ITEM $ROUNDFIX_ATTEMPT" >> "$SCRATCH/turns"',
    ];
    this.agents = { ...this.agents, [name]: { command: join(this.outside, `agent-${name}`) } };
    return this.write({
      [`../agent-${name}`]: `${preamble.join('\n')}\n${script}\n`,
      '../home/.roundfix/config.yml': JSON.stringify({ agents: this.agents }),
    });
  }

  /** Starts `roundfix`, which may end with `{ cwd, env, input }`. `output` grows as it prints. */
  start(...args) {
    const { cwd = '.', env, input } = typeof args.at(-1) === 'object' ? args.pop() : {};
    const child = spawn(process.execPath, [BINARY, ...args], { cwd: this.path(cwd), env: { ...this.env, ...env } });
    const output = { stdout: '', stderr: '' };
    for (const stream of ['stdout', 'stderr']) {
      child[stream].setEncoding('utf8').on('data', (text) => {
        output[stream] += text;
      });
    }
    child.stdin.on('error', () => {}).end(input);
    const done = new Promise((settle) =>
      child.on('close', (code, signal) => settle({ code: code ?? signal, ...output })),
    );
    return { child, output, done };
  }

  /** Runs `roundfix` to its end, and gives `{ code, stdout, stderr }`. */
  roundfix(...args) {
    return this.start(...args).done;
  }
}

/** A git repository on `main` with `files` committed. */
export function repository(files = {}, name = undefined) {
  const scratch = new Scratch(name);
  scratch.git('init', '-q', '--template=');
  return scratch.commit('initial', files);
}

/** Waits until `probe` gives something, and returns that. */
export async function until(probe, timeoutMs = 120_000) {
  for (const deadline = Date.now() + timeoutMs; Date.now() < deadline; await sleep(20)) {
    const value = await probe();
    if (value) return value;
  }
  throw new Error(`still waiting for: ${probe}`);
}

export function isRunning(pid) {
  try {
    return !execFileSync('ps', ['-o', 'state=', '-p', String(pid)], { encoding: 'utf8' })
      .trim()
      .startsWith('Z');
  } catch {
    return false;
  }
}
