import * as v from 'valibot';
import { configSchema } from './schema.ts';
import { type Shape, shapeOfKey, unwrap } from './shape.ts';

interface KeyInfo {
  /** Dotted. `<name>` stands for a name that the user chooses. */
  key: string;
  description: string;
  /** As it would be written. */
  fallback: unknown;
  choices: readonly unknown[];
}

/** Every key that has a description, in the schema's order. */
export function describeKeys(shape: Shape = configSchema, prefix = ''): KeyInfo[] {
  return Object.entries(shape.entries ?? {}).flatMap(([name, entry]) => {
    const inner = unwrap(entry);
    const key = prefix + name;
    const description = v.getDescription(inner);
    const own = description ? [{ key, description, fallback: v.getDefault(entry), choices: inner.options ?? [] }] : [];
    return [...own, ...describeKeys(inner.value ?? inner, inner.value ? `${key}.<name>.` : `${key}.`)];
  });
}

/** The values that a key may take, or the keys that a section may have. */
export function choicesOf(key: string): string[] {
  const shape = key
    .split('.')
    .reduce<Shape | undefined>((parent, name) => parent && shapeOfKey(parent, name), configSchema);
  return shape?.options?.map(String) ?? Object.keys(shape?.entries ?? {});
}
