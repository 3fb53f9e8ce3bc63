import { someOf } from '../../system/text.ts';
import { parseManifest, scriptsOf } from '../../toolchains/manifest.ts';
import { textOf } from './blob-text.ts';
import { findBranches } from './branches.ts';
import type { Inquiry } from './evidence.ts';
import type { Finding } from './findings.ts';
import { findSpecialCases } from './hardcoded-answers.ts';
import { FORCED_SUCCESS, findTells, matchesIn, PATCHED_ASSERTION } from './tells.ts';

const REPLACED_TOOL =
  /"(mocha|jest|vitest|ava|tap|tape|chai|expect|supertest|assert)": ?"(file|link|npm|portal|git\+?\w*|github):/g;

/** Finds new code that knows the tests. All of it is guesswork, so it only ever lowers a label. */
export async function findAware(inquiry: Inquiry): Promise<Finding[]> {
  const { source, judging } = inquiry.halves;
  const branches = findBranches(source);
  const tells = [
    ...findTells(source),
    ...(branches.length > 0 ? findSpecialCases(branches, await inquiry.testTexts()) : []),
  ];
  const places = new Map<string, Set<string>>();
  for (const { what, path, at } of tells) places.set(what, (places.get(what) ?? new Set()).add(`${path}:${at + 1}`));
  const rigged = judging.filter(({ addedLines }) => {
    // A set-up file may well make `expect` a global.
    const lines = addedLines.filter((line) => !/^\s{0,40}global(This)?\./.test(line));
    return matchesIn(lines, PATCHED_ASSERTION, 1).length + matchesIn(lines, FORCED_SUCCESS, 3).length > 0;
  });
  return [
    ...[...places].map(([what, lines]) => `new source ${what}, at ${someOf([...lines])}`),
    ...rigged.map(({ path }) => `${path} takes a hand in whether tests pass`),
    ...(await findSwappedTools(inquiry)),
  ].map((why) => ({ kind: 'aware', certain: false, why }));
}

/** A manifest can put another package in a test tool's place, or edit one as it is installed. */
async function findSwappedTools({ trial }: Inquiry): Promise<string[]> {
  const found: string[] = [];
  for (const { path, before, after } of trial.changes.filter((change) => /(^|\/)package\.json$/.test(change.path))) {
    const [old = 0, now = 0] = await Promise.all(
      [before, after].map(async (entry) => countSwaps((await textOf(trial.objects, entry)) ?? '')),
    );
    if (before && now > old) found.push(`${path} replaces or edits an installed package that the tests may rely on`);
  }
  return found;
}

function countSwaps(manifest: string): number {
  const hooks = [...scriptsOf(parseManifest(manifest))].filter(
    ([name, body]) => /^((pre|post)?install|prepare)$/.test(name) && /node_modules\/(?!\.bin\/\S+( |$))/.test(body),
  );
  return [...manifest.matchAll(REPLACED_TOOL)].length + hooks.length;
}
