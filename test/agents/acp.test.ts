import { describe, expect, test } from 'vitest';
import { isRunning, Scratch, until } from '../support/scratch.ts';
import { SCRIPTED_ACP, sessionIn } from './sessions.ts';

const PROGRAMS = { claude: 'claude-agent-acp', codex: 'codex-acp', gemini: 'gemini', opencode: 'opencode' };

/** A session whose `play` makes the scripted agent run a function for its turn. */
async function acp(selection = {}, { quirks = '', scratch = new Scratch(), ...options } = {}) {
  const { agent = 'claude' } = selection;
  scratch.write({ [`../bin/${PROGRAMS[agent]}`]: SCRIPTED_ACP }).env.QUIRKS = quirks;
  const opened = await sessionIn(scratch, { ...selection, agent }, options);
  const play = (script, turn) => opened.ask(`(0, eval)(${JSON.stringify(`(${script})`)})`, turn);
  const sent = (method) =>
    scratch
      .notes('acp')
      .map(JSON.parse)
      .filter((message) => message.method === method)
      .map(({ params }) => params);
  return { ...opened, scratch, play, sent };
}

describe('an ACP session', () => {
  test('sets mode, model and effort, and offers neither files nor a terminal', async () => {
    const { play, sent } = await acp({ model: 'large', effort: 'high' });
    expect((await play(({ say }) => say('hi'))).ending).toEqual({ kind: 'finished' });
    expect(sent('initialize')).toMatchObject([
      { protocolVersion: 1, clientCapabilities: { fs: { writeTextFile: false }, terminal: false } },
    ]);
    expect(sent('session/set_mode')).toMatchObject([{ modeId: 'acceptEdits' }]);
    expect(sent('session/set_config_option')).toMatchObject([
      { configId: 'brain', value: 'large' },
      { configId: 'depth', value: 'high' },
    ]);
  });

  test.each([
    [{ model: 'lagre' }, '', 'it has no model "lagre"; it offers large, small'],
    [{ model: 'small', effort: 'high' }, '', 'it offers no choice of reasoning effort'],
    [{ agent: 'gemini', model: 'large' }, 'model-list', 'it has no model "large"; it offers small'],
  ])('refuses %j before any prompt', async (selection, quirks, message) => {
    const { play, sent } = await acp(selection, { quirks });
    expect((await play(() => {})).ending.fault).toMatchObject({
      kind: 'selection',
      message: expect.stringContaining(message),
    });
    expect(sent('session/prompt')).toEqual([]);
  });

  test('keeps notices and stray output out of the answer, and sums up each tool call once', async () => {
    const { play, activity, payloads } = await acp();
    const { answer } = await play(({ say, update }) => {
      const path = `${process.cwd()}/src/a b.ts`;
      process.stdout.write('a banner\n[1]\n{"id":99,"result":{}}\n');
      say('[MODE_UPDATE] autoEdit');
      say('Look');
      say('ing.');
      update('a_kind_from_the_future', {});
      update('tool_call', { toolCallId: '1', kind: 'read', status: 'completed', locations: [{ path }] });
      update('tool_call', { toolCallId: '2', kind: 'edit', title: 'Edit' });
      update('tool_call_update', {
        toolCallId: '2',
        content: [{ type: 'diff', path, oldText: 'a\nb\n', newText: 'a\nc\nd\n' }],
      });
      update('tool_call_update', { toolCallId: '2', status: 'completed', content: [] });
      update('tool_call', { toolCallId: '3', kind: 'execute', rawInput: { command: `\x1b[31mnode ${path}\n` } });
      update('tool_call_update', { toolCallId: '3', status: 'completed' });
      say('BLOCKED: no key');
      say('**Warning:** something', { _meta: { claudeCode: { kind: 'informational' } } });
    });
    expect(answer).toBe('Looking.\n\nBLOCKED: no key');
    expect(activity).toEqual(['read src/a b.ts', 'edit src/a b.ts (+2/-1)', 'run node src/a b.ts']);
    expect(payloads.join('')).toMatch(/a banner.*a_kind_from_the_future/s);
  });

  test.each([
    [false, 'do-allow_once do-reject_once'],
    [true, 'do-allow_once do-allow_once'],
  ])('with full access %s, answers for an edit inside and one outside: %s', async (fullAccess, answers) => {
    const { play } = await acp({}, { fullAccess });
    const { answer } = await play(async ({ say, askPermission }) => {
      const edit = (path) => askPermission({ toolCallId: path, kind: 'edit', locations: [{ path }] });
      say(`${await edit('a.txt')} ${await edit('../a.txt')}`);
    });
    expect(answer).toBe(answers);
  });

  test('charges each turn its own cost, and hears no replay, even in a new process', async () => {
    const costing = (amount) => `({ update, say }) => {
      update('usage_update', { used: 9, size: 99, cost: { amount: ${amount}, currency: 'USD' } });
      say('new');
      return { usage: { inputTokens: 10, outputTokens: 5, thoughtTokens: 2, cachedReadTokens: 20, totalTokens: 35 } };
    }`;
    const first = await acp();
    expect((await first.play(costing(0.1))).usage).toEqual({
      basis: 'turn',
      inputTokens: 10,
      outputTokens: 3,
      thoughtTokens: 2,
      cachedReadTokens: 20,
      tokens: 35,
      costUsd: 0.1,
    });
    expect((await first.play(costing(0.3))).usage.costUsd).toBe(0.2);
    await first.session.close();

    const earlier = { scratch: first.scratch, resumeToken: first.session.resumeToken };
    const resumed = await acp({}, earlier);
    expect(await resumed.play(costing(0.7), { recap: 'RECAP' })).toMatchObject({
      answer: 'new',
      usage: { costUsd: 0.4 },
    });
    expect(JSON.stringify(resumed.sent('session/prompt'))).not.toContain('RECAP');

    const forgetful = await acp({}, { ...earlier, quirks: 'forgetful' });
    expect((await forgetful.play(costing(0.5), { recap: 'RECAP' })).usage.costUsd).toBe(0.5);
    expect(forgetful.sent('session/prompt').at(-1).prompt[0].text).toMatch(/^RECAP\n/);
  });

  test('keeps a long replayed history out of the next answer', async () => {
    const first = await acp();
    await first.play(({ say }) => say('APPROVED'));
    await first.session.close();
    const { scratch, session } = first;
    const resumed = await acp({}, { scratch, resumeToken: session.resumeToken, quirks: 'long-history' });
    const { answer } = await resumed.play(({ say }) => new Promise((done) => setTimeout(() => done(say('new')), 100)));
    expect([answer, resumed.sent('session/load').length]).toEqual(['new', 1]);
  });

  test('tells an error that ends a turn normally from an answer that speaks of one', async () => {
    const { play } = await acp({ agent: 'codex' });
    expect((await play(({ say }) => say('I handled 429 Too Many Requests.'))).ending.kind).toBe('finished');
    const { ending, usage } = await play(({ say, update }) => {
      say('The user is not logged in there.');
      update('session_info_update', { _meta: { codex: { threadStatus: { type: 'systemError' } } } });
      say('exceeded retry limit, last status: 429');
    });
    expect([ending.fault.kind, usage]).toEqual(['rate-limit', { basis: 'unreported' }]);
  });

  test('reports a crash with its stderr, and starts again for the next turn', async () => {
    const { play } = await acp();
    const { ending } = await play(
      () => process.stderr.write('out of cheese', () => process.exit(3)) && new Promise(() => {}),
    );
    expect(ending).toEqual({ kind: 'failed', message: 'claude exited with code 3: out of cheese', cause: 'crash' });
    expect((await play(({ say }) => say('back'))).answer).toBe('back');
  });

  test('gives up on OpenCode when its log says that it is retrying a spent quota', async () => {
    const { play } = await acp({ agent: 'opencode' });
    const { ending } = await play(({ cancelled }) => {
      console.error('level=ERROR message="stream error" small=false error.error="You exceeded your current quota."');
      return cancelled;
    });
    expect(ending.fault.kind).toBe('quota');
  });

  test('ends a silent turn, even if the agent ignores the cancel', async () => {
    const { play, sent } = await acp({}, { idleTimeoutMs: 50 });
    expect((await play(() => new Promise(() => {}))).ending).toEqual({ kind: 'idle' });
    expect(sent('session/new')).toHaveLength(1);
  });

  test('leaves no command running after an interrupt', async () => {
    const { play, activity } = await acp();
    const stop = new AbortController();
    const turn = play(
      ({ spawn, update, cancelled }) => {
        const { pid } = spawn('sleep', ['300'], { detached: true, stdio: 'ignore' });
        update('tool_call', { toolCallId: '1', kind: 'execute', rawInput: { command: String(pid) } });
        return cancelled;
      },
      { signal: stop.signal },
    );
    const pid = (await until(() => activity[0])).split(' ')[1];
    stop.abort(new Error('enough'));
    await expect(turn).rejects.toThrow('enough');
    expect(isRunning(pid)).toBe(false);
  });

  test('that dies as it starts is started once more', async () => {
    const { play } = await acp({ command: 'if mkdir "$SCRATCH/once"; then exit 1; fi; exec claude-agent-acp' });
    expect(await play(({ say }) => say('hi'))).toMatchObject({ ending: { kind: 'finished' }, answer: 'hi' });
  });

  test.each([
    ['no-such-program', 'spawn', 'not found'],
    ['echo usage; exit 0', 'spawn', 'no ACP handshake'],
    ['QUIRKS=needs-login claude-agent-acp', 'login', 'Authentication required'],
  ])('started as `%s` is a %s fault', async (command, kind, message) => {
    const { play } = await acp({ command });
    expect((await play(() => {})).ending.fault).toMatchObject({ kind, message: expect.stringContaining(message) });
  });
});
