const crlf = (text) => text.replaceAll('\n', '\r\n');

/** The same text, as different editors save it. */
export const savedAs = {
  clean: (text) => text,
  crlf,
  cr: (text) => text.replaceAll('\n', '\r'),
  bom: (text) => `\ufeff${crlf(text)}`,
  'utf-16le': (text) => Buffer.from(`\ufeff${crlf(text)}`, 'utf16le'),
  'utf-16be': (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16(),
  'trailing spaces': (text) => text.replaceAll('\n', '  \n'),
  'no final newline': (text) => text.trimEnd(),
};
