import { describeCommand } from '../../src/cli/catalog.ts';
import { commands } from '../../src/cli/commands.ts';
import { commandsUnder } from '../../src/views/help.ts';

const ALL = commands.map(describeCommand);
const GLOBAL_FLAGS = ['--help', '--version'];

const flagsOf = (infos) =>
  infos.flatMap(({ flags }) =>
    flags.flatMap(({ names, value }) => (value ? names : [...names, ...names.map(negated)])),
  );
const negated = (name) => name.replace('--', '--no-');
const flagsIn = (text) => text.match(/(?<=^|[\s[|(])--[a-z][a-z-]*/g) ?? [];

/** Each `roundfix …` that a piece of shell or a code span holds, without the program's name. */
export function commandLinesIn(code) {
  const bare = code.replace(/\\\n/g, ' ').replace(/"[^"\n$]*"|'[^'\n]*'/g, 'TEXT');
  return [
    ...bare.matchAll(/(?:^|\$ |\$\(|run: |&& |\| |; )\s*(?:\w+=\S* )*roundfix ([a-z-].*?)(?= [|>#&]|[;)]|$)/gm),
  ].map(([, line]) => line);
}

/** What is wrong with a command line, which may be a synopsis or may stop short. */
export function faultsOf(line) {
  const words = /^[a-z][a-z-]*( [a-z][a-z-]*(?= |$))*/.exec(line)?.[0].split(' ') ?? [];
  const length = words.findLastIndex((_, index) => commandsUnder(words.slice(0, index + 1), ALL).length > 0) + 1;
  const path = words.slice(0, length);
  const exact = ALL.filter(({ paths }) => paths.includes(path.join(' ')));
  if (length < words.length && !exact.some(({ operands }) => operands.length > 0)) return ['no such command'];
  const known = [
    ...GLOBAL_FLAGS,
    ...(length === 0 ? [] : flagsOf(exact.length > 0 ? exact : commandsUnder(path, ALL))),
  ];
  return flagsIn(line).flatMap((flag) => (known.includes(flag) ? [] : `no flag ${flag}`));
}

/** The same for a code span without the program's name: `implement --task`, or a flag alone. */
export function faultsOfFragment(span) {
  const [first] = span.split(' ');
  if (first.startsWith('--')) {
    return flagsIn(span).flatMap((flag) =>
      [...GLOBAL_FLAGS, ...flagsOf(ALL)].includes(flag) ? [] : `no flag ${flag}`,
    );
  }
  return commandsUnder([first], ALL).length > 0 && flagsIn(span).length > 0 ? faultsOf(span) : [];
}
