import type { Release } from '../workflows/upgrade/installation.ts';
import type { UpgradeReport } from '../workflows/upgrade/upgrade.ts';

export function upgradeView({ status, current, newest }: UpgradeReport): string {
  if (!newest) return 'no releases published';
  if (status === 'current') return `already current ${current.version}`;
  const name = ({ version, commit = '' }: Release): string =>
    current.version === newest.version ? `${version}+${commit.slice(0, 7)}` : version;
  return `${status === 'upgraded' ? 'upgraded' : 'upgrade available'} ${name(current)} → ${name(newest)}`;
}
