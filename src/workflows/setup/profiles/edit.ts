import { isDeepStrictEqual } from 'node:util';
import { type Document, isMap, isNode, isScalar, isSeq, parseDocument } from 'yaml';
import { isMapping, type Settings } from '../../../config/layer.ts';
import { splitLines, withLineEndsOf } from '../../../documents/line-ends.ts';
import { RoundfixError } from '../../../system/errors.ts';
import { parseYaml } from '../../../system/yaml.ts';

/** By category. Undefined removes one. */
export type ProfileEdits = Record<string, object | undefined>;

/** A config with some profiles replaced. Its comments stay, and so does every byte outside `profiles:` where it can. */
export function withProfiles(text: string, file: string, edits: ProfileEdits): string {
  const before = settingsIn(text, file);
  const merged = Object.entries({ ...(isMapping(before.profiles) && before.profiles), ...edits });
  const profiles = Object.fromEntries(merged.filter(([, profile]) => profile !== undefined));
  if (isDeepStrictEqual(profiles, before.profiles ?? {})) return text;

  for (const edit of [editSection, editDocument]) {
    try {
      const edited = edit(text, profiles);
      if (isDeepStrictEqual(settingsIn(edited, file), { ...before, profiles })) return edited;
    } catch {
      // Anchors and flow style may tie the section to the rest of the file.
    }
  }
  throw new RoundfixError('preflight', 'this profile cannot be changed without changing what shares its YAML anchor', {
    file,
    hint: 'Edit the file by hand, then run `roundfix profiles validate`.',
  });
}

function settingsIn(text: string, file: string): Settings {
  const { value } = parseYaml(text, file);
  return isMapping(value) ? value : {};
}

function editSection(text: string, profiles: Settings): string {
  const lines = splitLines(text);
  const start = lines.findIndex((line) => /^(["']?)profiles\1\s*:/.test(line));
  if (start < 0) {
    const gap = text === '' ? '' : text.endsWith('\n') ? '\n' : '\n\n';
    return text + withLineEndsOf(text, gap + editDocument('', profiles));
  }
  const next = lines.findIndex((line, index) => index > start && /^[^\s#]/.test(line));
  const last = lines.findLastIndex(
    (line, index) => index >= start && (next < 0 || index < next) && /^\s*[^\s#]/.test(line),
  );
  const section = withLineEndsOf(text, editDocument(lines.slice(start, last + 1).join(''), profiles));
  return [...lines.slice(0, start), section, ...lines.slice(last + 1)].join('');
}

function editDocument(text: string, profiles: Settings): string {
  const document: Document = parseDocument(text.replace(/\r\n?/g, '\n'), { merge: true });
  const indent = /^( +)[^\s#-]/m.exec(text)?.[1]?.length ?? 2;
  update(document, ['profiles'], profiles);
  return withLineEndsOf(text, document.toString({ indent, lineWidth: 0 }));
}

/** Changes nodes in place, since comments hang on them. */
function update(document: Document, path: (string | number)[], value: unknown): void {
  const node = document.getIn(path, true);
  const written = path.reduce<unknown>((data, step) => Object(data)[step], document.toJS());
  if (isDeepStrictEqual(written, value)) return;
  if (isMap(node) && isMapping(value) && node.items.length > 0) {
    node.items = node.items.filter(({ key }) => Object.hasOwn(value, String(key)));
    for (const [key, inner] of Object.entries(value)) update(document, [...path, key], inner);
  } else if (isSeq(node) && Array.isArray(value) && node.items.length > 0) {
    node.items = node.items.slice(0, value.length);
    for (const [index, inner] of value.entries()) update(document, [...path, index], inner);
  } else if (isScalar(node) && typeof value === 'string') {
    node.value = value;
  } else {
    const fresh = document.createNode(value);
    if (isNode(node)) fresh.commentBefore = [node.commentBefore, node.comment].filter(Boolean).join('\n');
    document.setIn(path, fresh);
  }
}
