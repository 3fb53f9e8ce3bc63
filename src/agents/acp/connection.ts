import { setImmediate as afterPendingInput, setTimeout as sleep } from 'node:timers/promises';
import {
  type AnyMessage,
  type ClientContext,
  client,
  type RequestPermissionRequest,
  type RequestPermissionResponse,
} from '@agentclientprotocol/sdk';
import { type Child, type Environment, startProcess } from '../../system/process.ts';
import { type Fields, parseFields, textAt } from '../fields.ts';
import { Lines } from '../lines.ts';
import { processFor, type Setting } from '../setting.ts';
import { STDERR_LIMIT, Tail } from '../tail.ts';

export interface Listener {
  notified(method: string, params: unknown): void;
  asked(request: RequestPermissionRequest): RequestPermissionResponse;
  logged(line: string): void;
  /** The agent's output could not be kept, or not be read. */
  broke(error: unknown): void;
}

/** An agent's process and the JSON-RPC line to it. Every request rejects once the process is gone. */
export class Connection {
  readonly agent: ClientContext;
  readonly child: Child;
  readonly stderr = new Tail(STDERR_LIMIT);
  hasExited = false;
  private inbox: ReadableStreamDefaultController<AnyMessage> | undefined;
  private notifications = 0;
  private readonly awaited = new Set<unknown>();

  constructor(
    private readonly setting: Setting,
    env: Environment,
    private readonly listener: Listener,
  ) {
    this.child = startProcess(processFor(setting, env));
    // Our own framing, not the SDK's: every byte is recorded, and a stray or endless line does no harm.
    const lines = new Lines((line) => this.receive(line));
    this.listenTo('stdout', (text) => lines.add(text));
    const log = new Lines((line) => listener.logged(line.slice(0, STDERR_LIMIT)));
    this.listenTo('stderr', (text) => {
      log.add(text);
      this.stderr.add(text);
      setting.onPayload('stderr', text);
    });
    const readable = new ReadableStream<AnyMessage>({
      start: (inbox) => {
        this.inbox = inbox;
      },
    });
    const writable = new WritableStream<AnyMessage>({ write: (message) => this.send(message) });
    this.agent = client({ name: 'roundfix' })
      .onRequest('session/request_permission', ({ params }) => listener.asked(params))
      .connect({ readable, writable }).agent;

    const hangUp = (): void => {
      this.hasExited = true;
      this.guard(() => lines.flush());
      this.guard(() => this.inbox?.close());
    };
    this.child.exited.then(hangUp, hangUp);
  }

  /** Resolves once the agent has sent no notification for `ms`. */
  async untilQuiet(ms: number): Promise<void> {
    let heard: number;
    do {
      heard = this.notifications;
      await sleep(ms);
      await afterPendingInput();
    } while (heard !== this.notifications);
  }

  private listenTo(stream: 'stdout' | 'stderr', read: (text: string) => void): void {
    this.child[stream].setEncoding('utf8').on('data', (text: string) => this.guard(() => read(text)));
  }

  private guard(step: () => void): void {
    try {
      step();
    } catch (error) {
      this.listener.broke(error);
    }
  }

  private send(message: AnyMessage): void {
    const line = JSON.stringify(message);
    if ('method' in message && 'id' in message) this.awaited.add(message.id);
    this.guard(() => this.setting.onPayload('protocol', line));
    this.child.write(`${line}\n`);
  }

  /** Notifications skip the SDK's queue, so all that came before a response has been read when it resolves. */
  private receive(line: string): void {
    const message = parseFields(line);
    this.setting.onPayload(message ? 'protocol' : 'stdout', message ? line : `${line}\n`);
    if (!message) return;
    const method = textAt(message, 'method');
    if (method !== undefined && !('id' in message)) {
      this.notifications++;
      this.listener.notified(method, message.params);
    } else if (method !== undefined || this.awaited.delete(message.id)) this.inbox?.enqueue(asMessage(message));
  }
}

/** The SDK checks its shape. */
function asMessage(fields: Fields): AnyMessage {
  return { jsonrpc: '2.0', ...fields } as AnyMessage;
}
