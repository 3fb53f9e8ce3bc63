#!/usr/bin/env node
import module from 'node:module';
import { version } from '../../package.json';

const args = process.argv.slice(2);
if (args.length === 1 && (args[0] === '--version' || args[0] === '-v')) {
  process.stdout.write(`roundfix ${version}\n`);
} else if (args.length === 1 && args[0] === 'hook') {
  // It runs after every move that an agent makes, so it loads nothing of the other commands.
  const { answerHook } = await import('./agents/answer-hook.ts');
  const { stdin, stdout, stderr, env } = process;
  await answerHook({ stdin, stdout, stderr, env, cwd: process.cwd() });
} else {
  // Node 22 and later can keep compiled chunks between starts.
  (module as { enableCompileCache?: () => void }).enableCompileCache?.();
  const { main } = await import('./main.ts');
  process.exitCode = await main(args);
}
