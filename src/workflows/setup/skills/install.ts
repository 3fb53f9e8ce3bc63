import { join } from 'node:path';
import { sha256 } from '../../../system/digest.ts';
import { RoundfixError } from '../../../system/errors.ts';
import { someOf } from '../../../system/text.ts';
import { type FileWrite, writeAll } from '../../../system/write-all.ts';
import { bundledSkills } from './bundle.ts';
import { inspectFolder, type SkillsFolder } from './check.ts';
import { RECEIPT } from './places.ts';

/** Brings every skill in these folders up to date, or changes nothing. Returns the states that they had. */
export function installSkills(folders: string[], force: boolean): SkillsFolder[] {
  const before = folders.map(inspectFolder);
  const edited = before.flatMap(({ folder, skills }) =>
    skills.filter(({ state }) => state === 'edited').map(({ name }) => join(folder, name)),
  );
  if (edited.length > 0 && !force) {
    throw new RoundfixError('preflight', `these skills hold text that Roundfix did not write: ${someOf(edited)}`, {
      hint: 'Keep a copy of what you want, then replace them with `roundfix skills install --force`.',
    });
  }
  writeAll(before.flatMap(writesFor));
  return before;
}

function writesFor({ folder, skills }: SkillsFolder): FileWrite[] {
  const bundle = bundledSkills();
  const stale = bundle.filter(({ name }) => skills.some((skill) => skill.name === name && skill.state !== 'current'));
  const digests = bundle.flatMap(({ files }) => [...files].map(([path, text]) => [path, sha256(text)]));
  return [
    ...stale.flatMap(({ files }) => [...files].map(([path, content]) => ({ path: join(folder, path), content }))),
    { path: join(folder, RECEIPT), content: `${JSON.stringify(Object.fromEntries(digests), undefined, 2)}\n` },
  ];
}
