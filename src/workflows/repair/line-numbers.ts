const SOURCE_FILE =
  /(\.([cm]?[jt]sx?|py[ix]?|rb|go|rs|java|kts?|scala|groovy|gradle|cs|fs|vb|php|swift|[ch](pp|xx|h)?|cc|mm?|exs?|erl|hs|lua|p[lm]|t|r|dart|zig|clj[sc]?|sh|bash|bats|sql|vue|svelte|s?css|html|jsonc?|ya?ml|toml|xml|ini|cfg|md|txt|mk|snap|feature)|(^|[/[])(GNUm|[Mm])akefile|(Docker|Rake|Gem)file|<\w+>|\[eval\d*\]|\[stdin\])$/;
const WORD = /[^\s'"`(),;=]+/g;
const POSITION = /:\d+(?:[:.-]\d+)*(?!\w)/g;

/** Each spelling that needs no file name beside it, and what is left of it. */
const SPELLINGS: [RegExp, string][] = [
  // File "a.py", line 3; on line 3, column 4; A.cs:line 3; Ln 3, Col 4
  [
    /(?:[,:] ?| )?(?:\b(?:on|at|near|in) )?\b(?:lines?|lineno|ln)(?: ?[#:=] ?| )\d+(?:[-–:]\d+)?(?:,? (?:col(?:umn)?|char):? \d+)?\b/gi,
    '',
  ],
  [/^ {0,40}column: \d+$/g, ''],
  [/(?:#|(?<![\w/.-]))L\d+(?:C\d+)?(?:-L?\d+)?\b(?!(?:[./-]\w| cache))/g, ''],
  // The gutter of a code frame, ESLint's table, a diff's header, and dash's errors.
  [/^([\s>❯]{0,20})\d+ {0,3}([|│])/g, '$1$2'],
  [/^(\s{1,20})\d+:\d+ {1,20}(?=error|warning)/g, '$1'],
  [/^@@ -[\d,]+ \+[\d,]+ @@/g, '@@'],
  [/^(\S{0,200}sh): \d+:/g, '$1:'],
];

/**
 * `text` without line numbers, which send an agent to where a failure shows rather than to its cause.
 * Ports, times, JSON and indentation are left as they are. `isFile` knows files that have no telling extension.
 */
export function stripLineNumbers(text: string, isFile: (name: string) => boolean = () => false): string {
  const namesFile = (name: string): boolean =>
    !/^\w+:\/\/[^/]*$/.test(name) && (SOURCE_FILE.test(name.slice(-40)) || /^node:\w/.test(name) || isFile(name));
  const lines = text.split('\n');
  return lines
    .map((line, index) => {
      // TypeScript's own frame has no bar, only a row of tildes beneath.
      const framed = /^ *~+ *$/.test(lines[index + 1] ?? '') ? line.replace(/^\d+/, (n) => ' '.repeat(n.length)) : line;
      const bare = withoutBrackets(framed, namesFile).replace(WORD, (word) => withoutPosition(word, namesFile));
      return SPELLINGS.reduce((rest, [pattern, left]) => rest.replace(pattern, left), bare);
    })
    .join('\n');
}

/** `a.ts(12,5)` and `A.java:[12,5]`. */
function withoutBrackets(line: string, namesFile: (name: string) => boolean): string {
  return line.replace(/\(\d+(?:, ?\d+){0,3}\)|:\[\d+(?:,\d+)?\]/g, (position, at: number) => {
    const name =
      line
        .slice(Math.max(0, at - 200), at)
        .split(/\s/)
        .at(-1) ?? '';
    // `assert.t(1)` and `Math.c(2, 3)` are calls: a position ends the line, or comes before a colon.
    const isCall =
      position.startsWith('(') &&
      !/^(:|\s*$| error| warning)/.test(line.slice(at + position.length, at + position.length + 10));
    return namesFile(name) && !isCall ? '' : position;
  });
}

/** `a.js:12:5`. */
function withoutPosition(word: string, namesFile: (name: string) => boolean): string {
  return word.replace(POSITION, (position, at: number) =>
    namesFile(word.slice(Math.max(0, at - 400), at).replace(/\?[\w=&.-]*$/, '')) ? '' : position,
  );
}
