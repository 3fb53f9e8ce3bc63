import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { describe, expect, test } from 'vitest';
import { landedSubjects } from '../support/implementing.ts';
import { TOKENS } from '../support/model-wire.ts';
import { CLIENTS, isLeftOut, isolation, realClient } from '../support/real-clients.ts';
import { BINARY, hasProgram, isRunning, repository, until } from '../support/scratch.ts';
import { specFiles } from '../support/spec-files.ts';
import { FAST_CLOCK, journalled } from '../support/unattended.ts';
import { sessionIn } from './sessions.ts';

const PER_REQUEST = TOKENS.input + TOKENS.cached + TOKENS.output;
const FAULTS = {
  login: 'is not logged in',
  quota: 'is out of quota',
  'rate-limit': 'hit a rate limit',
  service: 'got no answer',
};

const project = () => repository(specFiles({ greet: { verify: 'grep -x hello greeting.txt' } }));

for (const [program, { agent }] of Object.entries(CLIENTS)) {
  describe.skipIf(isLeftOut(program))(`the real ${program}`, () => {
    test('completes a Spec with a feedback turn', async () => {
      const scratch = project();
      const model = await realClient(scratch, program, [
        { write: 'greeting.txt', content: 'helo\n' },
        'My first answer.',
        { run: 'echo hello > greeting.txt' },
        'Mended.',
      ]);
      const { code, stderr } = await scratch.roundfix('implement', '--spec', 'demo');
      expect(code, stderr).toBe(0);
      expect(landedSubjects(scratch)).toHaveLength(1);
      expect(scratch.git('show', '--format=', '--name-only').split('\n')).toEqual([
        'greeting.txt',
        'specs/demo/greet.md',
      ]);
      expect(scratch.git('show', 'HEAD:greeting.txt')).toBe('hello');
      // The feedback came as the next message of the same conversation.
      expect(model.requests[2]).toMatch(/"role":"(assistant|model)".*My first answer.*grep -x hello/);
      expect(model.requests).toHaveLength(4);

      // OpenCode counts only a turn's last request.
      const usage = agent === 'opencode' ? { tokens: PER_REQUEST, estimated: true } : { tokens: 2 * PER_REQUEST };
      expect(journalled(scratch, 'turn-ended')).toMatchObject([
        { agent, attempt: 1, answer: 'My first answer.', usage },
        { agent, attempt: 2, answer: 'Mended.', usage },
      ]);
      expect(journalled(scratch, 'activity').map(({ summary }) => summary)).toEqual([
        expect.stringMatching(/^edit greeting\.txt( \(\+1\/-0\))?$/),
        'run echo hello > greeting.txt',
      ]);
    });

    test.skipIf(!hasProgram('bwrap'))('works inside the bubblewrap sandbox, and cannot write beyond it', async () => {
      const scratch = project().commit('sandbox', { '.roundfixrc.yml': 'sandbox: bubblewrap' });
      const steps = [{ run: `echo hello > greeting.txt; touch ${scratch.path('stray')}` }, 'Done.'];
      const model = await realClient(scratch, program, steps, { isolated: false });
      const [first, ...rest] = [...isolation(model), process.execPath, BINARY, 'implement', '--spec', 'demo'];
      await promisify(execFile)(first, rest, { cwd: scratch.dir, env: scratch.env });
      expect([scratch.git('show', 'HEAD:greeting.txt'), scratch.exists('stray')]).toEqual(['hello', false]);
    });

    test('continues in a new process, paying only for the new turn, and starts afresh if it has forgotten', async () => {
      const scratch = repository();
      const model = await realClient(scratch, program, ['One.', 'Two.', 'Three.']);
      const first = await sessionIn(scratch, { agent });
      const { usage } = await first.ask('FIRST PROMPT');
      await first.session.close();
      const { resumeToken } = first.session;

      const second = await sessionIn(scratch, { agent }, { resumeToken });
      const again = await second.ask('Again.', { recap: 'THE RECAP' });
      expect(again).toMatchObject({ ending: { kind: 'finished' }, answer: 'Two.', usage: { tokens: PER_REQUEST } });
      // The first turn may also have paid for a title.
      if (agent === 'claude') expect(again.usage.costUsd).toBeLessThanOrEqual(usage.costUsd);
      expect(model.requests[1].match(/FIRST PROMPT|THE RECAP/g)).toEqual(['FIRST PROMPT']);
      await second.session.close();

      const lost = JSON.stringify({ ...JSON.parse(resumeToken), id: '00000000-0000-4000-8000-000000000000' });
      const third = await sessionIn(scratch, { agent }, { resumeToken: lost });
      expect(await third.ask('Again.', { recap: 'THE RECAP' })).toMatchObject({
        answer: 'Three.',
        usage: { tokens: PER_REQUEST },
      });
      expect(model.requests[2].match(/FIRST PROMPT|THE RECAP/g)).toEqual(['THE RECAP']);
    });

    test.each(Object.keys(FAULTS))('has a %s error read as one', async (fail) => {
      const scratch = repository();
      await realClient(scratch, program, [{ fail }]);
      const { ending } = await (await sessionIn(scratch, { agent })).ask('Go.');
      expect(ending.fault, JSON.stringify(ending)).toMatchObject({
        kind: fail,
        message: expect.stringContaining(FAULTS[fail]),
      });
    });

    test('hands a Task to its fallback when out of quota, with no attempt lost', async () => {
      const scratch = project().agent('echo hello > greeting.txt');
      const general = { preferred: { runtime: agent }, fallbacks: [{ runtime: 'scripted' }] };
      scratch.commit('profile', { '.roundfixrc.yml': JSON.stringify({ profiles: { general } }) });
      await realClient(scratch, program, [{ fail: 'quota' }]);
      const { code, stderr } = await scratch.roundfix('implement', '--spec', 'demo');
      expect(code, stderr).toBe(0);
      expect(stderr).toContain(`${agent} is out of quota`);
      expect(scratch.notes('turns')).toEqual(['greet 1']);
    });

    test.skipIf(CLIENTS[program].optional)(
      'rides out a 529, a 429 and a full context, in its first attempt',
      async () => {
        const scratch = project();
        // Each lasts until the client has given up on it, so that it is Roundfix that tries again.
        const troubles = ['overload', 'rate-limit', 'context'];
        const work = [{ run: 'echo hello > greeting.txt' }, 'Done.'];
        const step = () => {
          const fail = troubles[journalled(scratch, 'turn-ended').length];
          return fail ? { fail } : work.shift();
        };
        await realClient(scratch, program, Array(40).fill(step));
        const { code, stderr } = await scratch.roundfix('implement', '--spec', 'demo', FAST_CLOCK);
        expect(code, stderr).toBe(0);
        expect(journalled(scratch, 'turn-ended')).toMatchObject([
          { attempt: 1, ending: 'fault', message: expect.stringContaining(FAULTS.service) },
          { attempt: 1, ending: 'fault', message: expect.stringContaining(FAULTS['rate-limit']) },
          { attempt: 1, ending: 'fault', message: expect.stringContaining('has filled its context') },
          { attempt: 1, ending: 'finished' },
        ]);
      },
    );

    test('leaves no command running after an interrupt', async () => {
      const scratch = repository();
      const sleeper = `sleep 300.${process.pid}${Date.now() % 1e6}`;
      await realClient(scratch, program, [{ run: `touch started; ${sleeper}` }]);
      const stop = new AbortController();
      const turn = (await sessionIn(scratch, { agent })).ask('Go.', { signal: stop.signal });
      const row = await until(() =>
        scratch
          .sh('ps -axo pid=,args=')
          .split('\n')
          .find((line) => line.endsWith(`${Number.parseInt(line, 10)} ${sleeper}`)),
      );
      stop.abort(new Error('enough'));
      await expect(turn).rejects.toThrow('enough');
      expect(isRunning(Number.parseInt(row, 10))).toBe(false);
    });

    test('passes the doctor with no request to its model, and has a made-up model refused', async () => {
      const scratch = repository();
      const model = await realClient(scratch, program);
      expect(await scratch.roundfix('doctor')).toMatchObject({
        code: 0,
        stdout: expect.stringContaining(`\n${agent}: ok (`),
      });
      expect(scratch.git('status', '--short', '--ignored')).toBe('');
      const refused = await scratch.roundfix(
        'profiles',
        'configure',
        '--scope',
        'user',
        '--agent',
        agent,
        '--model',
        'made-up',
        '--yes',
      );
      expect(refused).toMatchObject({
        code: 2,
        stdout: expect.stringContaining('it has no model "made-up"; it offers'),
      });
      expect(model.requests).toEqual([]);
    });

    test.skipIf(CLIENTS[program].optional)('sends the model and effort that were chosen', async () => {
      const scratch = repository();
      const model = await realClient(scratch, program, ['Done.']);
      const selection = { agent, model: agent === 'claude' ? 'sonnet' : 'gpt-5.5', effort: 'xhigh' };
      const flags = ['--agent', agent, '--model', selection.model, '--reasoning-effort', selection.effort];
      expect(await scratch.roundfix('profiles', 'configure', '--scope', 'user', ...flags, '--dry-run')).toMatchObject({
        code: 0,
      });
      await (await sessionIn(scratch, selection)).ask('Go.');
      expect(JSON.parse(model.requests[0]).model).toContain(selection.model);
      expect(model.requests[0]).toContain('"effort":"xhigh"');
    });

    test.skipIf(CLIENTS[program].optional)('fails the doctor when nobody is logged in', async () => {
      const scratch = repository();
      await realClient(scratch, program);
      scratch.env.ANTHROPIC_API_KEY = scratch.env.OPENAI_API_KEY = undefined;
      if (agent === 'codex') {
        const path = '../home/.codex/config.toml';
        scratch.write({ [path]: scratch.read(path).replace(/^env_key.*/m, 'requires_openai_auth = true') });
      }
      const { code, stdout } = await scratch.roundfix('doctor');
      expect([code, stdout]).toEqual([1, expect.stringContaining(`${agent}: failed (${agent} is not logged in`)]);
    });
  });
}
