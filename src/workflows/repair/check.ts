import { dirname, join } from 'node:path';
import type { Config } from '../../config/schema.ts';
import { RoundfixError } from '../../system/errors.ts';
import { configuredChecks, inferFolderCheck, inferRepositoryCheck, joinChecks } from '../../toolchains/infer-check.ts';
import { inFolder } from '../../toolchains/shell-words.ts';
import type { IsolatedCopy } from '../../workspace/isolated-copy.ts';
import { lastRedCheck } from './hook/notes.ts';
import type { Place } from './place.ts';

export interface RepairCheck {
  command: string;
  /** Where it runs, relative to the top of the project. */
  folder: string;
}

/** The check as one line for a shell at the top of the project. */
export function commandLine({ command, folder }: RepairCheck): string {
  return inFolder(folder, command);
}

function lastSeenRed({ root, folder }: Place): RepairCheck | undefined {
  const command = lastRedCheck(join(root, folder));
  return command === undefined ? undefined : { command, folder };
}

/** The check that was asked for, else the configured one, else the last one seen red, else the repository's own. */
export async function chooseCheck(
  asked: RepairCheck | undefined,
  { config, place, copy }: { config: Config; place: Place; copy: IsolatedCopy },
): Promise<RepairCheck> {
  const atTop = (command: string | undefined): RepairCheck | undefined =>
    command ? { command, folder: '' } : undefined;
  const known =
    asked ?? atTop(config.repair.check) ?? lastSeenRed(place) ?? atTop(joinChecks(configuredChecks(config)));
  if (known) return known;
  const { objects } = copy.repository;
  for (let folder = place.folder; folder !== ''; folder = dirname(folder).replace(/^\.$/, '')) {
    const command = await inferFolderCheck(objects, copy.base, place.root, folder);
    if (command) return { command, folder };
  }
  const whole = atTop(await inferRepositoryCheck(objects, copy.base, place.root));
  if (whole) return whole;
  throw new RoundfixError('preflight', 'no runnable check was found in this project', {
    hint: 'Name one with `roundfix repair --cmd "<check>"`, or set repair.check in .roundfixrc.yml.',
  });
}
