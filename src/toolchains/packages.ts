import { posix } from 'node:path';
import { kindOf } from './file-kinds.ts';
import type { Folder } from './folder.ts';
import type { Toolchain } from './toolchain.ts';
import { TOOLCHAINS } from './toolchains.ts';

/** The code of one language in one folder. */
export interface CodePackage {
  folder: Folder;
  toolchain: Toolchain;
}

const NOT_OURS =
  /^(\..*|node_modules|vendor|third[_-]?party|extern(al)?|deps|dist|build|target|venv|(__)?fixtures?(__)?|test[_-]?data)$/;
/** A manifest in one of these shows how the project is used, or needs it to be running. */
const NOT_A_PACKAGE = /^(examples?|samples?|demos?|templates?|docs?|bench(marks?)?|fuzz|e2e|(__)?tests?(__)?|specs?)$/;
const DEEPEST_PACKAGE = 4;
const MOST_FOLDERS = 2000;
const MOST_FILES_READ = 200;

export function isPackage({ names }: Folder, { manifests }: Toolchain): boolean {
  return names.some((name) => manifests?.test(name));
}

/** Whether it is no part of the package around it. CMake and .NET give the tests a manifest of their own. */
export function standsApart(folder: Folder, toolchain: Toolchain): boolean {
  return isPackage(folder, toolchain) && !/(^|[/._-])tests?$|Tests?$/.test(folder.path);
}

/** The folders below `top` that have a manifest, outermost first. */
export async function findPackageFolders(top: Folder): Promise<Folder[]> {
  const found: Folder[] = [];
  let level = [top];
  for (let depth = 0; depth < DEEPEST_PACKAGE; depth++) {
    const inner = level.flatMap((folder) =>
      folder.folders
        .filter((name) => !NOT_OURS.test(name) && !NOT_A_PACKAGE.test(name))
        .map((name) => ({ folder, name })),
    );
    level = await Promise.all(inner.slice(0, MOST_FOLDERS).map(({ folder, name }) => folder.open(name)));
    found.push(...level.filter((folder) => TOOLCHAINS.some((toolchain) => isPackage(folder, toolchain))));
  }
  return found;
}

/** The package that a source file belongs to: the nearest with a manifest of its language, or else the top. */
export async function packageOf(top: Folder, path: string, toolchain: Toolchain): Promise<CodePackage> {
  for (let at = posix.dirname(path); at !== '.'; at = posix.dirname(at)) {
    const folder = await top.open(at);
    if (isPackage(folder, toolchain)) return { folder, toolchain };
  }
  return { folder: top, toolchain };
}

/** A package's own test files, each with its path from the top. They are looked for only as they are asked for. */
export async function* testFilesOf({ folder, toolchain }: CodePackage): AsyncGenerator<{ path: string; text: string }> {
  const folders = [folder];
  let read = 0;
  for (const at of folders) {
    for (const name of at.names.filter((each) => toolchain.sources?.test(each))) {
      const path = posix.join(at.path, name);
      const isTest = kindOf(path) === 'test';
      if (!isTest && (!toolchain.inlineTests || read++ > MOST_FILES_READ)) continue;
      const text = await at.read(name);
      if (isTest || toolchain.inlineTests?.test(text)) yield { path, text };
    }
    if (folders.length > MOST_FOLDERS) continue;
    const inner = await Promise.all(at.folders.filter((name) => !NOT_OURS.test(name)).map((name) => at.open(name)));
    folders.push(...inner.filter((each) => !standsApart(each, toolchain)));
  }
}
