import { existsSync } from 'node:fs';
import { posix, resolve } from 'node:path';
import { renderFrontmatter } from '../../documents/frontmatter.ts';
import { findActiveSpec, findSpec, isArchived } from '../../documents/spec-location.ts';
import { readStanding, SUPERSESSION } from '../../documents/spec-standing.ts';
import { RoundfixError } from '../../system/errors.ts';
import { removeTornWrites, writeAtomic } from '../../system/files.ts';
import type { Invocation } from '../../system/invocation.ts';
import { shellQuote } from '../../system/text.ts';
import { whileSpecIsIdle } from './spec-lock.ts';
import { openSpecStore } from './spec-store.ts';

interface Supersession {
  spec: string;
  by: string;
  reason: string;
}

const USAGE = { hint: 'roundfix supersede --spec <slug> --by <slug> --reason <text>' };

/** Records that one Spec gives way to another, and returns the record's path. */
export async function supersedeSpec(invocation: Invocation, { spec, by, reason }: Supersession): Promise<string> {
  const separated = [spec, by].find((slug) => /[/\\]|^\.{0,2}$/.test(slug));
  if (separated !== undefined) throw new RoundfixError('usage', `"${separated}" is a path, not a slug`, USAGE);
  if (spec === by) throw new RoundfixError('usage', `Spec "${spec}" cannot supersede itself`, USAGE);
  if (reason.trim() === '') throw new RoundfixError('usage', '--reason is blank', USAGE);

  const store = await openSpecStore(invocation);
  const { layout, source } = store;
  const { folder } = findActiveSpec(layout, spec, invocation.cwd);
  const successor = isArchived(layout, by) ? undefined : findSpec(layout, by, invocation.cwd);
  if (successor && (await readStanding(source, successor.folder)).supersededBy === spec) {
    throw new RoundfixError('preflight', `Spec "${by}" is itself superseded by "${spec}"`, {
      hint: `Remove ${successor.folder}/${SUPERSESSION} first, if that no longer holds.`,
    });
  }
  const path = posix.join(folder, SUPERSESSION);
  return whileSpecIsIdle(store, spec, async () => {
    if (existsSync(resolve(layout.root, path))) {
      throw new RoundfixError('preflight', `Spec "${spec}" is already superseded`, {
        file: path,
        hint: `Put it away with \`roundfix archive ${shellQuote(spec)}\`.`,
      });
    }
    const fields = { superseded_by: by, date: new Date().toISOString().slice(0, 10), reason: reason.trim() };
    const text = `${renderFrontmatter(fields)}\n${fields.reason}\n`;
    removeTornWrites(resolve(layout.root, path));
    writeAtomic(resolve(layout.root, path), text);
    return path;
  });
}
