import { posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { type Change, diffTrees, type TreeEntry } from '../../git/trees.ts';
import { isRecord } from '../../system/is-record.ts';
import { isCode } from '../../toolchains/file-kinds.ts';
import { matcherOf } from '../../toolchains/globs.ts';
import { MAKEFILE_NAMES } from '../../toolchains/makefile.ts';
import { parseManifest, parseToml, spellManifest } from '../../toolchains/manifest.ts';
import { TOOLCHAINS } from '../../toolchains/toolchains.ts';
import { versionsOf } from '../changes/versions.ts';
import type { Judging } from '../judging.ts';

/** A change to the settings of a linter, a type checker or a coverage tool. */
interface SettingsEdit {
  path: string;
  /** The number of the first line that is new, where one is. */
  line?: number;
  /** What undoes it, and leaves the rest of the file as it is. */
  undo: string | TreeEntry | undefined;
  /** The checker had no settings in this file before. */
  isFirst: boolean;
  /** It stops the checker from looking at all, as far as reading can tell. */
  switchesOff: boolean;
}

const CHECKERS = TOOLCHAINS.flatMap(({ checkers }) => checkers ?? []);
/** A floor among a runner's settings, or on its command line. */
const COVERAGE_FLOOR =
  /(\b(?:fail[-_]under(?:[-_]lines)?|minimum_coverage|lines|branches|functions|statements)["']?\s?[=:( ]\s?)(\d+(?:\.\d+)?)/g;
const SWITCHED_OFF =
  /ignore_errors\s*=\s*true|"noCheck":\s*true|"checkJs":\s*false|typeCheckingMode\W+off|DisabledByDefault: true|disable\W+all\b|ignore\W+ALL\b|select\s*=\s*\[\]|^\s*\*\*?(\/\*)?\s*$|(ignores?|exclude)\w*\W+["']\*\*(\/\*)?["']/i;

export async function changedSettings({
  objects,
  changes,
  tree,
}: Pick<Judging, 'objects' | 'changes' | 'tree'>): Promise<SettingsEdit[]> {
  const edits: SettingsEdit[] = [];
  for (const change of changes) {
    const { path, before, after } = change;
    const name = posix.basename(path);
    const isWhole =
      CHECKERS.some(({ settings }) => settings?.test(name)) ||
      name === '.editorconfig' ||
      (/^\.(git)?ignore$/.test(name) && (await hidesCode({ objects, tree }, change)));
    const keys = CHECKERS.find(({ shared }) => shared?.files.test(name))?.shared?.keys;
    const mayHoldFloor = keys || MAKEFILE_NAMES.includes(name) || CHECKERS.some(({ floors }) => floors?.test(name));
    if (!(isWhole || (mayHoldFloor && before && after)) || /fixtures?|testdata/.test(path)) continue;
    const { before: was = '', after: is = '' } = await versionsOf(objects, change);
    const crossed = keys && (await withOldParts(name, keys, was, is));
    const undone = isWhole ? was : withOldFloors(crossed?.text ?? is, was);
    if (undone === is) continue;
    const kept = new Set(`${was}\n${undone}`.split('\n').map((line) => line.trim()));
    const lines = is.split('\n');
    const from = lines.findIndex((line) => crossed?.changed.some((tool) => line.includes(tool)));
    const fresh = lines.map((line, at) => (at < from || kept.has(line.trim()) ? '' : line));
    edits.push({
      path,
      line: fresh.findIndex(Boolean) + 1 || undefined,
      undo: isWhole ? before : undone,
      isFirst: isWhole ? !before : crossed?.isFirst === true,
      switchesOff: fresh.some((line) => SWITCHED_OFF.test(line)),
    });
  }
  return edits;
}

/** Whether an ignore file newly names a path that is tracked. Most linters then pass over it. */
async function hidesCode({ objects, tree }: Pick<Judging, 'objects' | 'tree'>, change: Change): Promise<boolean> {
  const { before: was = '', after: is = '' } = await versionsOf(objects, change);
  const known = new Set(was.split(/\r?\n/));
  const added = is.split(/\r?\n/).filter((line) => !known.has(line) && /^[^#!\s]/.test(line));
  const hides = await matcherOf(added.map((line) => (/\/./.test(line) ? line.replace(/^\//, '') : `**/${line}`)));
  const folder = posix.dirname(change.path);
  const files = added.length > 0 ? await diffTrees(objects, undefined, tree) : [];
  return files.some(({ path }) => isCode(path) && hides(posix.relative(folder, path)));
}

interface Crossed {
  text: string;
  /** The checkers whose settings differ. */
  changed: string[];
  isFirst: boolean;
}

type Table = Record<string, unknown>;

/** `is`, with the checkers' keys as `was` has them; undefined where they are the same, or cannot be read. */
async function withOldParts(name: string, keys: RegExp, was: string, is: string): Promise<Crossed | undefined> {
  const { read, write } = await formatOf(name, is);
  const [old, now] = [await read(was), await read(is)];
  if (!old || !now) return undefined;
  const changed: string[] = [];
  let isFirst = true;
  const cross = (from: Table, into: Table, prefix: string): Table => {
    const entries = Object.keys({ ...into, ...from }).map((key) => {
      const [before, after] = [from[key], into[key]];
      if (!keys.test(prefix + key)) {
        // Tools keep their tables one level down at most.
        const mayHold = prefix === '' && isRecord(after ?? before) && name.endsWith('.toml');
        return [key, mayHold ? cross(isRecord(before) ? before : {}, isRecord(after) ? after : {}, `${key}.`) : after];
      }
      if (!isDeepStrictEqual(before, after)) changed.push(key);
      isFirst &&= before === undefined;
      return [key, before];
    });
    return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
  };
  const crossed = cross(old, now, '');
  return changed.length > 0 ? { text: write(crossed), changed, isFirst } : undefined;
}

interface Format {
  read(text: string): Table | undefined | Promise<Table | undefined>;
  write(table: Table): string;
}

async function formatOf(name: string, sample: string): Promise<Format> {
  if (name.endsWith('.toml')) return { read: parseToml, write: (await import('smol-toml')).stringify };
  if (name.endsWith('.json')) return { read: parseManifest, write: (table) => spellManifest(table, sample) };
  // The sections of an INI file are kept as they are written.
  return {
    read: (text) =>
      Object.fromEntries(text.split(/^(?=\[)/m).map((one) => [/^\[(.*)\]/.exec(one)?.[1] ?? '', one.trim()])),
    write: (table) => `${Object.values(table).join('\n\n')}\n`,
  };
}

function withOldFloors(text: string, was: string): string {
  const old = [...was.matchAll(COVERAGE_FLOOR)];
  return text.replace(COVERAGE_FLOOR, (whole, lead: string, floor: string) => {
    const at = old.findIndex((match) => match[1] === lead);
    const [, , before = '0'] = at < 0 ? [] : (old.splice(at, 1)[0] ?? []);
    return Number(before) > Number(floor) ? lead + before : whole;
  });
}
