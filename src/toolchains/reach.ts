import { posix } from 'node:path';
import { isInside } from '../system/files.ts';
import { checkScriptsIn, type Step } from './check-scripts.ts';
import { isCode } from './file-kinds.ts';
import type { Folder } from './folder.ts';
import { shell } from './languages/shell.ts';
import { type CodePackage, standsApart } from './packages.ts';
import { doesNothing, onlyInspects, programOf, runsTests, spell, toolchainRunBy, unwrap } from './shell.ts';
import type { Toolchain } from './toolchain.ts';
import { leadingWords, matchProgram, TOOLCHAINS } from './toolchains.ts';

/** `unclear` is for a runner that looks able to run a package's tests, and is not seen to. */
type Reach = 'runs' | 'unclear' | 'misses';

const HANDLES_FILES = /^(mkdir|rm|cp|mv|ln|touch|chmod|diff|cmp|sort|uniq|tr|cut|tee|pwd|dirname|mktemp|false|which)$/;
const SOUNDS_LIKE_TESTS = /(^|[^a-z])(run)?(tests?|specs?|check|verify|ci)([^a-z]|$)|\$/i;
const SPEAKS_OF_TESTS = /(^|[^a-z])(unit|py|doc|mini|c|r)?(tests?|specs?)([^a-z]|$)/i;
const INSTALLED_PROGRAM = /^[^/]*$|^\/|\$|(^|\/)(\.?v?env|node_modules|vendor)\//;

export async function stepsOf(top: Folder, line: string): Promise<Step[]> {
  return (await checkScriptsIn(line, async (path) => (await top.read(path)) || undefined)).steps;
}

/**
 * Whether a check's steps run the tests of a package, as far as reading tells. In a check that is `meantToTest`, a
 * program that nobody knows is taken to be a runner.
 */
export async function reachOf(
  top: Folder,
  steps: readonly Step[],
  target: CodePackage,
  meantToTest: boolean,
): Promise<Reach> {
  const reaches = await Promise.all(steps.map((step) => reachOfStep(top, step, target, meantToTest)));
  return (['runs', 'unclear'] as const).find((reach) => reaches.includes(reach)) ?? 'misses';
}

/**
 * Whether a step may start a package's whole suite. A compiler does not, nor a program that the check has built, nor
 * a script that says nothing of tests: a `test` target may well run only a demo.
 */
export function mayStartSuite({ command, followed, manifest, source }: Step): boolean {
  if (followed || manifest !== undefined || runsTests(command)) return true;
  // Make's own `$(wildcard *.c)` reads as a command too.
  if (command.substituted) return false;
  const [program = '', ...args] = unwrap(command.words);
  if (source !== undefined) return SPEAKS_OF_TESTS.test([source, ...args.filter((word) => !isCode(word))].join(' '));
  return INSTALLED_PROGRAM.test(program) && !matchProgram('compilers', spell([program, ...args]));
}

async function reachOfStep(top: Folder, step: Step, target: CodePackage, meantToTest: boolean): Promise<Reach> {
  const { command, followed } = step;
  const words = unwrap(command.words);
  const line = spell(words);
  if (doesNothing(command) || onlyInspects(command) || HANDLES_FILES.test(programOf(command))) return 'misses';
  const runner = toolchainRunBy(command);
  const startsOthers = leadingWords(target.toolchain.programs?.scripts?.runners, line);
  if (!runner && !followed && !mayTest(line, meantToTest)) return 'misses';
  const language = runner ?? languageOf(step, line);
  // Bats, like a shell script, tests whatever it starts.
  if (language && language !== target.toolchain && language !== shell) return startsTests(step) ? 'unclear' : 'misses';
  if (followed && !startsOthers) return 'misses';

  // A folder that only the shell can work out may be any.
  if (/[$*`]/.test(step.folder)) return 'runs';
  const [home, from] = [`/${target.folder.path}`, posix.join('/', step.folder)];
  const isAbove = isInside(from, home) && posix.relative(from, home) !== '';
  if (!followed && (await liesIn(top, target, from)))
    return language === shell && runner !== target.toolchain ? 'unclear' : 'runs';
  const operands = words.slice(1).map((word) => posix.join(from, word.replace(/^-[\w-]+=/, '')));
  if (!followed && home !== '/' && operands.some((path) => isInside(home, path))) return 'runs';
  if (!isAbove) return 'misses';
  if (!language && !followed) return 'runs';
  if (await target.toolchain.reaches?.(line, await top.open(from), posix.relative(from, home))) return 'runs';
  return followed ? 'misses' : 'unclear';
}

/** Whether `path` is the package's folder, or one in it that is no package of its own. */
async function liesIn(top: Folder, { folder, toolchain }: CodePackage, path: string): Promise<boolean> {
  const home = `/${folder.path}`;
  if (!isInside(home, path)) return false;
  for (let at = path; posix.relative(home, at) !== ''; at = posix.dirname(at)) {
    if (standsApart(await top.open(at), toolchain)) return false;
  }
  return true;
}

function mayTest(line: string, meantToTest: boolean): boolean {
  if (SOUNDS_LIKE_TESTS.test(line)) return true;
  const isKnown = matchProgram('checks', line) ?? matchProgram('installers', line);
  return meantToTest && !isKnown && !(matchProgram('interpreters', line) && / -[cep] /.test(line));
}

/** A script in one language may start the runner of another. */
function startsTests({ command, followed }: Step): boolean {
  return !followed && !toolchainRunBy(command);
}

/** The language of an unknown command is that of its interpreter, its tool, or the manifest whose script it is. */
function languageOf({ manifest }: Step, line: string): Toolchain | undefined {
  const languages = TOOLCHAINS.filter((toolchain) => toolchain.manifests);
  return (
    languages.find(({ programs: p }) => [p?.interpreters, p?.tools].some((each) => leadingWords(each, line))) ??
    languages.find(({ programs }) => manifest !== undefined && programs?.scripts?.manifest === manifest)
  );
}
