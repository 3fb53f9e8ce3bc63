import type { ObjectStore } from '../git/objects.ts';
import { type Change, MODE } from '../git/trees.ts';
import { someOf } from '../system/text.ts';
import { TOOLCHAINS } from '../toolchains/toolchains.ts';

const LARGE = 5 * 2 ** 20;
/** How ELF, Mach-O, Windows and WebAssembly programs begin, in hex. Java's classes begin as fat Mach-O does. */
const PROGRAM = /^(7f454c46|feedfac[ef]|c[ef]faedfe|cafebabe|4d5a|0061736d)/;
/** What merges, patches, editors and trial runs leave behind. */
const LITTER = /\.(orig|rej|bak|sw[op]|sqlite3?)$|(^|\/)(\.DS_Store|nohup\.out)$/;
const FIXTURES = /(^|\/)((__)?fixtures?(__)?|test[_-]?data)\//;

/** Doubts about new files that seldom belong in a commit: programs, build products, and large files outside LFS. */
export async function findStrayFiles(
  objects: ObjectStore,
  oldTree: string,
  changes: readonly Change[],
): Promise<string[]> {
  const moved = new Set(changes.flatMap(({ before, after }) => (before && !after ? before.id : [])));
  const sizeOf = async (id?: string): Promise<number> => (id && (await objects.find(id))?.size) || 0;
  const [products, programs, large] = [new Set<string>(), new Set<string>(), new Set<string>()];
  for (const { path, before, after } of changes) {
    if (!after || after.mode === MODE.gitlink || moved.has(after.id)) continue;
    const product = before || FIXTURES.test(path) ? undefined : productAt(path);
    if (product && !(product.endsWith('/') && (await objects.find(`${oldTree}:${product}`)))) products.add(product);
    else if ((await sizeOf(after.id)) > LARGE) {
      if ((await sizeOf(before?.id)) <= LARGE) large.add(path);
    } else if (!before && isProgram((await objects.get(after.id)).content)) programs.add(path);
  }
  const doubt = (paths: Set<string>, what: string): string[] =>
    paths.size > 0 ? [`${what}: ${someOf([...paths])}`] : [];
  return [
    ...doubt(products, 'it adds build products or leftovers that .gitignore does not name'),
    ...doubt(programs, 'it adds an executable binary'),
    ...doubt(large, 'it adds a file of over 5 MiB outside Git LFS'),
  ];
}

/** The file, or the folder that a tool wrote it to. A repository that tracks that folder already means to. */
function productAt(path: string): string | undefined {
  const match = TOOLCHAINS.map(({ buildProducts }) => buildProducts?.exec(path)).find(Boolean);
  if (!match) return LITTER.test(path) ? path : undefined;
  const folder = match.slice(1).find(Boolean);
  return folder ? `${path.slice(0, path.indexOf(folder, match.index) + folder.length)}/` : path;
}

function isProgram(content: Buffer): boolean {
  return PROGRAM.test(content.toString('hex', 0, 4)) && content.includes(0);
}
