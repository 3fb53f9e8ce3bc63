import { posix } from 'node:path';
import { MANIFEST } from '../../../documents/manifest.ts';
import { loadSpec } from '../../../documents/spec.ts';
import { isArchived, type SpecLocation } from '../../../documents/spec-location.ts';
import { readStanding } from '../../../documents/spec-standing.ts';
import { RoundfixError } from '../../../system/errors.ts';
import { someOf } from '../../../system/text.ts';
import { localDate } from '../../../system/time.ts';
import { placesNaming } from '../mentions.ts';
import type { SpecStore } from '../spec-store.ts';
import { needlessOverride, type QaOverride, requireClosure } from './closure.ts';
import type { Move } from './move.ts';
import { planMove } from './plan-move.ts';
import { stamped, unstamped } from './stamps.ts';

/** Plans a Spec's move to the archive, or refuses it. It writes nothing: `applyMove` does that. */
export async function planArchive(
  store: SpecStore,
  { slug, folder }: SpecLocation,
  override?: QaOverride,
): Promise<Move> {
  const { layout, source } = store;
  const superseded = (await readStanding(source, folder)).supersededBy !== undefined;
  if (superseded && override) throw needlessOverride(slug);
  const qa = superseded ? {} : await requireClosure(store, await loadSpec(source, folder), override);
  const keepsPrd = superseded && !(await source.exists(posix.join(folder, MANIFEST)));
  if (isArchived(layout, slug)) {
    throw new RoundfixError(
      'preflight',
      `the destination already exists: ${layout.archives.join(' or ')} has a "${slug}"`,
      {
        hint: `Rename ${folder}, then try again.`,
      },
    );
  }
  const places = (await placesNaming(store, folder)).map(({ path, line }) => `${path}:${line}`);
  if (places.length > 0) {
    throw new RoundfixError('preflight', `${folder} is named in ${someOf(places)}, which archiving would break`, {
      hint: 'Move what those files need out of the Spec, then try again.',
    });
  }

  const broken: string[] = [];
  const move = await planMove(store, {
    from: folder,
    to: posix.join(layout.archives[0], slug),
    restamp: (prd, file) => (keepsPrd ? prd : stamped(prd, file, { slug, date: localDate(), qa })),
    onBrokenLink: (file, link) => broken.push(`${link} in ${file}`),
  });
  if (broken.length === 0) return move;
  throw new RoundfixError('preflight', `these links leave the Spec and lead nowhere: ${someOf(broken)}`, {
    hint: 'Mend or remove them, then try again.',
  });
}

export function planUnarchive(store: SpecStore, { slug, folder }: SpecLocation): Promise<Move> {
  return planMove(store, { from: folder, to: posix.join(store.layout.specsRoot, slug), restamp: unstamped });
}
