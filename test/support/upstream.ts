import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PACKAGE, repository } from './scratch.ts';

export const BUILT = JSON.parse(readFileSync(join(PACKAGE, 'package.json'), 'utf8'));
const RECORD = `import { writeFileSync } from 'node:fs';
import { findSource, SOURCE_FILE } from './source.mjs';
writeFileSync(SOURCE_FILE, JSON.stringify(findSource()));`;

export function release(version) {
  const manifest = {
    name: 'roundfix',
    version,
    type: 'module',
    bin: BUILT.bin,
    files: ['dist', 'templates'],
    scripts: { prepare: 'node record.mjs' },
  };
  const lock = { name: 'roundfix', version, lockfileVersion: 3, packages: { '': { name: 'roundfix', version } } };
  return { 'package.json': JSON.stringify(manifest), 'package-lock.json': JSON.stringify(lock) };
}

/** A repository that holds today's build, so that installing from it needs no registry. */
export function upstream() {
  const source = repository(
    { ...release(BUILT.version), 'record.mjs': RECORD, '.gitignore': 'dist/source.json\n' },
    'upstream',
  );
  for (const folder of ['dist', 'templates']) cpSync(join(PACKAGE, folder), source.path(folder), { recursive: true });
  cpSync(join(PACKAGE, '.ci/source.mjs'), source.path('source.mjs'));
  Object.assign(source.env, { npm_config_offline: 'true', npm_config_audit: 'false' });
  return source.commit('build');
}
