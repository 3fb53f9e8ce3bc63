import { resolve } from 'node:path';
import type { Environment, Launch } from './running.ts';

/** Variables that differ from one program to the next. They go with each request, and the rest are the shell's own. */
const PER_REQUEST = /^(GIT_\w+|ROUNDFIX_\w+|LC_ALL|PWD|OLDPWD)$/;
const VARIABLE_NAME = /^[A-Za-z_]\w*$/;
/** Below what a pipe holds, so that input which is never read cannot hold up the shell. */
const LONGEST_REQUEST = 32 * 1024;

interface ShellRequest {
  /** What the shell must have been started with. */
  env: Environment;
  /** Runs the program with its errors on descriptor 4, and then writes its exit code to descriptor 3. */
  script: string;
}

const quote = (word: string): string => `'${word.replaceAll("'", `'\\''`)}'`;

/** Undefined where a shell could not pass all of it on unchanged. No word is ever outside single quotes. */
export function shellRequestFor({ program, args, cwd, env, input }: Launch): ShellRequest | undefined {
  if (input === undefined || input.length > LONGEST_REQUEST) return undefined;
  const own: Environment = {};
  const steps = [`cd -P ${quote(resolve(cwd))} || exit 127`, 'unset PWD OLDPWD'];
  for (const [name, value] of Object.entries(env)) {
    if (value === undefined) continue;
    if (!VARIABLE_NAME.test(name)) return undefined;
    if (PER_REQUEST.test(name)) steps.push(`export ${name}=${quote(value)}`);
    else own[name] = value;
  }
  steps.push(`exec ${[program, ...args].map(quote).join(' ')} 2>&4 3>&- 4>&- 5>&-`);
  // In brackets, so that nothing runs of a request that our death has cut short.
  const run = `(${steps.join('; ')})`;
  const fed = input.length === 0 ? `${run} </dev/null` : `printf %b '${inOctal(input)}' | ${run}`;
  return fed.length > LONGEST_REQUEST || fed.includes('\0') ? undefined : { env: own, script: `${fed}; echo $? >&3\n` };
}

function inOctal(input: string | Uint8Array): string {
  const octal = (byte: string): string => `\\0${byte.charCodeAt(0).toString(8).padStart(3, '0')}`;
  return Buffer.from(input)
    .toString('latin1')
    .replace(/[^\n -~]|['\\]/g, octal);
}
