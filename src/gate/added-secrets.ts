import type { ObjectStore } from '../git/objects.ts';
import { type Change, diffTrees, MODE, type TreeEntry } from '../git/trees.ts';
import { conceal, type Secret, spellingsOf } from '../system/secrets.ts';
import { someOf } from '../system/text.ts';
import { kindOf } from '../toolchains/file-kinds.ts';
import { findKeys } from './key-formats.ts';

/** Neither of these ever holds the secret itself. */
interface AddedSecrets {
  /** Why the change must not land. */
  leak?: string;
  doubts: string[];
}

interface Sighting {
  value: string;
  place: string;
  what: string;
  certain: boolean;
}

interface AddedText {
  path: string;
  /** The file with its old lines blanked. */
  text: string;
  /** Where the part of it begins that holds tests or examples. */
  fixturesFrom: number;
}

const LARGEST_FILE = 64 * 2 ** 20;
const LARGEST_TEXT = 2 * 2 ** 20;
const SHOWS_EXAMPLES = /(^|\/)(docs?|examples?|samples?|mocks?)\/|\.(example|sample)\b/;

/** Looks for `secrets`, and for keys in a known format, in what `changes` add to `oldTree`. */
export async function findAddedSecrets(
  objects: ObjectStore,
  oldTree: string,
  changes: readonly Change[],
  secrets: readonly Secret[],
): Promise<AddedSecrets> {
  const sightings: Sighting[] = [];
  const texts: AddedText[] = [];
  for (const { path, before, after } of changes) {
    if (!after || after.id === before?.id) continue;
    const content = await contentOf(objects, after);
    sightings.push(...secrets.flatMap((secret) => sight(secret, path, content)));
    if (content.length <= LARGEST_TEXT && !content.includes(0))
      texts.push(addedText(path, content.toString(), (await contentOf(objects, before)).toString()));
  }
  const fresh = await notIn(objects, oldTree, [...sightings, ...(await sightKeys(texts))]);
  const leak = fresh.find(({ certain }) => certain);
  const advice = 'take it out, and read it from the environment when the program runs';
  if (leak) return { leak: conceal(`${leak.place} holds ${leak.what}; ${advice}`, secrets), doubts: [] };
  const places = [...new Set(fresh.map(({ place }) => place))];
  return { doubts: places.length > 0 ? [`what looks like a key or a password is added at ${someOf(places)}`] : [] };
}

function sight(secret: Secret, path: string, content: Buffer): Sighting[] {
  const what = `the value of ${secret.origin}`;
  return spellingsOf(secret).flatMap((value) => {
    // Given an encoding, Node's own search for UTF-16 may never return.
    const at = [content.indexOf(value), content.indexOf(Buffer.from(value, 'utf16le'))].find((index) => index >= 0);
    if (at === undefined && !path.includes(value)) return [];
    const place = `${path}:${lineAt(content.toString('latin1', 0, at ?? 0))}`;
    return { value, place, what, certain: true };
  });
}

function addedText(path: string, now: string, old: string): AddedText {
  const known = new Set(old.split('\n'));
  // A private key that replaces another keeps its first and last lines.
  const lines = now.split('\n').map((line) => (known.has(line) && !line.includes('-----') ? '' : line));
  const inlineTests = now.indexOf('#[cfg(test)]');
  const isFixture = kindOf(path, now) !== undefined && !path.endsWith('.npmrc');
  const fixturesFrom =
    isFixture || SHOWS_EXAMPLES.test(path) ? 0 : inlineTests < 0 ? Infinity : lineAt(now.slice(0, inlineTests));
  return { path, text: `${lines.join('\n')}\n`, fixturesFrom };
}

/** All the files are read as one text, since each call of secretlint costs more than the last. */
async function sightKeys(texts: readonly AddedText[]): Promise<Sighting[]> {
  const keys = await findKeys(texts.map(({ text }) => text).join(''));
  let end = 0;
  return texts.flatMap(({ path, text, fixturesFrom }) => {
    const start = end;
    end += text.length;
    return keys
      .filter(({ index }) => index >= start && index < end)
      .map(({ value, index, format, doubtful }) => {
        const line = lineAt(text.slice(0, index - start));
        const certain = !doubtful && line < fixturesFrom;
        return { value, place: `${path}:${line}`, what: `a key in a known format (${format})`, certain };
      });
  });
}

/** What the repository held already, such as a development password or a fixture that moved, is not added. */
async function notIn(objects: ObjectStore, tree: string, sightings: Sighting[]): Promise<Sighting[]> {
  let left = sightings;
  for (const { after } of left.length > 0 ? await diffTrees(objects, undefined, tree) : []) {
    const content = await contentOf(objects, after, LARGEST_TEXT);
    left = left.filter(({ value }) => !content.includes(value));
    if (left.length === 0) break;
  }
  return left;
}

async function contentOf(objects: ObjectStore, entry: TreeEntry | undefined, limit = LARGEST_FILE): Promise<Buffer> {
  if (!entry || entry.mode === MODE.gitlink || ((await objects.find(entry.id))?.size ?? 0) > limit) return Buffer.of();
  return (await objects.get(entry.id)).content;
}

/** The number of the line on which `start` ends. */
function lineAt(start: string): number {
  return start.split('\n').length;
}
