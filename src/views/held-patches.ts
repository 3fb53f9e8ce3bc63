import type { HeldPatch } from '../engine/held-patches.ts';
import { oneLine, someOf, stripControls } from '../system/text.ts';
import { saidLines } from './own-words.ts';
import { patchView, pathFrom, type Screen } from './patch.ts';

interface Report {
  document: object;
  text: string;
}

const pathsOf = ({ files }: HeldPatch): string[] => files.map(({ path }) => path);
const standing = ({ label }: HeldPatch): string => label ?? 'REJECTED';

function describe(patch: HeldPatch): object {
  const { name, state, label, why, said, subject, time, run, sha256 } = patch;
  return { name, patch: patch.path, state, label, why, said, subject, time, run, sha256, files: pathsOf(patch) };
}

export function patchListReport(patches: readonly HeldPatch[], cwd: string): Report {
  const row = (patch: HeldPatch): string =>
    `${pathFrom(cwd, patch.path)}  ${standing(patch)}  ${oneLine(patch.subject, 120)}\n  ${oneLine(someOf(pathsOf(patch)))}`;
  return {
    document: { schema: 'roundfix/repair-list/v1', patches: patches.map(describe) },
    text: patches.map(row).join('\n') || 'No patch is held.',
  };
}

export function patchReport({ patch, diff }: { patch: HeldPatch; diff: string }, screen: Screen): Report {
  const heading = [
    `${standing(patch)}: ${patch.why}`,
    `  for: ${patch.subject}`,
    `  patch: ${pathFrom(screen.cwd, patch.path)} (${patch.state})`,
    ...saidLines(patch.said),
  ];
  return {
    document: { schema: 'roundfix/repair-show/v1', ...describe(patch), diff },
    text: `${stripControls(heading.join('\n'))}\n\n${patchView(diff, screen)}`,
  };
}

export function patchActionReport(action: 'apply' | 'discard', patch: HeldPatch, cwd: string): Report {
  const name = pathFrom(cwd, patch.path);
  const outcome = action === 'apply' ? 'applied' : 'discarded';
  const applied = [`Applied ${name} (${standing(patch)})`, ...pathsOf(patch).map((path) => `  ${oneLine(path)}`)];
  return {
    document: { schema: `roundfix/repair-${action}/v1`, outcome, ...describe(patch), state: outcome },
    text: action === 'apply' ? applied.join('\n') : `Discarded ${name}`,
  };
}
