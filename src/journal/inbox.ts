import { randomBytes } from 'node:crypto';
import { mkdirSync, renameSync, rmdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { errorCode } from '../system/errors.ts';
import { ifExists, listFolder, readIfExists, writeAtomic } from '../system/files.ts';

/** What a person told an agent. */
export interface Message {
  name: string;
  text: string;
  /** The agent's words that it replies to. */
  asked?: string;
}

/**
 * Where `roundfix answer` leaves messages for one piece of work. It is open while its `unread` folder exists. That
 * folder can only be removed when it is empty, so work never lands past a message that was taken in.
 */
export class Inbox {
  private readonly folder: string;
  private readonly unreadFolder: string;
  private readonly readFile: string;

  constructor(stateDir: string, id: string) {
    this.folder = join(stateDir, 'answers');
    this.unreadFolder = join(this.folder, id);
    this.readFile = join(this.folder, `${id}.json`);
  }

  open(): void {
    mkdirSync(this.unreadFolder, { recursive: true });
  }

  /** False, and it stays open, while a message is unread. */
  close(): boolean {
    try {
      ifExists(() => rmdirSync(this.unreadFolder));
      return true;
    } catch (error) {
      if (errorCode(error) !== 'ENOTEMPTY' && errorCode(error) !== 'EEXIST') throw error;
      // What is there may be no message, such as a file manager's own file.
      return this.unread().length === 0;
    }
  }

  /** Undefined where the inbox is closed. */
  post(words: Omit<Message, 'name'>): Message | undefined {
    const message = { name: `${Date.now()}-${randomBytes(4).toString('hex')}.json`, ...words };
    const draft = join(this.folder, `${message.name}.tmp`);
    try {
      return ifExists(() => {
        writeFileSync(draft, JSON.stringify(message));
        renameSync(draft, join(this.unreadFolder, message.name));
        return message;
      });
    } finally {
      rmSync(draft, { force: true });
    }
  }

  /** For work that is not running: its next turn finds the message. */
  leave(words: Omit<Message, 'name'>): Message {
    this.open();
    return this.post(words) ?? this.leave(words);
  }

  /** Oldest first. */
  unread(): Message[] {
    return listFolder(this.unreadFolder).flatMap((name) => messagesIn(join(this.unreadFolder, name)));
  }

  /** The messages that have had their turn. An agent that remembers nothing is told them again. */
  read(): Message[] {
    return messagesIn(this.readFile);
  }

  markRead(messages: readonly Message[]): void {
    if (messages.length === 0) return;
    const earlier = this.read().filter(({ name }) => !messages.some((message) => message.name === name));
    writeAtomic(this.readFile, JSON.stringify([...earlier, ...messages]));
    for (const message of messages) this.remove(message);
  }

  remove({ name }: Message): void {
    rmSync(join(this.unreadFolder, name), { force: true });
  }

  forgetRead(): void {
    rmSync(this.readFile, { force: true });
  }
}

function messagesIn(file: string): Message[] {
  try {
    const found: Message[] = [JSON.parse(readIfExists(file) ?? '[]')].flat();
    return found.filter(({ name, text }) => typeof text === 'string' && /^[\w-]+\.json$/.test(name));
  } catch {
    return [];
  }
}
