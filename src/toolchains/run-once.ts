import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { readIfExists } from '../system/files.ts';
import { shellQuote } from '../system/text.ts';
import { type CommandSpan, commandSpans, valuesOf } from './command-spans.ts';
import { parseManifest, scriptsOf } from './manifest.ts';
import { spell } from './shell.ts';
import { leadingWords, TOOLCHAINS } from './toolchains.ts';

const WATCHERS = TOOLCHAINS.flatMap(({ watching }) => watching?.watchers ?? []);
const DEEPEST_SCRIPT = 4;

/** Whether `output` ends as a runner's does that has begun to wait for changes. */
export function showsWatching(output: string): boolean {
  return TOOLCHAINS.some(({ watching }) => watching?.banner?.test(output));
}

/** `line`, to be run in `folder`, with each runner that would watch for changes told to finish. Mostly it is the same. */
export function runOnce(line: string, folder: string, depth = 0): string {
  let [rewritten, from, cwd] = ['', 0, folder];
  for (const span of commandSpans(line)) {
    const [program, argument] = span.words;
    if (!program) continue;
    if (program.value === 'cd' && argument) cwd = resolve(cwd, argument.value);
    const texts = span.words.map(({ pos, end }) => line.slice(pos, end));
    const words = (depth < DEEPEST_SCRIPT && scriptOnce(span, texts, cwd, depth)) || watcherOnce(span, texts);
    if (!words) continue;
    rewritten += line.slice(from, program.pos) + words.join(' ');
    from = span.words.at(-1)?.end ?? from;
  }
  return rewritten + line.slice(from);
}

function watcherOnce({ words }: CommandSpan, texts: string[]): string[] | undefined {
  const values = valuesOf(words);
  const watcher = WATCHERS.find(({ program }) => leadingWords(program, spell(values)));
  if (!watcher) return undefined;
  const { drop, add, instead = texts[0] ?? '' } = watcher;
  const args = texts.slice(1).filter((_, at) => !drop?.test(values[at + 1] ?? ''));
  const once = [instead, ...args, ...(add && !values.includes(add) ? [add] : [])];
  return once.join(' ') === texts.join(' ') ? undefined : once;
}

/** A flag inside a package's script cannot be taken back from outside, so such a script is run without its runner. */
function scriptOnce({ words }: CommandSpan, texts: string[], cwd: string, depth: number): string[] | undefined {
  const [call, name] = /^(?:npm|pnpm|yarn|bun(?= run))(?: run)? (\S+)(?: --(?= ))?/.exec(spell(valuesOf(words))) ?? [];
  // Under Plug'n'Play, only Yarn can start a package's programs.
  if (!call || !name || existsSync(join(cwd, '.pnp.cjs'))) return undefined;
  const manifest = parseManifest(readIfExists(join(cwd, 'package.json')));
  const scripts = scriptsOf(manifest);
  if (!scripts.has(name)) return undefined;
  const main = [scripts.get(name), ...texts.slice(call.split(' ').length)].join(' ');
  const steps = [scripts.get(`pre${name}`), main, scripts.get(`post${name}`)].flatMap((step) => step ?? []);
  const once = steps.map((step) => runOnce(step, cwd, depth + 1));
  if (once.every((step, at) => step === steps[at])) return undefined;
  const variables = { lifecycle_event: name, package_name: manifest?.name, package_version: manifest?.version };
  return [
    'env PATH="$PWD/node_modules/.bin:$PATH"',
    ...Object.entries(variables).map(([key, value = '']) => `npm_${key}=${shellQuote(String(value))}`),
    `sh -c ${shellQuote(once.map((step) => `(${step})`).join(' && '))}`,
  ];
}
