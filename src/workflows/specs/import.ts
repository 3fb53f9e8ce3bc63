import { rmSync } from 'node:fs';
import { join, posix, resolve } from 'node:path';
import type { Config } from '../../config/schema.ts';
import { PRD } from '../../documents/spec-standing.ts';
import { parseTask } from '../../documents/task.ts';
import { type ImportedTask, importedSpec } from '../../documents/task-lists/imported-spec.ts';
import { groupItems } from '../../documents/task-lists/task-graph.ts';
import type { LeftOut, ListFormat } from '../../documents/task-lists/task-list.ts';
import { resolveCommit } from '../../git/commits.ts';
import type { Repository } from '../../git/repository.ts';
import { checkSize } from '../../system/decode-text.ts';
import { RoundfixError } from '../../system/errors.ts';
import { listFolder, readIfExists, writeAtomic } from '../../system/files.ts';
import type { Invocation } from '../../system/invocation.ts';
import { someOf } from '../../system/text.ts';
import { configuredChecks, inferRepositoryCheck, joinChecks } from '../../toolchains/infer-check.ts';
import { readListContext } from './import-context.ts';
import { type ListSource, readListSource } from './import-source.ts';
import { openProjectSpecStore } from './spec-store.ts';
import { vacantFolder } from './vacant-folder.ts';

interface ImportRequest {
  source?: string;
  /** A GitHub label or milestone, in place of `source`. */
  issues?: string;
  slug?: string;
  verify: readonly string[];
  tag?: string;
}

export interface ImportReport {
  slug: string;
  folder: string;
  format: ListFormat;
  source: string;
  /** Whether landed Tasks are ticked in the list. One outside the repository is not. */
  ticksSource: boolean;
  verification: readonly string[];
  tasks: ImportedTask[];
  leftOut: LeftOut[];
  /** Documents that git does not hold, which are quoted in the Spec's PRD. */
  enclosed: string[];
}

interface ImportPlan {
  report: ImportReport;
  /** By absolute path, in the order to write them. */
  files: Map<string, string>;
}

/** Works out the whole Spec, and refuses it now if it cannot be written. It changes nothing. */
export async function planImport(request: ImportRequest, invocation: Invocation): Promise<ImportPlan> {
  const { repository, config, layout } = await openProjectSpecStore(invocation);
  const source = await readSource(request, repository, invocation);
  for (const warning of source.warnings) invocation.note(`warning: ${warning}`);
  const { groups, leftOut } = groupItems(source.list, source.path);
  requireSome(groups.length, leftOut, source);

  const slug = request.slug ?? slugFor(source.name);
  const folder = vacantFolder(layout, slug, 'Choose another name with --slug.');
  const verification = await verificationFor(request.verify, config, repository);
  const path = source.inside ? source.path : undefined;
  const context = await readListContext(repository, source);
  const spec = importedSpec(source.list, groups, { slug, path, verification, ...context });
  const [first] = spec.files.values();
  checkReadsBack(first ?? '', verification);

  const { format } = source.list;
  const report = { slug, folder, format, source: source.path, ticksSource: source.inside, verification };
  const files = filesToWrite(spec.files, layout.root, folder);
  const hidden = [...context.enclosures.keys()];
  const prd = posix.join(folder, PRD);
  const keepsPrd = (readIfExists(resolve(layout.root, prd)) ?? spec.files.get(PRD)) !== spec.files.get(PRD);
  if (keepsPrd && hidden.length > 0) {
    invocation.note(`warning: no agent will see ${someOf(hidden)}, since git does not hold it and ${prd} is kept`);
  }
  return { report: { ...report, tasks: spec.tasks, leftOut, enclosed: keepsPrd ? [] : hidden }, files };
}

