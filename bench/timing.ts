import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { BINARY } from '../test/support/scratch.ts';

/** The seconds that a command takes in a scratch project. One that fails is no measurement. */
export async function timeCommand(project, [program, ...args], { input } = {}) {
  const started = performance.now();
  const child = spawn(program, args, { cwd: project.dir, env: project.env, stdio: ['pipe', 'ignore', 'pipe'] });
  child.stdin.on('error', () => {}).end(input);
  const [stderr, [code]] = await Promise.all([text(child.stderr), once(child, 'close')]);
  if (code !== 0) throw new Error(`${program} ${args.join(' ')} exited ${code}:\n${stderr.slice(-2000)}`);
  return (performance.now() - started) / 1000;
}

export const timeRoundfix = (project, args, options) =>
  timeCommand(project, [process.execPath, BINARY, ...args], options);

export const numbered = (count, make) => Array.from({ length: count }, (_, index) => make(index));

/** Tasks that are each done once a file of their name exists. */
export const oneFileTasks = (count) => Object.fromEntries(numbered(count, (index) => [`t${index}`, {}]));

/** `count` small source files, a hundred to a folder. */
export function manyFiles(count, folder) {
  const entry = (index) => [
    `${folder}/d${Math.floor(index / 100)}/f${index}.js`,
    `exports.value = ${index};\n`.repeat(40),
  ];
  return Object.fromEntries(numbered(count, entry));
}

export const IMPLEMENT = ['implement', '--spec', 'demo', '--agent', 'scripted'];
export const REPAIR = ['repair', '--cmd', 'grep -q right answer.txt', '--agent', 'scripted'];
