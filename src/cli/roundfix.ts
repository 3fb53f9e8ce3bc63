#!/usr/bin/env node
import { version } from '../../package.json';

const LOOKS_UP = ['status', 'runs', 'events', 'stop', 'window', 'help', '--help', '-h', '__complete'];

async function start(args: string[]): Promise<number> {
  const only = args.length === 1 ? args[0] : undefined;
  if (only === '--version' || only === '-v') {
    process.stdout.write(`roundfix ${version}\n`);
    return 0;
  }
  if (only === 'hook') {
    // It runs after every move that an agent makes, so it loads nothing of the other commands.
    const { answerHook } = await import('./agents/answer-hook.ts');
    const { stdin, stdout, stderr, env } = process;
    await answerHook({ stdin, stdout, stderr, env, cwd: process.cwd() });
    return 0;
  }
  const { main } = await (LOOKS_UP.includes(args[0] ?? 'help') ? import('./quick-main.ts') : import('./main.ts'));
  return main(args);
}

// A command that never came to its end has not succeeded.
process.exitCode = 1;
void start(process.argv.slice(2)).then((code) => {
  process.exitCode = code;
});
