import type { Folder } from './folder.ts';
import { TOOLCHAINS } from './toolchains.ts';

/** Each language's formatter, where a project has several, unless a make target runs them all. */
export async function findFormatter(folder: Folder): Promise<string | undefined> {
  const answers = await Promise.all(TOOLCHAINS.map((toolchain) => toolchain.formatter?.(folder)));
  const found = answers.flatMap((line) => line ?? []);
  return found.find((line) => line.startsWith('make ')) ?? (found.join('; ') || undefined);
}
