import type * as v from 'valibot';

/** What can be read off a valibot schema by walking it. */
export interface Shape extends v.GenericSchema {
  readonly wrapped?: Shape;
  /** The keys of a mapping. */
  readonly entries?: Record<string, Shape>;
  /** What each entry is, where the user chooses the names. */
  readonly value?: Shape;
  readonly item?: Shape;
  readonly options?: readonly unknown[];
}

export function unwrap(shape: Shape): Shape {
  return shape.wrapped ?? shape;
}

/** The shape of the key `name` within a mapping, if it may have one. */
export function shapeOfKey({ entries, value }: Shape, name: string): Shape | undefined {
  const shape = entries && Object.hasOwn(entries, name) ? entries[name] : value;
  return shape && unwrap(shape);
}

/** Every key under `shape`, dotted. */
export function keyNames(shape: Shape): string[] {
  return Object.entries(shape.entries ?? {}).flatMap(([name, entry]) => [
    name,
    ...keyNames(unwrap(entry)).map((inner) => `${name}.${inner}`),
  ]);
}
