import { git, splitNul } from '../git/git.ts';
import { conceal, type Secret } from '../system/secrets.ts';
import { oneLine, someOf, stripControls } from '../system/text.ts';
import { showsWatching } from '../toolchains/run-once.ts';
import { readLog } from './check-log.ts';
import type { CheckSite } from './scratch-gate.ts';
import { readTestReport } from './test-report.ts';
import { findRemedy, type Remedy } from './whose-red.ts';

/** A part of the repository check `line` that failed on `base`. */
export interface Red {
  base: string;
  line: string;
  command: string;
  log?: string;
  timedOut?: boolean;
}

interface Explanation {
  failing: string[];
  /** The last lines that it printed. */
  ending: string[];
  /** Why it is red only in a workspace, where that was found out. */
  cause?: string;
  /** What to do, where the fault is not in the code. */
  advice?: string;
}

const LINES_SHOWN = 15;
const BYTES_READ = 4 * 2 ** 20;
/** What a check says when it is the machine or the folder that is at fault. */
const SURROUNDINGS: readonly (readonly [RegExp, string])[] = [
  [
    /\b(not |un)trusted\b|direnv allow|dubious ownership/i,
    'A tool refuses the folder of the workspace. Tell it to trust worktree.location, or set worktree.bootstrap to the command that does, such as `mise trust`.',
  ],
  [
    /EADDRINUSE|address already in use/i,
    'Something holds a port that the check needs. Stop that, or have the tests take their port from $ROUNDFIX_SLOT.',
  ],
  [
    /ECONNREFUSED|connection refused|could not connect to server|Cannot connect to the Docker daemon/i,
    'The check needs a service that does not answer. Start it, or set worktree.bootstrap to the command that does.',
  ],
  [
    /^(\S*sh: .*not found|\S*python[\d.]*: No module named .*|bundler: command not found.*)$|Could not (resolve (dependencies|host)|find gem)|could not be resolved|failed to download/m,
    'Something that the check needs is not installed. Install it in your checkout, or set worktree.bootstrap to the command that does.',
  ],
  [
    /requires rustc \d|go\.mod requires go|The engine "\w+" is incompatible|UNSUPPORTED_ENGINE|requires a different Python|No interpreter found for Python|Your Ruby version is|requires Ruby version|invalid (source|target) release|release version \d+ not supported|UnsupportedClassVersionError|CMake [\d.]+ or higher is required|require a PHP version/,
    'The project asks for another version of a tool than the one on PATH. Install that one, or start Roundfix from a shell that has it.',
  ],
  [
    /Unable to find executable/,
    'The check runs programs that it has not built. Begin defaults.verification with the build.',
  ],
];

/** Says what failed, and finds out whether that is because a workspace is not the checkout. */
export async function explainRed(site: CheckSite, red: Red, secrets: readonly Secret[] = []): Promise<Explanation> {
  const output = red.log ? conceal(readLog(red.log, BYTES_READ).text, secrets) : '';
  const testReport = readTestReport(output);
  const failing = [...new Set(testReport?.names.failed)].map((name) => oneLine(name, 100));
  const lines = stripControls(output.slice(-32_000).replace(/\r(?!\n)/g, '\n')).split('\n');
  const ending = lines
    .filter((line) => line.trim() !== '')
    .slice(-LINES_SHOWN)
    .map((line) => line.slice(0, 300).trimEnd());
  if (red.timedOut) {
    const advice = showsWatching(ending.join('\n'))
      ? 'It stays to watch for changes, even with CI=true. Set defaults.verification to a command that runs once.'
      : 'Raise verification.timeout if it needs longer, or set defaults.verification to a command that ends.';
    return { failing, ending, advice };
  }
  const testsFailed = failing.length > 0 && testReport?.loaded === true;
  const remedy = await findRemedy(site, red.base, red.command, testsFailed);
  if (remedy.files.length > 0 || remedy.build) return { failing, ending, ...(await describeRemedy(site, red, remedy)) };
  const advice = SURROUNDINGS.find(
    ([sign]) => sign.test(testsFailed ? '' : output) || sign.test(ending.join('\n')),
  )?.[1];
  return { failing, ending, advice, cause: await whatWasNotTried(site, remedy) };
}

async function describeRemedy(
  { repository, config }: CheckSite,
  { line }: Red,
  { files, build }: Remedy,
): Promise<Pick<Explanation, 'cause' | 'advice'>> {
  const checked = await git(repository, ['check-ignore', '-z', '--stdin'], { input: files.join('\0'), expect: [0, 1] });
  const ignored = splitNul(checked.text);
  const forgotten = files.filter((path) => !ignored.includes(path));
  const copy = [...(config.worktree.copy ?? []), ...ignored].map((path) => JSON.stringify(path)).join(', ');
  const settings = [
    ...(ignored.length > 0 ? [`worktree.copy in .roundfixrc.yml: \`worktree: { copy: [${copy}] }\``] : []),
    ...(build
      ? [
          `defaults.verification in .roundfixrc.yml: \`defaults: { verification: ${JSON.stringify(`${build.command} && ${line}`)} }\``,
        ]
      : []),
  ];
  const built =
    build && `${build.products.length > 0 ? `${someOf(build.products)}, made by ` : ''}\`${build.command}\``;
  const needs = [...(files.length > 0 ? [someOf(files, 10)] : []), ...(built ? [built] : [])];
  return {
    cause: `The code is not at fault: the check is green with ${needs.join(' and ')}, which a workspace goes without.`,
    advice: [
      ...(forgotten.length > 0 ? [`Commit ${someOf(forgotten)}.`] : []),
      ...settings.map((one) => `Set ${one}`),
    ].join('\n'),
  };
}

async function whatWasNotTried({ repository }: CheckSite, { untried }: Remedy): Promise<string | undefined> {
  const edited = splitNul(
    (await git(repository, ['diff-index', '-z', '--name-only', '-G.', 'HEAD'], { expect: 'any' })).text,
  );
  const parts = [
    ...(edited.length > 0 ? [`your uncommitted edits to ${someOf(edited)}`] : []),
    ...(untried.length > 0 ? [`${someOf(untried)}, too large to copy unasked`] : []),
  ];
  return parts.length > 0 ? `It ran without ${parts.join(', and without ')}.` : undefined;
}

/** The lines that go under the statement that a check failed. */
export function linesOf({ failing, ending, cause }: Explanation): string[] {
  return [
    ...(failing.length > 0 ? [`Failing: ${someOf(failing, 8)}`] : []),
    ...(ending.length > 0
      ? ['The end of its output:', ...ending.map((line) => `  | ${line}`)]
      : ['It printed nothing.']),
    ...(cause ? [cause] : []),
  ];
}

/** `forRealRed` is said where nothing speaks against the code being at fault. */
export function adviceOf({ advice, failing }: Explanation, forRealRed: string): string {
  const otherwise =
    ' If it passes in your checkout, set worktree.bootstrap to the command that prepares a new folder for it.';
  return advice ?? (failing.length > 0 ? forRealRed : forRealRed + otherwise);
}
