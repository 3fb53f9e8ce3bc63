import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { selectAgents } from '../../src/agents/profiles.ts';
import { loadConfigText } from '../../src/config/load.ts';
import { withProfiles } from '../../src/workflows/setup/profiles/edit.ts';
import { repository, Scratch } from '../support/scratch.ts';
import { SCRIPTED_ACP } from './sessions.ts';

const CONFIG = `# Our settings
defaults:
    verification:   'true'     # odd spacing

profiles:
  # The usual choice
  general:
    preferred:
      runtime: codex
      model: small # cheap
    fallbacks:
      - runtime: codex
        model: large

# About watch
watch: {max_rounds: 2}
`;
const project = () => repository({ '.roundfixrc.yml': CONFIG }).write({ '../bin/codex-acp': SCRIPTED_ACP });
const configure = (scratch, ...args) => scratch.roundfix('profiles', 'configure', '--scope', 'project', ...args);

describe('selecting agents', () => {
  const select = (text, choice = {}, installed = ['codex', 'gemini']) => {
    const { env } = new Scratch().write(Object.fromEntries(installed.map((name) => [`../bin/${name}`, '#!/bin/sh'])));
    return selectAgents(loadConfigText(text, { env, note() {} }), env, choice, 'docs');
  };

  test('a flag beats a profile, which beats the first installed', () => {
    expect(select(CONFIG, { agent: 'gemini' })).toEqual({ source: 'flag', selections: [{ agent: 'gemini' }] });
    expect(select(CONFIG)).toMatchObject({ source: 'project', selections: [{ model: 'small' }, { model: 'large' }] });
    expect(select('')).toEqual({ source: 'installed', selections: [{ agent: 'codex' }] });
  });

  test('an agent that is unknown or not there is refused', () => {
    expect(() => select('', { agent: 'constructor' })).toThrow('unknown agent "constructor"');
    expect(() => select(CONFIG, {}, ['gemini'])).toThrow('agent not installed: codex');
    expect(() => select('', {}, [])).toThrow('no coding agent is installed');
  });
});

test('show says where a profile comes from', async () => {
  const scratch = project();
  expect((await scratch.roundfix('profiles', 'show', '--category', 'qa')).stdout).toBe(`Category: qa
Profile source: project
Profile inherited from: general
Preferred Selection: codex / small / default
Fallback Chain:
  1. codex / large / default
`);
  const { schema, profiles } = JSON.parse((await scratch.roundfix('profiles', 'show', '--json')).stdout);
  expect([schema, profiles.length, profiles[0].inherited_from]).toEqual(['roundfix/profiles/v1', 10, null]);
  expect((await scratch.roundfix('profiles', 'show', '--category', 'nope')).code).toBe(2);
});

test('validate opens one session for each distinct selection', async () => {
  const scratch = project();
  expect((await scratch.roundfix('profiles', 'validate')).code).toBe(0);
  expect(scratch.read('../acp').match(/session\/new/g)).toHaveLength(2);
  scratch.write({ '.roundfixrc.yml': CONFIG.replace('large', 'huge') });
  expect(await scratch.roundfix('profiles', 'validate')).toMatchObject({
    code: 2,
    stdout: expect.stringContaining('codex / huge / default: failed'),
  });
});

describe('configure', () => {
  test('writes only what was proven and confirmed, and keeps every comment', async () => {
    const scratch = project().write({
      '../p.yml':
        'general:\n  preferred: {runtime: codex, model: large}\n  fallbacks: [{runtime: codex, model: large}]',
      '../typo.yml': 'profiles: {genral: {preferred: {runtime: codex}}}',
    });
    const codes = [];
    for (const args of [
      ['--agent', 'codex', '--model', 'huge', '--yes'],
      ['--file', '../typo.yml', '--yes'],
      ['--file', '../p.yml', '--dry-run'],
      ['--file', '../p.yml'],
    ]) {
      codes.push((await configure(scratch, ...args)).code);
    }
    expect([codes, scratch.read('.roundfixrc.yml')]).toEqual([[2, 2, 0, 1], CONFIG]);

    expect((await configure(scratch, '--file', '../p.yml', '--yes')).code).toBe(0);
    expect(scratch.read('.roundfixrc.yml')).toBe(CONFIG.replace('small', 'large'));
    expect(JSON.parse((await configure(scratch, '--remove', 'qa', '--json')).stdout).status).toBe('unchanged');
  });

  const one = { preferred: { runtime: 'x' } };
  const LAYOUTS = [
    '',
    '# only a comment',
    CONFIG,
    CONFIG.replaceAll('\n', '\r\n'),
    'profiles:\n',
    'profiles: {} # only a comment\n',
    '{"sandbox":"none"}',
    '---\nsandbox: none\n...\n',
    'x: &p {preferred: {runtime: y}}\nprofiles:\n  qa: *p\n',
  ];

  test('changes the profiles and nothing else, in any layout', () => {
    const selection = fc.record(
      { runtime: fc.constantFrom('a', 'no'), model: fc.constantFrom('1.10', 'a: #b', '') },
      { requiredKeys: ['runtime'] },
    );
    const profile = fc.record(
      { preferred: selection, fallbacks: fc.array(selection, { maxLength: 2 }) },
      { requiredKeys: ['preferred'] },
    );
    const edits = fc.dictionary(fc.constantFrom('general', 'qa'), fc.option(profile, { nil: undefined }));
    const holds = (text, drawn) => {
      const edit = structuredClone(drawn);
      const edited = withProfiles(text, 'f', edit);
      const [before, after] = [parse(text) ?? {}, parse(edited) ?? {}];
      expect({ ...after, profiles: { ...after.profiles } }).toEqual({
        ...before,
        profiles: { ...before.profiles, ...edit },
      });
      for (const comment of text.match(/# (Our|odd|About|only)/g) ?? []) expect(edited).toContain(comment);
    };
    fc.assert(fc.property(fc.constantFrom(...LAYOUTS), edits, holds), { seed: 1, numRuns: 150 });
  });

  test('never changes one profile through an anchor that it shares with another', () => {
    const text = 'profiles:\n  general: &p {preferred: {runtime: y}}\n  qa: *p\n';
    expect(parse(withProfiles(text, 'f', { qa: one })).profiles.general.preferred.runtime).toBe('y');
    expect(parse(withProfiles(text, 'f', { general: one })).profiles.qa.preferred.runtime).toBe('y');
  });
});
