import { isRecord } from '../../system/is-record.ts';
import { at, textAt } from '../fields.ts';
import { Memory } from '../memory.ts';
import type { Turn, TurnEnding, TurnResult } from '../session.ts';
import { promptWithRecap, type Setting } from '../setting.ts';
import { TimedSession } from '../timed-session.ts';
import type { TurnClock } from '../turn-clock.ts';
import { withEstimate } from '../usage.ts';
import { withApiKey } from './authenticate.ts';
import { CANCELLED, Exchange } from './exchange.ts';
import { failureEnding } from './failure.ts';
import { type Link, startLink } from './link.ts';
import { usageOfTurn } from './usage.ts';

/** How long a cancelled agent has to save its conversation and report its usage. */
const CANCEL_GRACE_MS = 2000;

/** An agent that speaks the Agent Client Protocol. Its process lives from one turn to the next. */
export class AcpSession extends TimedSession {
  private readonly memory: Memory;
  private link: Link | undefined;
  private clock: TurnClock | undefined;
  private exchange: Exchange | undefined;

  constructor(setting: Setting) {
    super(setting);
    this.memory = new Memory(setting);
  }

  get resumeToken(): string | undefined {
    return this.memory.token;
  }

  override async close(): Promise<void> {
    await super.close();
    await this.hangUp();
  }

  protected async play(turn: Turn, clock: TurnClock): Promise<TurnResult> {
    this.clock = clock;
    if (!this.link || this.link.connection.hasExited) {
      const started = await clock.whileBusy(() => this.start(turn, clock));
      if ('kind' in started) return { ending: started, answer: '', usage: { basis: 'unreported' } };
      if (!started.remembers) this.memory.forget();
      this.link = started;
    }
    const result = await this.prompt(this.link, this.memory.id ? turn.prompt : promptWithRecap(turn), clock);
    // A cancel does not stop Codex's running command, and an agent that failed is not to be trusted to recover.
    if (result.ending.kind !== 'finished' || clock.signal.aborted) await this.hangUp();
    return result;
  }

  private start(turn: Turn, clock: TurnClock): Promise<Link | TurnEnding> {
    return startLink(this.setting, {
      env: turn.env,
      signal: clock.signal,
      earlier: this.memory.id,
      listener: {
        notified: (method, params) => {
          const update = at(params, 'update');
          const isOurs = method === 'session/update' && at(params, 'sessionId') === this.link?.sessionId;
          if (isOurs && isRecord(update)) this.exchange?.read(update);
          else this.clock?.heard();
        },
        asked: (request) => this.exchange?.permit(request) ?? CANCELLED,
        logged: (line) => this.exchange?.readLog(line),
        broke: (error) => this.clock?.fail(error),
      },
    });
  }

  private async prompt({ connection, greeting, sessionId }: Link, text: string, clock: TurnClock): Promise<TurnResult> {
    const { agent } = this.setting.selection;
    const exchange = new Exchange(this.setting, clock);
    let grace: NodeJS.Timeout | undefined;
    const cancel = (): void => {
      connection.agent.notify('session/cancel', { sessionId }).catch(() => {});
      grace = setTimeout(() => void connection.child.stop(), CANCEL_GRACE_MS);
    };
    clock.signal.addEventListener('abort', cancel);
    this.exchange = exchange;
    let reply: unknown;
    let ending: TurnEnding;
    try {
      reply = await withApiKey(connection.agent, greeting, this.setting, () =>
        connection.agent.request('session/prompt', { sessionId, prompt: [{ type: 'text', text }] }),
      );
      ending = exchange.ending(textAt(reply, 'stopReason'));
    } catch (error) {
      ending = await failureEnding(agent, error, connection);
    }
    this.exchange = undefined;
    clock.signal.removeEventListener('abort', cancel);
    clearTimeout(grace);

    ending = clock.ending ?? ending;
    // A prompt that met a fault at once may never have entered the conversation.
    if (ending.kind !== 'fault' || exchange.hasUsedTools) this.memory.id = sessionId;
    const answer = exchange.answer.text;
    const usage = usageOfTurn(agent, reply, exchange.spending, this.memory);
    return withEstimate({ ending, answer, usage, denied: exchange.denied }, text);
  }

  private async hangUp(): Promise<void> {
    const { link } = this;
    this.link = undefined;
    await link?.connection.child.stop();
  }
}
