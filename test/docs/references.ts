import { describeCommands } from '../../src/cli/catalog.ts';
import { commands } from '../../src/cli/commands.ts';
import { describeKeys } from '../../src/config/keys.ts';
import { byJob, flagLabel, synopsis } from '../../src/views/help.ts';

const GENERATED = '<!-- Written by `npm run docs` from the source. Edit that, not this page. -->';

const code = (text) => `\`${text}\``;
const anchor = (heading) => `[${code(heading)}](#${heading.replaceAll(' ', '-')})`;
const page = (...parts) => `${[GENERATED, ...parts].flat(2).filter(Boolean).join('\n\n')}\n`;

/** Outside code spans, Markdown would hide `<name>` as a tag. */
const prose = (text) => text.replace(/`[^`]*`|</g, (found) => (found === '<' ? '\\<' : found));

function table(header, rows) {
  const line = (cells) => `| ${cells.map((cell) => prose(cell).replaceAll('|', '\\|')).join(' | ')} |`;
  return rows.length === 0 ? '' : [line(header), `|${'---|'.repeat(header.length)}`, ...rows.map(line)].join('\n');
}

function commandSection(info) {
  const flags = info.flags.filter(({ hidden }) => !hidden).map((flag) => [code(flagLabel(flag)), flag.description]);
  const examples = info.examples.map(({ label, line }) => `# ${label}\n${line}`);
  return [
    `### ${info.name}`,
    code(synopsis(info)),
    ...[`${info.description}.`, ...info.paragraphs].map(prose),
    table(['Option', 'Meaning'], flags),
    `\`\`\`sh\n${examples.join('\n')}\n\`\`\``,
  ];
}

export function commandsPage() {
  const jobs = byJob(describeCommands(commands));
  return page(
    '# Commands',
    'The report goes to stdout, and progress and errors to stderr. Any folder of the repository will do. A switch that is on by default is turned off with `no-` before its name, as in `--no-agent-console`.',
    table(
      ['Exit', 'Meaning, unless a command says otherwise'],
      [
        ['0', 'Success'],
        ['1', 'Failed, or something is unresolved'],
        ['2', 'Bad usage, or refused before anything changed'],
        ['3', 'Unverified, or a person is needed'],
        ['130', 'Interrupted'],
      ],
    ),
    table(
      ['Job', 'Commands'],
      jobs.map(([job, members]) => [job, members.map(({ name }) => anchor(name)).join(', ')]),
    ),
    jobs.map(([job, members]) => [`## ${job}`, ...members.flatMap(commandSection)]),
  );
}

function keyRow({ key, description, fallback, choices }) {
  const written = typeof fallback === 'string' && fallback !== '' ? fallback : JSON.stringify(fallback);
  const listed = choices.every((choice) => description.includes(choice));
  const meaning = listed ? description : `${description} One of ${choices.map(code).join(', ')}.`;
  return [code(key), written === undefined ? '' : code(written), meaning];
}

export function configPage() {
  // Every profile has the keys that are shown for `general`.
  const keys = describeKeys().filter(({ key }) => !/^profiles\.(?!general\.)\w+\./.test(key));
  return page(
    '# Config',
    `No config is needed. \`roundfix init\` writes a short one, and \`roundfix doctor\` checks it.

Each key comes from the last of these that sets it: the default, \`~/.roundfix/config.yml\`, the repository's
\`.roundfixrc.yml\`, a flag. A list, a profile or an agent is replaced whole. \`""\` and \`[]\` count as set.

An unknown key is a warning, with the nearest known one. A bad value is an error that names its file, line and key.
Durations are written \`30s\`, \`10m\` or \`1h30m\`. A file may be up to 4 MiB, nest 64 deep, and use 100 aliases.

[config.schema.json](config.schema.json) gives editors completion. \`roundfix init\` puts a copy in \`.roundfix/\` and
points the config at it; in a new clone, run \`roundfix init --schema\`.`,
    '## Keys',
    table(['Key', 'Default', 'Meaning'], keys.map(keyRow)),
    '## Environment',
    table(
      ['Variable', 'Meaning'],
      [
        ['`NO_COLOR`, `ROUNDFIX_COLOR`', 'No colour; or `always` or `never`, which wins.'],
        ['`ROUNDFIX_DEBUG`', '`1` adds a stack trace to an error.'],
        ['`ROUNDFIX_CLAUDE_BIN`, `CODEX_PATH`', 'The `claude` and `codex` programs, where they are not on PATH.'],
        ['`GH_TOKEN`, `GITHUB_TOKEN`', "GitHub's token. Without one, `gh auth token` is asked."],
        ['`GITHUB_API_URL`, `GITHUB_GRAPHQL_URL`, `GITHUB_REPOSITORY`', 'Override what the git remote implies.'],
      ],
    ),
  );
}
