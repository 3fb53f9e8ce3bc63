import { readFileSync, statSync } from 'node:fs';
import { getBOMEncoding, legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { RoundfixError } from './errors.ts';
import { ifExists } from './files.ts';
import { findStrays, restoreStrays, type Stray } from './stray-bytes.ts';

/** How a file is saved, so that an edit can be saved the same way. */
export interface TextEncoding {
  /** What its byte order mark says. A file without one is UTF-8. */
  mark: ReturnType<typeof getBOMEncoding>;
  strays: readonly Stray[];
}

export interface DecodedText {
  /** Without its byte order mark. Line ends are as they were written. */
  text: string;
  encoding: TextEncoding;
}

const LIMIT_BYTES = 4 * 1024 * 1024;

/** The text of a Markdown or config file, however its editor saved it. `file` names it in errors. */
export function decodeText(bytes: Uint8Array, file: string): DecodedText {
  checkSize(bytes.length, file);
  const text = legacyHookDecode(bytes, 'utf-8');
  if (text.includes('\0')) {
    throw new RoundfixError('preflight', 'this is not a text file, or its encoding is damaged', {
      file,
      hint: 'Save it as UTF-8, then try again.',
    });
  }
  const mark = getBOMEncoding(bytes);
  return { text, encoding: { mark, strays: mark?.startsWith('utf-16') ? [] : findStrays(bytes) } };
}

/** The reverse of `decodeText`. */
export function encodeText(text: string, { mark, strays }: TextEncoding = { mark: null, strays: [] }): Buffer {
  const marked = mark ? `\ufeff${text}` : text;
  if (mark === 'utf-16le') return Buffer.from(marked, 'utf16le');
  if (mark === 'utf-16be') return Buffer.from(marked, 'utf16le').swap16();
  return restoreStrays(Buffer.from(marked), strays);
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

/** Refuses a Markdown or config file that is too large to read. */
export function checkSize(size: number, file: string): void {
  if (size <= LIMIT_BYTES) return;
  throw new RoundfixError('preflight', 'this file is larger than the limit of 4 MiB', {
    file,
    hint: 'Make it smaller, then try again.',
  });
}
