import { stringify } from 'yaml';
import { describeKeys } from '../../config/keys.ts';

export interface StarterValues {
  check: string | undefined;
  agent: string | undefined;
  repairMode: string;
  formatter: string | undefined;
  /** The formatter is turned on, and not only shown. */
  autofix: boolean;
  /** The JSON Schema's path, from the config's folder. */
  schemaPath: string;
}

/** A key is commented out where it only shows a default or an example. */
interface Line {
  key: string;
  value?: unknown;
  example?: unknown;
}

/** A short config: the few keys that a new user meets, each under its description. */
export function starterConfig({ check, agent, repairMode, formatter, autofix, schemaPath }: StarterValues): string {
  const lines: Line[] = [
    { key: 'defaults.verification', value: check, example: 'make test' },
    { key: 'defaults.agent', value: agent, example: 'claude' },
    { key: 'verification.require' },
    ...(formatter ? [{ key: 'verification.autofix', value: autofix ? formatter : undefined, example: formatter }] : []),
    { key: 'worktree.concurrency' },
    { key: 'worktree.copy', example: ['.env'] },
    { key: 'budget.max_cost_usd', example: 10 },
    { key: 'repair.mode', value: repairMode },
  ];
  const sectionOf = ({ key }: Line): string | undefined => key.split('.')[0];
  const sections = [...new Set(lines.map(sectionOf))].map((section) => {
    const own = lines.filter((line) => sectionOf(line) === section);
    const isSet = own.some(({ value }) => value !== undefined);
    const text = [`${section}:`, ...own.map((line) => render(line, isSet && line.value === undefined))].join('\n');
    return isSet ? text : text.replace(/^/gm, '# ');
  });
  const header = `# yaml-language-server: $schema=${schemaPath}\n# Every key is optional. \`roundfix doctor\` checks this file.`;
  return `${[header, ...sections].join('\n\n')}\n`;
}

function render({ key, value, example }: Line, commented: boolean): string {
  const info = describeKeys().find((candidate) => candidate.key === key);
  const written = stringify(value ?? example ?? info?.fallback, {
    lineWidth: 0,
    collectionStyle: 'flow',
    flowCollectionPadding: false,
  });
  return `  # ${info?.description}\n  ${commented ? '# ' : ''}${key.split('.')[1]}: ${written.trim()}`;
}
