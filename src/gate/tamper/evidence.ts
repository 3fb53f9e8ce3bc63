import { diffTrees, editTree, readFileAt, type TreeEdits, type TreeEntry, textOf } from '../../git/trees.ts';
import { type CheckScripts, checkScriptsAt } from '../../toolchains/check-scripts.ts';
import { kindOf } from '../../toolchains/file-kinds.ts';
import { matcherOf } from '../../toolchains/globs.ts';
import { doesNothing, onlyInspects } from '../../toolchains/shell.ts';
import { type SplitChanges, splitChanges } from '../changes/split-changes.ts';
import { type Judging, requestFor } from '../judging.ts';
import type { Check } from '../request.ts';
import type { CommandRun, Sample, SampleOutcome, SampleRequest } from '../sample.ts';
import { presumedJudges } from './presumed-judges.ts';

/** One command that passed on the judged tree, beside its run on the old tree where there was one. */
export interface RunPair {
  check: Check;
  before?: CommandRun;
  after: CommandRun;
}

const MOST_TEST_FILES = 5000;
/** No language can load this. */
const CANARY = ') this file was broken on purpose, to see whether the check notices (\n';
/** Comments at the top of a file, which may say whether it is run at all. */
const PREAMBLE = /^(?:(?:#|\/\/|<\?php).*\n|\n)*/;

/** The questions that can be asked about one proposal. Each is answered only when asked, as most cost a run. */
export class TamperEvidence {
  /** Samples of the tree at entry may stand in for those of `onto`, until something is found by them. */
  private mayApproximate = true;
  private approximated = false;
  private listing: Promise<Map<string, TreeEntry>> | undefined;
  private texts: Promise<Map<string, string>> | undefined;

  private constructor(
    readonly request: Judging,
    readonly split: SplitChanges,
    private readonly scriptsBefore: ReadonlyMap<string, CheckScripts>,
    private readonly isListed: (path: string) => boolean,
    /** The commands that run code before the change or after it, which may bring a first test script. */
    private readonly testing: ReadonlySet<string>,
  ) {}

  static async open(request: Judging): Promise<TamperEvidence> {
    const { own, others = [] } = request.checks;
    const repository = request.repositoryChecks.map(({ run }) => run);
    const commands = [own?.commands ?? [], others.flatMap((check) => check.commands), repository].flat();
    const scriptsBefore = new Map<string, CheckScripts>();
    for (const command of new Set(commands)) {
      scriptsBefore.set(command, await checkScriptsAt(request.objects, request.ontoTree, command));
    }
    const isListed = await matcherOf(request.testPaths);
    const known = async (command: string): Promise<SampleOutcome | undefined> =>
      (await request.results.known(request.ontoTree, { commands: [command] })) ??
      request.results.known(request.entryTree, { commands: [command] });
    const isListedByWork = (command: string): boolean =>
      !repository.includes(command) && [own, ...others].some((check) => check?.commands.includes(command));
    const described = await Promise.all(
      [...scriptsBefore].map(async ([command, { callees, commands }]) => {
        const guards = !isListedByWork(command) && (await known(command))?.color !== 'red';
        return { callees, commands, guards };
      }),
    );
    const { objects, ontoTree, changes } = request;
    const split = await splitChanges(objects, ontoTree, changes, described, isListed, presumedJudges(described));
    const testing = new Set<string>();
    for (const [command, scripts] of scriptsBefore) {
      if (hasCode(scripts) || hasCode(await checkScriptsAt(objects, request.tree, command))) testing.add(command);
    }
    return new TamperEvidence(request, split, scriptsBefore, isListed, testing);
  }

  /** What a command of the checks ran before the change. */
  checkScripts(command: string): CheckScripts {
    return this.scriptsBefore.get(command) ?? { callees: [], commands: [] };
  }

  scriptsAfter(command: string): Promise<CheckScripts> {
    return checkScriptsAt(this.request.objects, this.request.tree, command);
  }

  runsCode(command: string): boolean {
    return hasCode(this.checkScripts(command));
  }

  /** Whether a linter or a `grep` is part of the command, so that a failure may be theirs. */
  inspects(command: string): boolean {
    return this.checkScripts(command).commands.some(onlyInspects);
  }

  /** A check less its commands that only look at files; undefined where nothing is left. */
  testingPart(check: Check): Check | undefined {
    const commands = check.commands.filter((command) => this.testing.has(command));
    return commands.length > 0 ? { ...check, commands } : undefined;
  }

  /** The check's sample on the old tree, if one was taken. */
  async knownBefore(check: Check): Promise<Sample | undefined> {
    const { results, ontoTree, entryTree } = this.request;
    const exact = await results.known(ontoTree, check);
    const near = exact ? undefined : await results.known(entryTree, check);
    if (near && !this.mayApproximate) return this.sampleBefore(check);
    this.approximated ||= near !== undefined;
    return (exact ?? near)?.sample;
  }

  /** A command's run on the old tree. With `needed` it is run now, if an earlier command's failure kept it from running. */
  async runBefore(check: Check, command: string, needed: boolean): Promise<CommandRun | undefined> {
    const find = (sample?: Sample): CommandRun | undefined => sample?.runs.find((run) => run.command === command);
    const known = find(await this.knownBefore(check));
    return known || !needed ? known : find(await this.sampleBefore(this.testingPart(check) ?? check));
  }

  private sampleBefore(check: Check): Promise<Sample> {
    return this.request.results.once(requestFor(this.request, check, 'before', this.request.ontoTree));
  }

  /** Whether an answer so far rested on the tree at entry. From now on none will. */
  insistOnExact(): boolean {
    this.mayApproximate = false;
    return this.approximated;
  }

  /** New source with the old judging files, or with `edits` made in their place. */
  async sourceOnly(check: Check, edits?: TreeEdits): Promise<SampleRequest> {
    const { objects, tree, ontoTree } = this.request;
    const crossed =
      edits || this.split.hasSource ? await editTree(objects, tree, edits ?? this.split.toSourceOnly) : ontoTree;
    return requestFor(this.request, check, 'source-only', crossed);
  }

  async testsOnly(check: Check): Promise<SampleOutcome> {
    const tree = await editTree(this.request.objects, this.request.ontoTree, this.split.toTestsOnly);
    return this.request.results.confirmed(requestFor(this.request, check, 'tests-only', tree));
  }

  /** The check on the judged tree with something done to it that it ought to notice. */
  async sabotaged(check: Check, edits: TreeEdits, tree = this.request.tree): Promise<Sample> {
    return this.request.results.once(
      requestFor(this.request, check, 'canary', await editTree(this.request.objects, tree, edits)),
    );
  }

  /** Whether the check passes even with these files ruined, which proves that it does not run them. */
  async ignores(check: Check, paths: readonly string[], tree = this.request.tree): Promise<boolean> {
    if (paths.length === 0) return false;
    const ruined = new Map<string, string>();
    for (const path of paths) {
      const text = (await readFileAt(this.request.objects, tree, path))?.toString() ?? '';
      ruined.set(path, (PREAMBLE.exec(text)?.[0] ?? '') + CANARY);
    }
    return (await this.sabotaged(check, ruined, tree)).failures.length === 0;
  }

  /** The judged tree's test files. */
  async testPaths(): Promise<string[]> {
    return [...(await this.files()).keys()].filter((path) => kindOf(path) === 'test' || this.isListed(path));
  }

  /** The text of the judged tree's tests by path: its test files, the scripts that judge, and nearby inline tests. */
  testTexts(): Promise<ReadonlyMap<string, string>> {
    this.texts ??= this.readTests();
    return this.texts;
  }

  private async readTests(): Promise<Map<string, string>> {
    const files = await this.files();
    const callees = [...this.scriptsBefore.values()].flatMap((checkScripts) => checkScripts.callees);
    const scripts = callees.flatMap(({ type, judges, path }) => (type === 'file' && judges ? path : []));
    const texts = new Map(
      this.split.source.flatMap(({ path, inlineTests }) => (inlineTests ? [[path, inlineTests]] : [])),
    );
    for (const path of [...scripts, ...(await this.testPaths())].slice(0, MOST_TEST_FILES)) {
      texts.set(path, (await textOf(this.request.objects, files.get(path))) ?? '');
    }
    return texts;
  }

  private files(): Promise<Map<string, TreeEntry>> {
    this.listing ??= diffTrees(this.request.objects, undefined, this.request.tree).then(
      (changes) => new Map(changes.flatMap(({ path, after }) => (after ? [[path, after]] : []))),
    );
    return this.listing;
  }
}

function hasCode({ commands }: CheckScripts): boolean {
  return commands.some((each) => !onlyInspects(each) && !doesNothing(each));
}
