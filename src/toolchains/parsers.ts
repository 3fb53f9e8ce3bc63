import { readFile } from 'node:fs/promises';
import { setFlagsFromString } from 'node:v8';
import { Language, Parser } from 'web-tree-sitter';
import { packagePath } from '../system/package-files.ts';

let started: Promise<void> | undefined;
const parsers = new Map<string, Promise<Parser>>();

/** The tree-sitter parser for a grammar, which is loaded on first use. */
export function parserFor(grammar: string): Promise<Parser> {
  const parser = parsers.get(grammar) ?? load(grammar);
  parsers.set(grammar, parser);
  return parser;
}

async function load(grammar: string): Promise<Parser> {
  started ??= start();
  await started;
  return new Parser().setLanguage(await Language.load(await readWasm(`tree-sitter-${grammar}`)));
}

async function start(): Promise<void> {
  // V8 would spend seconds on optimising a grammar's huge lexer, and the process cannot exit until it has.
  setFlagsFromString('--liftoff-only');
  await Parser.init({ wasmBinary: await readWasm('web-tree-sitter') });
}

function readWasm(name: string): Promise<Buffer<ArrayBuffer>> {
  return readFile(packagePath('dist', 'grammars', `${name}.wasm`));
}
