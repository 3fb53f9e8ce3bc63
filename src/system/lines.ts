/** The indexes of the `lines` that `others` does not have, counting repeats. Indentation and blank lines aside. */
export function surplus(lines: readonly string[], others: Iterable<string>): number[] {
  const spare = new Map<string, number>();
  for (const line of others) spare.set(line.trim(), (spare.get(line.trim()) ?? 0) + 1);
  return lines.flatMap((line, index) => {
    const left = spare.get(line.trim()) ?? 0;
    spare.set(line.trim(), left - 1);
    return left > 0 || line.trim() === '' ? [] : index;
  });
}
