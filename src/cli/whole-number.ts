import { RoundfixError } from '../system/errors.ts';

/** The value of a flag that takes a number from 1 up. */
export function wholeNumber(flag: string, text: string): number {
  if (/^\d{1,9}$/.test(text) && Number(text) > 0) return Number(text);
  throw new RoundfixError('usage', `${flag} takes a whole number from 1 up, not "${text}"`, {
    hint: `For example: ${flag} 12`,
  });
}
