import type { Migration } from '../workflows/runs/storage/migrate.ts';

/** Scripts written for the Go program know the stored Runs as the Run Database. */
export function migrationView({ path, journals, version }: Migration, checking: boolean): string {
  if (journals === 0) return `No Run Database at ${path}; nothing to migrate`;
  if (checking) return `Run Database is at schema version ${version}, the version this binary supports: ${path}`;
  return `Run Database is already at schema version ${version}: ${path}`;
}
