import type { Command, Environment } from '../system/process.ts';

/** One way to staff a piece of work. With no model or effort, the agent's own default is used. */
export interface Selection {
  /** A built-in name such as `claude`, or one declared under `agents:` in config. */
  agent: string;
  model?: string;
  effort?: string;
  /** A shell command to start in place of the agent's own. It speaks that agent's protocol. */
  command?: string;
}

/** What one turn spent. A figure that the agent did not report is left out, never zero. */
export interface Usage {
  basis: 'turn' | 'request-sum' | 'unreported';
  /** Does not include cached tokens. */
  inputTokens?: number;
  outputTokens?: number;
  cachedReadTokens?: number;
  cachedWriteTokens?: number;
  thoughtTokens?: number;
  /** All of the above together. */
  tokens?: number;
  costUsd?: number;
  /** `tokens` is a floor: worked out from the length of the prompt and the answer, or from one request of several. */
  estimated?: boolean;
}

/** Trouble that is no fault of the work, and so never counts as an attempt. */
export type FaultKind = 'login' | 'quota' | 'rate-limit' | 'spawn' | 'service' | 'context' | 'disk' | 'selection';

export interface Fault {
  kind: FaultKind;
  message: string;
  hint: string;
  /** Whether it goes away by itself, so that waiting helps. */
  passes?: boolean;
  /** When a limit lifts, in epoch milliseconds, if the agent said. */
  resetsAt?: number;
}

export type TurnEnding =
  | { kind: 'finished' }
  /** It fell silent or ran out of time, and was stopped. What it wrote is still judged. */
  | { kind: 'idle' | 'timeout' }
  /** It gave up by itself. With no `cause`, its error is of no kind that we know. */
  | { kind: 'failed'; message: string; cause?: 'crash' | 'refusal' }
  | FaultEnding;

export interface FaultEnding {
  kind: 'fault';
  fault: Fault;
}

export interface TurnResult {
  ending: TurnEnding;
  /** What the agent said during this turn alone. A very long answer keeps its end. */
  answer: string;
  usage: Usage;
  /** The tool calls that it was not allowed to make. */
  denied?: readonly string[];
}

export interface Turn {
  prompt: string;
  /** All that was asked before, for an agent that turns out not to remember it. It goes in front of `prompt`. */
  recap?: string;
  /** Variables that change from turn to turn. Only agents started once a turn see them change. */
  env: Environment;
  timeoutMs?: number;
  /** Aborting stops the agent and makes `turn` throw the signal's reason. */
  signal: AbortSignal;
}

export interface AgentSession {
  /** What a later process needs to continue this conversation, once the agent has given it. */
  readonly resumeToken: string | undefined;
  /** Starts the agent if it is not running. Only an abort, or a failure of `onPayload`, throws. */
  turn(turn: Turn): Promise<TurnResult>;
  /** Ends the agent and all that it started. A later `turn` picks the conversation up again. */
  close(): Promise<void>;
}

export interface SessionOptions {
  /** The workspace. */
  cwd: string;
  /** The root of the user's checkout, where a declared agent's script is found if the workspace lacks it. */
  checkout?: string;
  env: Environment;
  /** Wraps the agent's command line in the sandbox, where there is one. `state` lists the agent's own folders. */
  confine(command: Command, state: readonly string[]): Command;
  /** Silence ends a turn after this long, or after `toolTimeoutMs` while a tool call is open. */
  idleTimeoutMs: number;
  toolTimeoutMs: number;
  fullAccess: boolean;
  resumeToken?: string;
  /** One line such as `edit src/a.ts (+8/-3)`. */
  onActivity(summary: string): void;
  /** Raw output as it arrives: a protocol message, or a piece of a stream. */
  onPayload(source: 'protocol' | 'stdout' | 'stderr', text: string): void;
}

/** What an agent says of itself before any prompt. */
export type Probe =
  | { kind: 'ready'; version?: string /** Missing where only a paid request could tell. */; login?: string }
  | FaultEnding;
