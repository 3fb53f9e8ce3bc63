// The kinds of value that config keys take. Each message completes the sentence "<key> must be …".

import { isAbsolute } from 'node:path';
import * as v from 'valibot';
import { DURATION, parseDuration } from '../system/duration.ts';
import { LONGEST_TIMER_MS } from '../system/time.ts';

type Value<Input, Output = Input> = v.GenericSchema<Input, Output>;

const A_DURATION = 'a duration such as 30s, 10m or 1h30m';

export const flag = v.boolean('true or false');
export const text = v.string('text');
export const word = v.pipe(text, v.regex(/\S/, 'non-blank text'));

export const duration = v.pipe(
  v.string(A_DURATION),
  v.maxLength(64, A_DURATION),
  v.regex(DURATION, A_DURATION),
  v.transform((written) => parseDuration(written) ?? 0),
);

/** A duration that something waits for. */
export const period = v.pipe(duration, v.minValue(1, 'longer than zero'), v.toMaxValue(LONGEST_TIMER_MS));

export const amount = v.pipe(v.number('a number above 0'), v.gtValue(0, 'a number above 0'));

export const innerPath = v.pipe(
  word,
  v.check((path) => !isAbsolute(path) && !path.split('/').includes('..'), 'a path inside the repository'),
);

export const outerPath = v.pipe(
  word,
  v.check((path) => isAbsolute(path) || /^~(\/|$)/.test(path), 'an absolute path, or one that starts with ~/'),
);

export function count(least: number): Value<number> {
  const message = `a whole number, ${least} or more`;
  return v.pipe(v.number(message), v.integer(message), v.minValue(least, message));
}

/** Text in which `{{name}}` stands for each of `names`. */
export function template(...names: string[]): Value<string> {
  const known = new RegExp(`\\{\\{(?:${names.join('|')})\\}\\}`, 'g');
  const message = `text in quotes, with no placeholder but ${names.map((name) => `{{${name}}}`).join(', ')}`;
  return v.pipe(
    v.string(message),
    v.check((written) => /\S/.test(written) && !/[{}\n]/.test(written.replace(known, '')), message),
  );
}

export function oneOf<const Choice extends string>(...choices: Choice[]): Value<Choice> {
  return v.picklist(choices, `one of ${choices.join(', ')}`);
}

export function list<Input, Output>(item: Value<Input, Output>): Value<Input[], Output[]> {
  return v.array(item, 'a list');
}

/** Entries under names that the user chooses. */
export function named<Input, Output>(
  entry: Value<Input, Output>,
): Value<Record<string, Input>, Record<string, Output>> {
  return v.record(v.string(), entry, 'a mapping');
}

export function mapping<const Entries extends v.ObjectEntries>(
  entries: Entries,
): v.StrictObjectSchema<Entries, string> {
  return v.strictObject(entries, 'a mapping');
}

/** A group of keys that may all be left out. */
export function section<const Entries extends v.ObjectEntries>(
  entries: Entries,
): v.OptionalSchema<v.StrictObjectSchema<Entries, string>, never> {
  return v.optional(mapping(entries), {} as never);
}

export function described<Input, Output>(value: Value<Input, Output>, description: string): Value<Input, Output> {
  return v.pipe(value, v.description(description));
}

/** A key with a default. */
export function key<Input, Output>(
  value: Value<Input, Output>,
  fallback: NoInfer<Input>,
  description: string,
): v.OptionalSchema<Value<Input, Output>, () => Input> {
  return v.optional(described(value, description), () => fallback);
}

/** A key that stays undefined until it is set. */
export function unset<Input, Output>(
  value: Value<Input, Output>,
  description: string,
): v.OptionalSchema<Value<Input, Output>, undefined> {
  return v.optional(described(value, description));
}
