import { isUtf8 } from 'node:buffer';
import { readFileSync, statSync } from 'node:fs';
import { RoundfixError } from './errors.ts';
import { ifExists } from './files.ts';

/** `latin1` stands for any bytes that are not Unicode, since it writes every one of them back unchanged. */
export type TextEncoding = 'utf8' | 'utf8-bom' | 'utf16le' | 'utf16be' | 'latin1';

export interface DecodedText {
  /** Without its byte order mark. Line ends are as they were written. */
  text: string;
  encoding: TextEncoding;
}

const LIMIT_BYTES = 4 * 1024 * 1024;
const MARK = '\ufeff';

/** The text of a Markdown or config file, however its editor saved it. `file` names it in errors. */
export function decodeText(bytes: Uint8Array, file: string): DecodedText {
  checkSize(bytes.length, file);
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const decoded = decode(buffer);
  if (!decoded || decoded.text.includes('\0')) {
    throw new RoundfixError('preflight', 'this is not a text file, or its encoding is damaged', {
      file,
      hint: 'Save it as UTF-8, then try again.',
    });
  }
  return decoded;
}

/** The reverse of `decodeText`. */
export function encodeText(text: string, encoding: TextEncoding): Buffer {
  switch (encoding) {
    case 'utf8':
      return Buffer.from(text);
    case 'utf8-bom':
      return Buffer.from(MARK + text);
    case 'utf16le':
      return Buffer.from(MARK + text, 'utf16le');
    case 'utf16be':
      return Buffer.from(MARK + text, 'utf16le').swap16();
    case 'latin1':
      // Only newly added text can lie outside Latin-1, and UTF-8 keeps it from being lost.
      return Buffer.from(
        text.replace(/[\u0100-\u{10ffff}]+/gu, (added) => Buffer.from(added).toString('latin1')),
        'latin1',
      );
  }
}

/** Reads and decodes the file at `path`; undefined where there is none. */
export function readTextFile(path: string, shownAs = path): DecodedText | undefined {
  const stats = ifExists(() => statSync(path));
  if (!stats) return undefined;
  if (!stats.isFile()) {
    throw new RoundfixError('preflight', 'this is not a regular file', {
      file: shownAs,
      hint: 'Replace it with a text file, then try again.',
    });
  }
  checkSize(stats.size, shownAs);
  return decodeText(readFileSync(path), shownAs);
}

/** Undefined where the bytes are not what their byte order mark says. */
function decode(buffer: Buffer): DecodedText | undefined {
  const mark = buffer.toString('hex', 0, 2);
  if (mark === 'fffe' || mark === 'feff') {
    if (buffer.length % 2 !== 0) return undefined;
    const units = Buffer.from(buffer.subarray(2));
    if (mark === 'fffe') return { text: units.toString('utf16le'), encoding: 'utf16le' };
    return { text: units.swap16().toString('utf16le'), encoding: 'utf16be' };
  }
  const text = buffer.toString();
  if (text.startsWith(MARK)) return isUtf8(buffer) ? { text: text.slice(1), encoding: 'utf8-bom' } : undefined;
  return isUtf8(buffer) ? { text, encoding: 'utf8' } : { text: buffer.toString('latin1'), encoding: 'latin1' };
}

/** Refuses a Markdown or config file that is too large to read. */
export function checkSize(size: number, file: string): void {
  if (size <= LIMIT_BYTES) return;
  throw new RoundfixError('preflight', 'this file is larger than the limit of 4 MiB', {
    file,
    hint: 'Make it smaller, then try again.',
  });
}
