import { join, resolve } from 'node:path';
import { createTwoFilesPatch } from 'diff';
import * as v from 'valibot';
import { stringify } from 'yaml';
import { selectionsOf } from '../../../agents/profiles.ts';
import type { Selection } from '../../../agents/session.ts';
import { isMapping, readLayer, type Settings } from '../../../config/layer.ts';
import { PROJECT_CONFIG, userConfigPath } from '../../../config/load.ts';
import { configSchema, type Scope } from '../../../config/schema.ts';
import { encodeText, readTextFile, type TextEncoding } from '../../../system/decode-text.ts';
import { RoundfixError } from '../../../system/errors.ts';
import { writeAtomic } from '../../../system/files.ts';
import type { Invocation } from '../../../system/invocation.ts';
import { whileLocked } from '../../../system/while-locked.ts';
import { parseYaml } from '../../../system/yaml.ts';
import { type ProfileEdits, withProfiles } from './edit.ts';
import { openProofSetting, type ProvenSelection, proveProfiles, requireCategory } from './show.ts';

export interface ProfileRequest {
  scope: Scope;
  /** YAML that holds whole profiles. */
  file?: string;
  /** One profile given on the command line. */
  typed?: { category: string; selections: Selection[] };
  remove: string[];
}

export interface ProfilePlan {
  path: string;
  before: string;
  after: string;
  encoding: TextEncoding | undefined;
  diff: string;
  replaced: string[];
  removed: string[];
  proofs: ProvenSelection[];
}

/** Works out the new config, and proves each selection that is to go into it. Writes nothing. */
export async function planProfiles(invocation: Invocation, request: ProfileRequest): Promise<ProfilePlan> {
  const { scope, file, typed } = request;
  const setting = await openProofSetting(invocation);
  if (scope === 'project' && !setting.inRepository) {
    throw new RoundfixError('preflight', `${invocation.cwd} is not in a git repository`, {
      hint: 'Change to your repository, or use --scope user.',
    });
  }
  const edits = {
    ...(file !== undefined && readProfiles(resolve(invocation.cwd, file), file)),
    ...(typed && { [requireCategory(typed.category)]: profileOf(typed.selections) }),
  };
  const removed = request.remove.map(requireCategory);
  const both = removed.find((category) => category in edits);
  if (both) throw new RoundfixError('usage', `${both} is both set and removed`, { hint: `Drop --remove ${both}.` });

  const path = scope === 'user' ? userConfigPath(invocation.env) : join(setting.root, PROJECT_CONFIG);
  const { text: before = '', encoding } = readTextFile(path) ?? {};
  const after = withProfiles(before, path, {
    ...edits,
    ...Object.fromEntries(removed.map((name) => [name, undefined])),
  });
  const profiles = Object.entries(v.parse(configSchema, { profiles: edits }).profiles).flatMap(([category, profile]) =>
    profile ? [{ category, selections: selectionsOf(profile) }] : [],
  );
  const diff = before === after ? '' : createTwoFilesPatch(path, path, before, after).replace(/^(Index:.*\n)?=+\n/, '');
  const proofs = await proveProfiles(profiles, setting);
  return { path, before, after, encoding, diff, replaced: Object.keys(edits), removed, proofs };
}

export function applyProfiles({ path, before, after, encoding }: ProfilePlan): Promise<void> {
  return whileLocked(path, () => {
    if ((readTextFile(path)?.text ?? '') !== before) {
      throw new RoundfixError('preflight', 'this file changed meanwhile', {
        file: path,
        hint: 'Run the same command again.',
      });
    }
    writeAtomic(path, encodeText(after, encoding));
  });
}

function profileOf(selections: Selection[]): object {
  const [preferred, ...fallbacks] = selections.map(({ agent, model, effort }) => ({
    runtime: agent,
    ...(model && { model }),
    ...(effort && { reasoning_effort: effort }),
  }));
  return { preferred, ...(fallbacks.length > 0 && { fallbacks }) };
}

/** The categories may stand at the top of the file, or under `profiles:` as in a config. */
function readProfiles(path: string, file: string): ProfileEdits {
  const refuse = (message: string): never => {
    const hint = 'Write it like a config: `profiles: { general: { preferred: { runtime: codex } } }`.';
    throw new RoundfixError('preflight', message, { file, hint });
  };
  const text = readTextFile(path, file)?.text ?? refuse('no such file');
  const { value } = parseYaml(text, file);
  if (!isMapping(value)) return refuse('it holds no profiles');
  // What a config would only warn about would here be a profile dropped in silence.
  const { profiles } = readLayer(
    { scope: 'user', file, text: 'profiles' in value ? text : stringify({ profiles: value }) },
    (warning) => {
      if (/ profiles\.(?!\w+\.deviation)/.test(warning)) refuse(warning.replace(/^config: | is ignored| \(.*\)$/g, ''));
    },
  );
  const entries = Object.entries(isMapping(profiles) ? profiles : {}).filter((entry): entry is [string, Settings] =>
    isMapping(entry[1]),
  );
  return entries.length > 0 ? Object.fromEntries(entries) : refuse('it holds no profiles');
}
