import { linesWithoutComments, parseSource } from '../../src/toolchains/syntax.ts';

/** A file as the gate sees it once `old` has become `text`. */
export async function newCode(path, text, old) {
  const [source, was] = [await parseSource(path, text), old ? await parseSource(path, old) : undefined];
  const [lines, oldLines] = [linesWithoutComments(source), was ? linesWithoutComments(was) : []];
  const added = lines.flatMap((line, at) => (line.trim() === '' || oldLines.includes(line) ? [] : at));
  return { file: { ...source, added: new Set(added), old: was }, edit: { path, lines, oldLines, added } };
}
