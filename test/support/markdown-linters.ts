import { lint } from 'markdownlint/promise';
import { format } from 'prettier';

/** What Prettier and markdownlint, with no config, hold against a document. */
export async function complaintsAbout(text) {
  const formatted = await format(text, { parser: 'markdown' });
  const { document } = await lint({ strings: { document: text } });
  const rules = document.map(({ ruleNames, lineNumber }) => `${ruleNames[1]}: ${text.split('\n')[lineNumber - 1]}`);
  return formatted === text ? rules : [...rules, `Prettier makes\n${text}\ninto\n${formatted}`];
}
