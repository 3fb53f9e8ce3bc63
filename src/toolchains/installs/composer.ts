import { isRecord } from '../../system/is-record.ts';
import { parseManifest } from '../manifest.ts';
import type { Installation } from '../toolchain.ts';
import { differs } from './drift.ts';

export async function findComposerDrift(home: Installation): Promise<string | undefined> {
  const record = parseManifest(home.read('vendor/composer/installed.json'));
  if (!record) return undefined;
  const lock = parseManifest(await home.committed('composer.lock'));
  const installed = versionsIn(record.packages);
  for (const [name, version] of versionsIn(lock?.packages, lock?.['packages-dev'])) {
    const found = installed.get(name);
    if (found !== version) return `${differs(String(name), found, version)} in composer.lock`;
  }
  return undefined;
}

function versionsIn(...lists: unknown[]): Map<unknown, unknown> {
  return new Map(lists.flat().flatMap((entry) => (isRecord(entry) ? [[entry.name, entry.version] as const] : [])));
}
