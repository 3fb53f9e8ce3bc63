/** One simple command of a shell line, as far as it can be read without running it. */
export interface SimpleCommand {
  /** The program and its arguments, unquoted, without the assignments and keywords that lead up to them. */
  words: string[];
  /** It reads another command's output. */
  piped: boolean;
}

const TOKEN =
  /#[^\n]*|\|\||&&|\d*[<>]&[\d-]|\$\(|[|;&\n()`]|(?:[^\s|;&()`'"\\$]|\$(?!\()|\\[\s\S]|'[^']*'|"(?:[^"\\]|\\[\s\S])*")+/g;
const SEPARATOR = /^(\|\||&&|\$\(|[|;&\n()`])$/;
const LEADING = /^([A-Za-z_]\w*=|(!|\{|\}|if|then|elif|else|fi|while|until|do|done|exec|time|env|cross-env)$)/;
const LONGEST_SCRIPT = 100_000;

/** The simple commands of a line or a script, in order. */
export function simpleCommands(script: string): SimpleCommand[] {
  const commands: SimpleCommand[] = [{ words: [], piped: false }];
  for (const [token] of script.slice(0, LONGEST_SCRIPT).replaceAll('\\\n', ' ').matchAll(TOKEN)) {
    const words = commands.at(-1)?.words ?? [];
    if (SEPARATOR.test(token)) commands.push({ words: [], piped: token === '|' });
    else if (token.startsWith('#') || (words.length === 0 && LEADING.test(token))) continue;
    else words.push(unquote(token));
  }
  return commands.filter(({ words }) => words.length > 0);
}

function unquote(word: string): string {
  return word.replace(/\\([\s\S])|'([^']*)'|"((?:[^"\\]|\\[\s\S])*)"/g, (_, escaped, single, double) => {
    return escaped ?? single ?? double.replace(/\\(["\\$`])/g, '$1');
  });
}
