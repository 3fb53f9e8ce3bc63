/** Whether the check passes; undefined once no more runs of it are allowed. */
type Test<Subject> = (subject: Subject) => Promise<boolean | undefined>;

/**
 * The position of a green commit whose successor is red, in a history that is newest first and starts red.
 * It steps back in growing strides, since most breaks are recent, and then halves the last stride.
 */
export async function findLastGreen(length: number, isGreen: Test<number>): Promise<number | undefined> {
  let [red, green] = [0, 0];
  while (green === 0) {
    if (red >= length - 1) return undefined;
    const next = Math.min(length - 1, Math.max(red + 1, Math.floor(red * 1.5)));
    const passed = await isGreen(next);
    if (passed === undefined) return undefined;
    if (passed) green = next;
    else red = next;
  }
  while (green - red > 1) {
    const middle = Math.floor((red + green) / 2);
    const passed = await isGreen(middle);
    if (passed === undefined) break;
    if (passed) green = middle;
    else red = middle;
  }
  return green;
}

/**
 * Shrinks a set that suffices until no single member can be left out, by trying without ever smaller parts of it.
 * It only ever moves to a set that was seen to suffice, so the answer is good wherever it has to stop.
 */
export async function minimize<T>(all: readonly T[], suffices: Test<T[]>): Promise<{ set: T[]; minimal: boolean }> {
  let set = [...all];
  for (let size = Math.ceil(set.length / 2); ; size = Math.ceil(Math.min(size, set.length) / 2)) {
    const before = set.length;
    for (let at = 0; at < set.length && size < set.length; ) {
      const rest = set.toSpliced(at, size);
      const passed = await suffices(rest);
      if (passed === undefined) return { set, minimal: false };
      if (passed) set = rest;
      else at += size;
    }
    if (size <= 1 && set.length === before) return { set, minimal: true };
  }
}
