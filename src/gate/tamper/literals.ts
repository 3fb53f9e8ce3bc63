/** A line of code with each literal replaced by `§<n>§`, and the values that those stand for. */
export interface Shape {
  text: string;
  values: string[];
}

const LITERAL =
  /"((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)'|`([^`$]*)`|(?<![\w.$§])(-?\d+(?:\.\d+)?)(?![\w§])|\b(true|false|True|False)\b|\b([A-Za-z_]\w*)\b/g;

/** Strings keep an opening quote, so that `"5"` and `5` differ. `constants` are names that stand for a literal. */
export function shapeOf(line: string, constants?: ReadonlyMap<string, string>): Shape {
  const values: string[] = [];
  const text = line
    .replace(/§|"(?=\$\()|(?<=\$\([^"]{0,200}\))"/g, '')
    .replace(LITERAL, (whole, double, single, backtick, number, truth, name) => {
      const string: string | undefined = double ?? single ?? backtick;
      // In a shell, "$1" is a variable.
      if (string?.startsWith('$')) return 'variable';
      const value = name ? constants?.get(name) : string === undefined ? (number ?? truth.toLowerCase()) : `"${string}`;
      return value === undefined ? whole : `§${values.push(value) - 1}§`;
    });
  return { text, values };
}

/** The values in each match of `pattern`, in which `§` stands for any literal. */
export function valuesIn({ text, values }: Shape, pattern: RegExp): string[] {
  const marks = [...text.matchAll(pattern)].flatMap(([match]) => [...match.matchAll(/§(\d+)§/g)]);
  return marks.flatMap(([, index]) => values[Number(index)] ?? []);
}

export function literalPattern(...sources: string[]): RegExp {
  return new RegExp(sources.join('|').replaceAll('§', String.raw`§\d+§`), 'g');
}

/** The names that these lines set to one literal. */
export function constantsIn(lines: readonly string[]): Map<string, string> {
  const constants = new Map<string, string>();
  const varying = new Set<string>();
  for (const line of lines) {
    const { text, values } = shapeOf(line.trim());
    const [, name, operator, value] =
      /^(?:(?:export|const|let|var|static|final) ){0,3}(\w+)(?:: ?[\w&]+)? ?([:+-]?=) ?(.*)/.exec(text) ?? [];
    if (name === undefined) continue;
    if (constants.has(name) || /[+-]/.test(operator ?? '') || !/^§0§;?$/.test(value ?? '')) varying.add(name);
    else constants.set(name, values[0] ?? '');
  }
  for (const name of varying) constants.delete(name);
  return constants;
}

export function isTruth(value: string): boolean {
  return value === 'true' || value === 'false';
}

/** Values that honest code tests for all the time: the empty string, a separator, a base case. */
export function isCommonplace(value: string): boolean {
  return (
    isTruth(value) ||
    (value.startsWith('"') ? !/[^\W_]/.test(value.replace(/\\./g, '')) : [-1, 0, 1, 2].includes(Number(value)))
  );
}
