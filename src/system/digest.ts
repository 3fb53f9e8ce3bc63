import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';

/** In hex. */
export function sha256(content: string | Uint8Array): string {
  return createHash('sha256').update(content).digest('hex');
}

/** The start of it, for a name. */
export function digest(text: string | Uint8Array, length = 16): string {
  return sha256(text).slice(0, length);
}

/** The whole of it for a file, which may be larger than memory. */
export async function sha256OfFile(path: string | Buffer): Promise<string> {
  const hash = createHash('sha256');
  for await (const chunk of createReadStream(path)) hash.update(chunk);
  return hash.digest('hex');
}
