import type { Activity } from '../activity.ts';
import type { AnswerText } from '../answer.ts';
import type { Fields } from '../fields.ts';
import type { Memory } from '../memory.ts';
import type { TurnEnding, Usage } from '../session.ts';
import type { Setting } from '../setting.ts';
import type { TurnClock } from '../turn-clock.ts';

/** What is known of a turn so far. A dialect fills it in, event by event. */
export interface Transcript {
  readonly agent: string;
  readonly answer: AnswerText;
  readonly activity: Activity;
  readonly clock: TurnClock;
  readonly memory: Memory;
  /** The tool calls that the client did not allow. */
  readonly denied: string[];
  /** Whether the client got as far as opening the conversation. */
  started: boolean;
  usage: Usage;
  /** The client's own word on how the turn ended. */
  ending?: TurnEnding;
  /** When a limit that it has run into lifts. */
  resetsAt?: number;
}

/** How one client is started for a turn, and what its lines of JSON mean. */
export interface Dialect {
  args(setting: Setting, conversation: string | undefined): string[];
  read(event: Fields, transcript: Transcript): void;
}
