import { join } from 'node:path';
import { RoundfixError } from '../system/errors.ts';
import { Recent } from '../system/recent.ts';
import { GitBatch } from './batch.ts';
import type { GitPlace } from './git.ts';
import { decodeListing, encodeListing, inTreeOrder, type Listing, MODE, toRaw } from './listing.ts';
import { writeLooseObject } from './loose-objects.ts';

type ObjectType = 'blob' | 'tree' | 'commit' | 'tag';

interface GitObject {
  id: string;
  type: ObjectType;
  content: Buffer;
}

interface ObjectInfo {
  id: string;
  type: ObjectType;
  size: number;
}

const REMEMBERED = { bytes: 2 * 2 ** 20, largest: 256 * 1024, entries: 30_000 };
const FULL_ID = /^([0-9a-f]{40}|[0-9a-f]{64})$/;
/** `<id>:<path>`, but for the paths that git reads in ways of its own, such as `./a`, `a//b` and `a/`. */
const PLAIN_PATH = /^([0-9a-f]{40}|[0-9a-f]{64}):(?!\.{0,2}\/|.*\/\.{0,2}(?:\/|$)|\.\.?$)(.*)$/;

/**
 * A repository's objects. They are read through one long-lived git, which ends with us, and written without any.
 * A Run asks for the same few again and again, and what an id names never changes, so the last ones are remembered.
 */
export class ObjectStore {
  private readonly reader: GitBatch;
  private readonly contents = new Recent<GitObject>(REMEMBERED.bytes, ({ content }) => content.length + 256);
  private readonly listings = new Recent<Listing>(REMEMBERED.entries, ({ entries }) => entries.size + 1);

  constructor(
    place: GitPlace,
    private readonly commonDir: string,
    /** `sha1` or `sha256`. */
    readonly algorithm: string,
  ) {
    this.reader = new GitBatch(place, ['cat-file', '--batch-command']);
  }

  /** The object that a revision names, such as `HEAD^{tree}` or `<commit>:<path>`. */
  async read(revision: string): Promise<GitObject | undefined> {
    const name = await this.shorten(revision);
    if (name === undefined) return undefined;
    const known = this.contents.get(name);
    if (known) return known;
    const { header, body } = await this.reader.ask(`contents ${name}\n`, (line) => (describe(line)?.size ?? -1) + 1);
    const found = describe(header);
    return found && this.remember({ id: found.id, type: found.type, content: body.subarray(0, -1) });
  }

  /** As `read`, without loading the content. Of a tree or a commit, it says whether git still has that. */
  async find(revision: string): Promise<ObjectInfo | undefined> {
    const name = await this.shorten(revision);
    if (name === undefined) return undefined;
    const known = this.contents.get(name);
    if (known?.type === 'blob') return { id: known.id, type: known.type, size: known.content.length };
    return describe((await this.reader.ask(`info ${name}\n`)).header);
  }

  /** As `read`, for an object that must be there. */
  async get(revision: string): Promise<GitObject> {
    return (await this.read(revision)) ?? missing(revision);
  }

  /** The top folder of a commit or a tree. */
  async listing(treeish: string): Promise<Listing> {
    return this.listings.get(treeish) ?? (await this.readListing(treeish)) ?? missing(`${treeish}^{tree}`);
  }

  /** The folder that a revision such as `<commit>:<path>` names, if it names one. */
  async folder(revision: string): Promise<Listing | undefined> {
    const name = await this.shorten(revision);
    const known = name === undefined ? undefined : this.listings.get(name);
    const found = known ? undefined : await this.find(revision);
    return found?.type === 'tree' ? this.listing(found.id) : known;
  }

  /** Stores `content` exactly as given, with no filters, and returns its id. */
  async write(type: ObjectType, given: string | Uint8Array): Promise<string> {
    const content = Buffer.from(given);
    const id = writeLooseObject(join(this.commonDir, 'objects'), this.algorithm, type, content);
    return this.remember({ id, type, content }).id;
  }

  async writeListing(unordered: Listing['entries']): Promise<string> {
    const entries = inTreeOrder(unordered);
    const id = await this.write('tree', encodeListing(entries));
    return this.listings.keep(id, { id, entries }).id;
  }

  private async readListing(treeish: string): Promise<Listing | undefined> {
    const commit = this.contents.get(treeish);
    const [, named] = (commit?.type === 'commit' && /^tree (\w+)/.exec(commit.content.toString('latin1', 0, 80))) || [];
    if (named) return this.listings.get(named) ?? this.readListing(named);
    const tree = await this.read(`${treeish}^{tree}`);
    if (!tree) return undefined;
    const listing = this.listings.get(tree.id) ?? this.listings.keep(tree.id, decodeListing(tree));
    return FULL_ID.test(treeish) ? this.listings.keep(treeish, listing) : listing;
  }

  /** Follows a path down from an id, which leaves an id to ask git for, or nothing. Any other revision stays as it is. */
  private async shorten(revision: string): Promise<string | undefined> {
    if (revision.includes('\n')) return undefined;
    const [, top, path] = PLAIN_PATH.exec(revision) ?? [];
    if (top === undefined) return revision;
    const root = this.listings.get(top) ?? (await this.readListing(top));
    let entry = root && { mode: MODE.tree, id: root.id };
    for (const name of path ? toRaw(path).split('/') : []) {
      entry = entry?.mode === MODE.tree ? (await this.listing(entry.id)).entries.get(name) : undefined;
    }
    return entry?.id;
  }

  private remember(object: GitObject): GitObject {
    // A tree is remembered as its listing.
    if (object.type === 'tree' || object.content.length > REMEMBERED.largest) return object;
    // A copy, or it would hold on to all that came through the pipe with it.
    return (
      this.contents.get(object.id) ?? this.contents.keep(object.id, { ...object, content: Buffer.from(object.content) })
    );
  }
}

function missing(revision: string): never {
  throw new RoundfixError('infrastructure', `git has no object ${revision}`, { hint: 'Run `git fsck`.' });
}

function describe(header: string): ObjectInfo | undefined {
  const [, id, type, size] = /^([0-9a-f]{40,64}) (blob|tree|commit|tag) (\d+)$/.exec(header) ?? [];
  return id === undefined ? undefined : { id, type: type as ObjectType, size: Number(size) };
}