/** Until the manifest is written, last, there is no Spec, and the same import can be run again. */
export function applyImport({ files }: ImportPlan): void {
  const folder = posix.dirname([...files.keys()][0] ?? '');
  const halfWritten = /^(?:task_\d+|_prd|_tasks)\.md\.[0-9a-f]{8}\.tmp$/;
  for (const name of listFolder(folder)) if (halfWritten.test(name)) rmSync(join(folder, name));
  for (const [path, text] of files) writeAtomic(path, text);
}

async function readSource(
  { source, issues, tag }: ImportRequest,
  repository: Repository,
  invocation: Invocation,
): Promise<ListSource> {
  if (source !== undefined && issues === undefined) return readListSource(source, invocation.cwd, repository.root, tag);
  if (issues?.trim() && source === undefined && tag === undefined) {
    const { readIssueSource } = await import('./import-issues.ts');
    return readIssueSource(issues.trim(), repository, invocation);
  }
  throw new RoundfixError('usage', 'name either a list or, with --issues, a GitHub label or milestone', {
    hint: 'roundfix spec import <file-or-folder> [--tag <tag>], or roundfix spec import --issues <label>',
  });
}

function requireSome(count: number, leftOut: readonly LeftOut[], { path }: ListSource): void {
  if (count > 0) return;
  const reasons = someOf([...new Set(leftOut.map(({ why }) => why))], 3);
  throw new RoundfixError('preflight', `there is no task to import${reasons && `; all was left out: ${reasons}`}`, {
    file: path,
    hint: 'Write each task as `- [ ] what to do` or under `## Task 1: what to do`, or draft a Spec from prose with `roundfix spec new <slug> --from <file>`.',
  });
}

function slugFor(name: string): string {
  const words = name
    .normalize()
    .toLowerCase()
    .match(/[\p{L}\p{M}\p{N}]+/gu);
  return words?.join('-').slice(0, 60).replace(/-$/, '') ?? 'tasks';
}

async function verificationFor(
  given: readonly string[],
  config: Config,
  { objects, root }: Repository,
): Promise<string[]> {
  if (given.length > 0) return given.map((command) => command.trim());
  const head = await resolveCommit(objects, 'HEAD');
  const configured = joinChecks(configuredChecks(config));
  const check = configured || (head && (await inferRepositoryCheck(objects, head, root)));
  // A configured check may span lines, which a bullet cannot.
  if (check) return [check.trim().includes('\n') ? asOneLine(check) : check.trim()];
  throw new RoundfixError('preflight', 'this repository has no check that could verify the imported Tasks', {
    hint: 'Pass one, such as --verify "npm test", or set defaults.verification in .roundfixrc.yml.',
  });
}

function asOneLine(script: string): string {
  const escaped = script.trim().replaceAll('\\', '\\\\').replaceAll('\n', '\\n').replaceAll("'", `'\\''`);
  return `eval "$(printf %b '${escaped}')"`;
}

function checkReadsBack(taskFile: string, verification: readonly string[]): void {
  const plain = verification.every((command) => command !== '' && !/[\r\n]/.test(command));
  if (plain && parseTask(taskFile, 'task_01.md').verification.join('\n') === verification.join('\n')) return;
  throw new RoundfixError('usage', '--verify takes one command on one line', {
    hint: 'Repeat --verify for each command, or put them in a script.',
  });
}

/** A folder may exist already: Spec Kit keeps its list in one, and an interrupted import leaves one. */
function filesToWrite(planned: ReadonlyMap<string, string>, root: string, folder: string): Map<string, string> {
  const files = new Map<string, string>();
  for (const [name, text] of planned) {
    const path = resolve(root, folder, name);
    checkSize(Buffer.byteLength(text), posix.join(folder, name));
    const existing = readIfExists(path);
    if (existing === undefined) files.set(path, text);
    else if (existing !== text && name !== PRD) {
      throw new RoundfixError('preflight', `${posix.join(folder, name)} is in the way`, {
        hint: 'Move it, or choose another name with --slug.',
      });
    }
  }
  return files;
}
