import { nearest } from '../system/nearest.ts';
import { someOf } from '../system/text.ts';

/** A model or an effort that the agent does not advertise. */
export class NotOffered extends Error {}

export function requireOffered(what: string, wanted: string, offered: readonly string[]): void {
  if (offered.includes(wanted)) return;
  if (offered.length === 0) throw new NotOffered(`it offers no choice of ${what}, so "${wanted}" cannot be set`);
  const closest = nearest(wanted, offered);
  const choices = closest ? [closest, ...offered.filter((name) => name !== closest)] : offered;
  throw new NotOffered(`it has no ${what} "${wanted}"; it offers ${someOf(choices, 12)}`);
}
