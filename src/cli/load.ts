// The bundle is a few large parts, each of which is loaded through here. Compiling them anew at every start would take
// longer than most commands work, so the build leaves their bytecode beside them.
import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { Script } from 'node:vm';

const loaded = new Map<string, { exports: object }>();

/** Another Node finds none, and compiles the source as it goes. */
export const bytecodeOf = (file: string): string => `${file}.${process.version}-${process.platform}-${process.arch}`;

export function compile(file: string): Script {
  const cachedData = existsSync(bytecodeOf(file)) ? readFileSync(bytecodeOf(file)) : undefined;
  return new Script(readFileSync(file, 'utf8'), { filename: file, cachedData });
}

/** A part's source is one function, which takes what a CommonJS module is given. */
export function load(part: string): object {
  const known = loaded.get(part);
  if (known) return known.exports;
  const [file, module] = [join(import.meta.dirname, 'parts', `${part}.js`), { exports: {} }];
  loaded.set(part, module);
  compile(file).runInThisContext()(module, module.exports, createRequire(file), file, dirname(file));
  return module.exports;
}
