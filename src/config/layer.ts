import * as v from 'valibot';
import type { TextEncoding } from '../system/decode-text.ts';
import { RoundfixError } from '../system/errors.ts';
import { nearest } from '../system/nearest.ts';
import { describeStrays, SAVE_AS_UTF8, strayIn } from '../system/stray-bytes.ts';
import { oneLine } from '../system/text.ts';
import { type ParsedYaml, parseYaml, type YamlPath } from '../system/yaml.ts';
import { configSchema, type Scope } from './schema.ts';
import { keyNames, type Shape, shapeOfKey } from './shape.ts';

export type Settings = Record<string, unknown>;

/** One config file. */
export interface ConfigFile {
  scope: Scope;
  file: string;
  text: string;
  encoding?: TextEncoding;
}

interface Reading extends ConfigFile {
  yaml: ParsedYaml;
  warn(message: string): void;
  unknownKeys: number;
}

const MAX_UNKNOWN_KEYS = 20;
const TAKES_A_COMMAND = /\.(verification|check|command|run|bootstrap|reset|format|autofix|verify_real_deps)$/;
const REPLACED_BY = new Map([
  ['resolve.concurrent', 'worktree.concurrency'],
  ['defaults.model', 'profiles.<category>.preferred.model'],
]);
const OLD_BOOLEANS = new Map([
  ['yes', true],
  ['on', true],
  ['no', false],
  ['off', false],
]);

export function isMapping(value: unknown): value is Settings {
  return typeof value === 'object' && value !== null && Object.getPrototypeOf(value) === Object.prototype;
}

/** The keys that one file sets, proven valid and otherwise as written. */
export function readLayer(source: ConfigFile, warn: (message: string) => void): Settings {
  const reading = { ...source, yaml: parseYaml(source.text, source.file), warn, unknownKeys: 0 };
  const settings = conform(reading.yaml.value ?? {}, configSchema, [], reading);
  const stray = describeStrays(source.encoding?.strays ?? []);
  if (stray) warn(`config: ${stray.message} (${source.file}:${stray.line})`);
  if (reading.unknownKeys > MAX_UNKNOWN_KEYS) {
    warn(`config: ${reading.unknownKeys - MAX_UNKNOWN_KEYS} more unknown keys are ignored (${source.file})`);
  }
  const [issue] = v.safeParse(configSchema, settings, { abortEarly: true }).issues ?? [];
  if (issue) throw badValue(issue.path?.map(({ key }) => pathStep(key)) ?? [], issue, reading);
  return isMapping(settings) ? settings : {};
}

/** Drops what is empty or not ours, and reads each scalar as the kind of value that its key takes. */
function conform(value: unknown, shape: Shape, path: YamlPath, reading: Reading): unknown {
  const { item } = shape;
  if (item && Array.isArray(value)) return value.map((each, index) => conform(each, item, [...path, index], reading));
  if (shape.entries || shape.value) {
    // valibot would take a list for a mapping with numbered keys.
    if (!isMapping(value)) throw badValue(path, { message: 'a mapping', input: value }, reading);
    return conformKeys(value, shape, path, reading);
  }
  if (typeof value === 'string') {
    refuseStray(value, path, reading);
    return readText(value, shape.type);
  }
  // `verification: true` names a program, and `model: 5.10` is not 5.1.
  const isBare = typeof value === 'number' || typeof value === 'boolean';
  return isBare && shape.type === 'string' ? (reading.yaml.sourceOf(path) ?? String(value)) : value;
}

function refuseStray(text: string, path: YamlPath, { encoding, file }: Reading): void {
  const stray = strayIn(text, encoding?.strays ?? []);
  if (!stray || !TAKES_A_COMMAND.test(dotted(path))) return;
  const where = { file, line: stray.line, hint: SAVE_AS_UTF8 };
  throw new RoundfixError('preflight', `${dotted(path)} holds a byte that is not UTF-8`, where);
}

function readText(text: string, wanted: string): unknown {
  if (wanted === 'boolean') return OLD_BOOLEANS.get(text.toLowerCase()) ?? text;
  if (wanted === 'number') return /^\d+(\.\d+)?$/.test(text) ? Number(text) : text;
  return wanted === 'picklist' ? text.toLowerCase() : text;
}

function conformKeys(mapping: Settings, shape: Shape, parent: YamlPath, reading: Reading): Settings {
  const kept = Object.entries(mapping).flatMap(([name, value]): [string, unknown][] => {
    const path = [...parent, name];
    const key = dotted(path);
    const inner = shapeOfKey(shape, name);
    const warn = (message: string): [] => {
      reading.warn(`config: ${message} (${reading.file}:${reading.yaml.lineOf(path)})`);
      return [];
    };
    if (REPLACED_BY.has(key)) {
      reading.warn(`config: ${key} is deprecated and ignored; use ${REPLACED_BY.get(key)}`);
      return [];
    }
    if (!inner && ++reading.unknownKeys > MAX_UNKNOWN_KEYS) return [];
    if (!inner) return warn(`unknown key ${key} is ignored${suggestion(name, shape, parent)}`);
    if (key === 'runs.max_active' && reading.scope === 'project') {
      return warn(`${key} is ignored in a project; set it in ~/.roundfix/config.yml`);
    }
    if (key === 'repair.mode' && !v.is(inner, value)) {
      warn(`${key} is ${shown(value)}, not ask, auto-propose or off, so it is off`);
      return [[name, 'off']];
    }
    return value === null ? [] : [[name, conform(value, inner, path, reading)]];
  });
  return Object.fromEntries(kept);
}

function suggestion(name: string, shape: Shape, parent: YamlPath): string {
  const known = keyNames(shape);
  if (name.includes('.') && known.includes(name)) return '; write its parts as nested keys';
  const sibling = nearest(name, known);
  const key = sibling ? dotted([...parent, sibling]) : keyNames(configSchema).find((each) => each.endsWith(`.${name}`));
  return key ? `; did you mean ${key}?` : '';
}

function badValue(path: YamlPath, issue: { message: string; input: unknown }, reading: Reading): RoundfixError {
  const key = dotted(path) || 'the config';
  const written = reading.yaml.sourceOf(path);
  const found = written === undefined || typeof issue.input === 'object' ? shown(issue.input) : shown(written);
  const message = issue.input === undefined ? `${key} is missing` : `${key} must be ${issue.message}, not ${found}`;
  const hint =
    key === 'verification'
      ? 'The repository check goes under `defaults:`, as `verification: <command>`.'
      : 'Mend that key, then run `roundfix doctor` to check the config.';
  return new RoundfixError('preflight', message, { file: reading.file, line: reading.yaml.lineOf(path), hint });
}

function shown(value: unknown): string {
  if (value === null) return 'empty';
  if (typeof value === 'object') return Array.isArray(value) ? 'a list' : 'a mapping';
  return `"${oneLine(String(value), 60)}"`;
}

function pathStep(key: unknown): string | number {
  return typeof key === 'number' ? key : String(key);
}

function dotted(path: YamlPath): string {
  const steps = path.map((step, index) => (typeof step === 'number' ? `[${step}]` : index > 0 ? `.${step}` : step));
  return oneLine(steps.join(''), 120);
}
