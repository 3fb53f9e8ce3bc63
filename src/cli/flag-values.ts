import { parseDuration } from '../system/duration.ts';
import { RoundfixError } from '../system/errors.ts';

/** The value of a flag that takes a number from `least` up. */
export function wholeNumber(flag: string, text: string, least = 1): number {
  if (/^\d{1,15}$/.test(text) && Number(text) >= least) return Number(text);
  throw new RoundfixError('usage', `${flag} takes a whole number from ${least} up, not "${text}"`, {
    hint: `For example: ${flag} 12`,
  });
}

/** The value of a flag that takes a duration, in milliseconds. */
export function duration(flag: string, text: string): number {
  const milliseconds = parseDuration(text);
  if (milliseconds && milliseconds < 2 ** 45) return milliseconds;
  throw new RoundfixError('usage', `${flag} takes a duration above zero, not "${text}"`, {
    hint: `For example: ${flag} 1h30m`,
  });
}
