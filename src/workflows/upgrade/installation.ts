import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as v from 'valibot';
import { version } from '../../../package.json';
import { readIfExists } from '../../system/files.ts';
import { packagePath } from '../../system/package-files.ts';

export interface Release {
  version: string;
  commit?: string;
}

/** This copy of Roundfix. */
export interface Installation extends Release {
  folder: string;
  /** The git repository that it was built from, as its build recorded. */
  url?: string;
  isCheckout: boolean;
  /** npm's prefix, where it is a global package. */
  prefix: string | undefined;
}

const recordSchema = v.pipe(
  v.string(),
  v.parseJson(),
  v.object({ url: v.optional(v.string()), commit: v.optional(v.string()) }),
);

export function thisInstallation(): Installation {
  const folder = packagePath();
  const record = v.safeParse(recordSchema, readIfExists(join(folder, 'dist', 'source.json')));
  return {
    ...(record.success && record.output),
    version,
    folder,
    isCheckout: existsSync(join(folder, '.git')),
    prefix: /^(.*)\/lib\/node_modules\/[^/]+$/.exec(folder)?.[1],
  };
}
