import { version } from '../../../package.json';
import { toRoundfixError } from '../../system/errors.ts';
import { type Environment, startProcess } from '../../system/process.ts';
import { faultEnding } from '../faults.ts';
import { at, type Fields, listAt, parseFields, textAt } from '../fields.ts';
import { Lines } from '../lines.ts';
import { NotOffered, requireOffered } from '../offer.ts';
import type { Probe } from '../session.ts';
import { processFor, type Setting } from '../setting.ts';
import { lastLines, STDERR_LIMIT, Tail } from '../tail.ts';

interface Advertised {
  version?: string;
  /** Null where nobody is logged in. */
  login?: string | null;
  /** The default one first. */
  models: { names: string[]; efforts: string[] }[];
}

/** The opening of the protocol that a client's own SDK speaks, which tells its models and login with no prompt. */
interface Handshake {
  args: string[];
  questions: object[];
  /** Undefined until every answer is in. */
  read(answers: Fields[], env: Environment): Advertised | undefined;
}

const claude: Handshake = {
  args: ['-p', '--input-format', 'stream-json', '--output-format', 'stream-json', '--verbose'],
  questions: [{ type: 'control_request', request_id: 'probe', request: { subtype: 'initialize' } }],
  read(answers) {
    const reply = at(
      answers.find(({ type }) => type === 'control_response'),
      'response',
      'response',
    );
    if (!reply) return undefined;
    const account = (key: string): string | undefined => textAt(reply, 'account', key);
    const provider = account('apiProvider') === 'firstParty' ? undefined : account('apiProvider');
    const login = account('subscriptionType') ?? account('apiKeySource') ?? provider ?? account('tokenSource');
    return {
      version: textAt(reply, 'claude_code_version'),
      login: login === 'none' ? null : login,
      models: listAt(reply, 'models').map((model) => ({
        names: ['value', 'resolvedModel'].flatMap((key) => textAt(model, key) ?? []),
        efforts: listAt(model, 'supportedEffortLevels').map(String),
      })),
    };
  },
};

const codex: Handshake = {
  args: ['app-server'],
  questions: [
    { id: 0, method: 'initialize', params: { clientInfo: { name: 'roundfix', version } } },
    { id: 1, method: 'account/read', params: {} },
    { id: 2, method: 'model/list', params: { includeHidden: true } },
  ],
  read(answers, env) {
    const [greeting, account, list] = [0, 1, 2].map((id) => answers.find((answer) => answer.id === id));
    if (!greeting || !account || !list) return undefined;
    const login = env.CODEX_API_KEY ? 'CODEX_API_KEY' : textAt(account, 'result', 'account', 'type');
    const rank = (model: unknown): number => Number(at(model, 'isDefault') !== true);
    return {
      version: /\/(\d[\w.-]*)/.exec(textAt(greeting, 'result', 'userAgent') ?? '')?.[1],
      login: login ?? (at(account, 'result', 'requiresOpenaiAuth') === true ? null : undefined),
      models: listAt(list, 'result', 'data')
        .toSorted((a, b) => rank(a) - rank(b))
        .map((model) => ({
          names: [textAt(model, 'model') ?? ''],
          efforts: listAt(model, 'supportedReasoningEfforts').flatMap((each) => textAt(each, 'reasoningEffort') ?? []),
        })),
    };
  },
};

export async function probe(setting: Setting, signal: AbortSignal): Promise<Probe> {
  const { agent, model, effort } = setting.selection;
  const handshake = setting.launch.protocol === 'claude' ? claude : codex;
  try {
    const { version, login, models } = await ask(handshake, setting, signal);
    if (login === null) return faultEnding(agent, 'login', 'it has no credentials');
    if (model) requireOffered('model', model, [...new Set(models.flatMap(({ names }) => names))]);
    const chosen = models.find(({ names }) => !model || names.includes(model));
    if (effort) requireOffered('reasoning effort', effort, chosen?.efforts ?? []);
    return { kind: 'ready', version, login };
  } catch (error) {
    return faultEnding(agent, error instanceof NotOffered ? 'selection' : 'spawn', toRoundfixError(error).message);
  }
}

async function ask({ args, questions, read }: Handshake, setting: Setting, signal: AbortSignal): Promise<Advertised> {
  const child = startProcess({ ...processFor(setting, {}, args), signal, timeoutMs: setting.idleTimeoutMs });
  const answers: Fields[] = [];
  const stderr = new Tail(STDERR_LIMIT);
  const lines = new Lines((line) => {
    const answer = parseFields(line);
    if (answer) answers.push(answer);
    if (answer && read(answers, setting.env)) void child.stop();
  });
  child.stdout.setEncoding('utf8').on('data', (text: string) => lines.add(text));
  child.stderr.setEncoding('utf8').on('data', (text: string) => stderr.add(text));
  child.write(questions.map((question) => `${JSON.stringify(question)}\n`).join(''));
  const { code, timedOut } = await child.exited;
  const advertised = read(answers, setting.env);
  if (advertised) return advertised;
  const why = timedOut ? 'it did not answer in time' : `it exited with code ${code}`;
  throw new Error([`no handshake: ${why}`, ...lastLines(stderr.text, 1)].join(': '));
}
