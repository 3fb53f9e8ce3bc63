import { Activity } from '../activity.ts';
import { AnswerText } from '../answer.ts';
import { parseFields } from '../fields.ts';
import { Lines } from '../lines.ts';
import { Memory } from '../memory.ts';
import { runOnce } from '../one-shot.ts';
import type { Turn, TurnEnding, TurnResult } from '../session.ts';
import { promptWithRecap, type Setting } from '../setting.ts';
import { TimedSession } from '../timed-session.ts';
import type { TurnClock } from '../turn-clock.ts';
import { withEstimate } from '../usage.ts';
import { claude } from './claude.ts';
import { codex } from './codex.ts';
import type { Dialect, Transcript } from './dialect.ts';

const DIALECTS = { claude, codex };

/** A plain `claude` or `codex`, started once a turn and told which conversation to continue. */
export class HeadlessSession extends TimedSession {
  private readonly memory: Memory;
  private readonly dialect: Dialect;

  constructor(setting: Setting, client: keyof typeof DIALECTS) {
    super(setting);
    this.dialect = DIALECTS[client];
    this.memory = new Memory(setting);
  }

  get resumeToken(): string | undefined {
    return this.memory.token;
  }

  protected async play(turn: Turn, clock: TurnClock): Promise<TurnResult> {
    const conversation = this.memory.id;
    const input = conversation ? turn.prompt : promptWithRecap(turn);
    const transcript = this.newTranscript(clock);
    const lines = new Lines((line) => {
      const event = parseFields(line);
      if (event && 'type' in event) this.dialect.read(event, transcript);
      // A wrapper around the client may answer in plain text.
      else if (!transcript.started) transcript.answer.add(`${line}\n`);
    });
    const args = this.dialect.args(this.setting, conversation);
    const exit = await runOnce(this.setting, clock, {
      args,
      env: turn.env,
      input,
      onStdout: (text) => lines.add(text),
    });
    lines.flush();

    const ending = settle(exit, transcript);
    if (conversation && !transcript.started && ending.kind === 'failed' && !clock.signal.aborted) {
      this.memory.forget();
      return this.play(turn, clock);
    }
    const { answer, usage, denied } = transcript;
    return withEstimate({ ending, answer: answer.text, usage, denied }, input);
  }

  private newTranscript(clock: TurnClock): Transcript {
    const { selection, cwd, onActivity } = this.setting;
    return {
      agent: selection.agent,
      answer: new AnswerText(),
      activity: new Activity(cwd, onActivity),
      clock,
      memory: this.memory,
      denied: [],
      started: false,
      usage: { basis: 'unreported' },
    };
  }
}

/** The client's own word beats its exit code, which is 0 for some failures and says nothing of the others. */
function settle(exit: TurnEnding, { ending, started, agent }: Transcript): TurnEnding {
  if (ending) return ending;
  if (!started) return exit;
  if (exit.kind === 'finished') return { kind: 'failed', message: `${agent} ended in mid-turn`, cause: 'crash' };
  return exit.kind === 'failed' ? { ...exit, cause: 'crash' } : exit;
}
