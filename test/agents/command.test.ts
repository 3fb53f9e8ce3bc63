import { describe, expect, test } from 'vitest';
import { locateOwnScript } from '../../src/agents/own-script.ts';
import { implement, projectWith } from '../support/implementing.ts';
import { isRunning, Scratch } from '../support/scratch.ts';
import { sessionIn } from './sessions.ts';

async function runs(command, turn = {}, options = {}) {
  const scratch = new Scratch().write({
    '.roundfixrc.yml': JSON.stringify({ agents: { mine: { command } } }),
    'plain.txt': '',
  });
  const { ask } = await sessionIn(scratch, { agent: 'mine', model: 'big' }, options);
  return ask('the prompt', turn);
}

describe('a command agent', () => {
  test('gets the recap, the prompt and the variables, and its tokens are marked as estimated', async () => {
    expect(await runs('cat; echo " $ROUNDFIX_MODEL $A"', { recap: 'before', env: { A: 'a' } })).toEqual({
      ending: { kind: 'finished' },
      answer: 'before\n\nthe prompt big a\n',
      usage: { basis: 'unreported', tokens: 11, estimated: true },
    });
  });

  test.each([
    ['./missing.sh', 'spawn'],
    ['./plain.txt', 'spawn'],
    ['echo "Not logged in. Please run /login" >&2; exit 1', 'login'],
    ['echo "Error: 429 Too Many Requests" >&2; exit 1', 'rate-limit'],
    ['echo "You have hit your usage limit" >&2; exit 1', 'quota'],
    ['echo "write: No space left on device" >&2; exit 1', 'disk'],
    [`node -e "throw Object.assign(new Error('no'), { status: 529 })"`, 'service'],
    [`printf 'Error: 429 {\\n "error": {\\n  "type": "x"\\n }\\n}' >&2; exit 1`, 'rate-limit'],
    ['echo "API Error: 529 busy"; exit 1', 'service'],
    ['echo "You have hit your limit · resets 3pm"; exit 1', 'quota'],
    ['echo "The endpoint answers with status 503"; exit 1', 'failed'],
    ['echo "rate limit exceeded"; exit 1', 'failed'],
    ['echo "not ok 3 - says: not logged in" >&2; exit 1', 'failed'],
    ['echo "could not edit quota.js, line 429" >&2; exit 1', 'failed'],
    ['echo "rate limit exceeded, retrying" >&2', 'finished'],
  ])('`%s` ends as %s', async (command, kind) => {
    const { ending } = await runs(command);
    expect(ending.fault?.kind ?? ending.kind).toBe(kind);
  });

  test('leaves nothing running', async () => {
    const { answer } = await runs('sleep 300 >/dev/null 2>&1 & echo $!');
    expect(isRunning(Number(answer))).toBe(false);
  });

  test('is stopped when its output cannot be kept', async () => {
    const onPayload = () => {
      throw new Error('disk full');
    };
    await expect(runs('echo hi; sleep 300', {}, { onPayload })).rejects.toThrow('disk full');
  });

  test('may be an uncommitted script, named by a relative path', async () => {
    const project = projectWith({ a: {} }, { config: { agents: { scripted: { command: './scripts/my-agent.sh' } } } });
    project.write({ 'scripts/my-agent.sh': '#!/bin/sh\necho a > a.txt\n' });
    expect(await implement(project)).toMatchObject({ code: 0 });
    expect(project.git('show', 'HEAD:a.txt')).toBe('a');
  });

  test("runs the workspace's script only while that is the checkout's too, and never has its arguments moved", () => {
    const scratch = new Scratch().write({ 'c/same': '1', 'w/same': '1', 'c/old': '1', 'w/old': '2', 'c/a b': '' });
    const located = (command) =>
      locateOwnScript(command, scratch.path('w'), scratch.path('c')).replace(scratch.dir, '');
    expect(['./same old', 'A=1 ./old x', 'node old', '"./a b" -v', 'sed -i s/a/b/ ./old', 'old'].map(located)).toEqual([
      './same old',
      'A=1 /c/old x',
      'node /c/old',
      "'/c/a b' -v",
      'sed -i s/a/b/ ./old',
      'old',
    ]);
  });
});

describe('a plain claude', () => {
  const claudeThat = (script) => {
    const scratch = new Scratch().write({ '../wrapper': `#!/bin/sh\n${script}\n` });
    scratch.env.RABADON_CLAUDE_BIN = scratch.path('../wrapper');
    return sessionIn(scratch, { agent: 'claude' });
  };
  const printing = (...events) => events.map((event) => `echo '${JSON.stringify(event)}'`).join('\n');
  const INIT = { type: 'system', subtype: 'init', session_id: 's1' };

  test('may be a wrapper that answers in plain text', async () => {
    const { ask } = await claudeThat('echo Fixed it.');
    expect(await ask('go')).toMatchObject({
      ending: { kind: 'finished' },
      answer: 'Fixed it.',
      usage: { estimated: true },
    });
  });

  test('says when its limit lifts', async () => {
    const { ask } = await claudeThat(
      printing(
        INIT,
        { type: 'rate_limit_event', rate_limit_info: { status: 'rejected', resetsAt: 2e9 } },
        { type: 'result', subtype: 'success', is_error: true, result: 'You have hit your limit' },
      ),
    );
    expect((await ask('go')).ending.fault).toMatchObject({ kind: 'quota', resetsAt: 2e12 });
  });

  test('has not finished if it exits 0 with no result', async () => {
    const { ask } = await claudeThat(printing(INIT));
    expect((await ask('go')).ending).toEqual({ kind: 'failed', message: 'claude ended in mid-turn', cause: 'crash' });
  });
});
