import { lintSource } from '@secretlint/core';
import { rules } from '@secretlint/secretlint-rule-preset-recommend';

export interface Key {
  value: string;
  /** Where it begins in the text. */
  index: number;
  format: string;
  /** It may well be meant to be seen, as a browser's API key or a development database's password is. */
  doubtful: boolean;
}

/** Formats that secretlint's set leaves out. */
const MORE_FORMATS = Object.entries({
  stripe: /\b[rs]k_live_[A-Za-z0-9]{20,}/g,
  gitlab: /\bglpat-[\w-]{20,}/g,
  aws: /\b(?:AKIA|ASIA)[A-Z0-9]{16}\b/g,
  huggingface: /\bhf_[A-Za-z0-9]{34}\b/g,
  // An Ed25519 key is shorter than any that it looks for.
  privatekey: /-----BEGIN PRIVATE KEY-----(?:\s|\\[rn])+MC4CAQAw[\w+/]{56}/g,
  google: /\bAIza[\w-]{35}(?![\w-])/g,
});
const DOUBTFUL = ['basicauth', 'database-connection-string', 'google'];
const PLACEHOLDER = /x{8}|0{12}|\*{4}|example|your[_-]|placeholder/i;
const LOCAL_OR_VARIABLE = /@([\w-]+|127[\d.]+|[\w.-]+\.(test|local|invalid|internal))([^\w.-]|$)|[$<{%]/;

/** The keys of a known format in `text`. */
export async function findKeys(text: string): Promise<Key[]> {
  // Without that rule, a comment in the text cannot turn the others off.
  const used = rules.filter(({ meta }) => !meta.id.endsWith('filter-comments'));
  const { messages } = await lintSource({
    source: { content: text, filePath: 'added.txt', contentType: 'text' },
    options: { config: { rules: used.map((rule) => ({ id: rule.meta.id, rule })) }, noPhysicFilePath: true },
  });
  const found = [
    ...messages.map(({ ruleId, range: [index, end] }) => ({
      value: text.slice(index, end),
      index,
      format: ruleId.replace('@secretlint/secretlint-rule-', ''),
    })),
    ...MORE_FORMATS.flatMap(([format, pattern]) =>
      Array.from(text.matchAll(pattern), ({ 0: value, index }) => ({ value, index, format })),
    ),
  ];
  return found
    .map((key) => ({ ...key, doubtful: DOUBTFUL.includes(key.format) }))
    .filter(({ value, doubtful }) => !PLACEHOLDER.test(value) && !(doubtful && LOCAL_OR_VARIABLE.test(value)));
}
