import type { Folder } from '../folder.ts';
import { matcherOf } from '../globs.ts';
import { parseManifest, stringsAt } from '../manifest.ts';

const EACH_MEMBER =
  /^((pnpm|yarn) )?(turbo|nx|lerna|rush|wireit)\b|^(npm|pnpm|yarn|bun)\b.* (-r|--recursive|-ws?|--workspaces?|workspaces?|-F|--filter)\b/;
/** With no path, these look for tests in every folder. */
const SEARCHES = /^((pnpm|yarn) )?(jest|vitest( run)?|bun test|(node|tsx)( -\S+)* --test)( -\S+)*$/;

export async function reaches(line: string, from: Folder, path: string): Promise<boolean> {
  if (!EACH_MEMBER.test(line) && !SEARCHES.test(line)) return false;
  // Nx finds its projects without a list.
  return (from.has('nx.json') && /\bnx\b/.test(line)) || (await matcherOf(await membersOf(from)))(path);
}

async function membersOf(folder: Folder): Promise<string[]> {
  const manifest = parseManifest(await folder.read('package.json'));
  const lerna = parseManifest(await folder.read('lerna.json'));
  const pnpm = await folder.read('pnpm-workspace.yaml');
  return [
    ...stringsAt(manifest, 'workspaces'),
    ...stringsAt(manifest, 'workspaces.packages'),
    ...stringsAt(lerna, 'packages'),
    ...(pnpm ? stringsAt((await import('yaml')).parseDocument(pnpm).toJS(), 'packages') : []),
  ];
}
