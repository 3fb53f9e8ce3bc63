import { basename, dirname, join } from 'node:path';
import { readIfExists } from '../../system/files.ts';
import { isAtOrUnder } from '../../system/tree-paths.ts';
import { parseManifest, stringsAt, valueAt } from '../manifest.ts';
import { type BuildTool, entriesOf, filesUnder, isWithin } from './build-tool.ts';

const isBuildInfo = (path: string): boolean => path.endsWith('.tsbuildinfo');
const partsOf = (path: string): string[] =>
  path
    .replace(/(\.d)?\.([cm]?[jt]sx?|json)(\.map)?$/, '')
    .split('/')
    .reverse();

/** An incremental build's record and its output stay or go together: with only the record, tsc emits nothing. */
export const tsc: BuildTool = {
  name: 'tsc',
  manifests: /^tsconfig.*\.json$/,
  perCheck: true,
  find(project, untracked) {
    const records = untracked.flatMap((name) => [name, ...entriesOf(project, name).files]).filter(isBuildInfo);
    const kept = records.flatMap((record) => {
      const outputs = outputsOf(project, record);
      const isOurs = outputs?.every((path) => untracked.some((name) => isAtOrUnder(name, path)));
      return outputs && isOurs ? [record, ...outputs] : [];
    });
    const paths = [...new Set(kept)].filter((path) => !kept.some((other) => path.startsWith(`${other}/`)));
    return paths.length > 0 ? [paths] : [];
  },
  distrusted({ project, paths, changes }) {
    // It never removes the output of a source that is gone.
    const own = changes.filter(isWithin);
    const isRedefined = changes.some(({ path }) => /^(tsconfig.*|package)\.json$/.test(basename(path)));
    if (isRedefined || own.some(({ kind }) => kind === 'removed')) return [...paths];
    const files = paths.flatMap((path) => (isBuildInfo(path) ? path : filesUnder(project, path)));
    const outputs = files.filter((path) => !isBuildInfo(path));
    const sources = files.filter(isBuildInfo).flatMap((record) => sourcesOf(project, record));
    const edited = own.filter(({ path, kind }) => kind === 'edited' && sources.includes(path));
    const emitted = edited.map(({ path }) => outputs.filter((output) => isEmittedFrom(output, path, sources)));
    // An output that was removed for a check which never built would not be written again for an edit that is undone.
    return outputs.length > 0 && emitted.some((found) => found.length === 0) ? [...paths] : emitted.flat();
  },
  adopts: () => true,
};

/** The folders that a record's build wrote. Undefined where it wrote beside its sources, or is not incremental. */
function outputsOf(project: string, record: string): string[] | undefined {
  const info = parseManifest(readIfExists(join(project, record)));
  const program = info?.program ?? info;
  const folders = ['outDir', 'declarationDir'].flatMap((option) => {
    const folder = valueAt(program, `options.${option}`);
    return typeof folder === 'string' ? join(dirname(record), folder).replace(/\/$/, '') : [];
  });
  const emittedNothing = valueAt(program, 'affectedFilesPendingEmit') && !valueAt(program, 'options.noEmitOnError');
  if (emittedNothing) return folders.filter((folder) => filesUnder(project, folder).length > 0);
  return valueAt(program, 'options.outDir') === undefined ? undefined : folders;
}

function sourcesOf(project: string, record: string): string[] {
  const info = parseManifest(readIfExists(join(project, record)));
  const names = stringsAt(info?.program ?? info, 'fileNames');
  return names.filter((name) => !/\.d\.[cm]?ts$/.test(name)).map((name) => join(dirname(record), name));
}

/** Of the sources with an output's name, its own is the one with which it shares the most folders. */
function isEmittedFrom(output: string, source: string, sources: readonly string[]): boolean {
  const parts = partsOf(output);
  const shared = (path: string): number => [...partsOf(path), ''].findIndex((part, at) => part !== parts[at]);
  const depth = (path: string): number => partsOf(path).length;
  const isCloser = (other: string): boolean =>
    shared(other) > shared(source) || (shared(other) === shared(source) && depth(other) <= depth(source));
  return shared(source) > 0 && !sources.some((other) => other !== source && isCloser(other));
}
