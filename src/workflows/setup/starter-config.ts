import { stringify } from 'yaml';
import { describeKeys } from '../../config/keys.ts';

interface FurtherCheck {
  run: string;
  paths?: readonly string[];
  isOn: boolean;
}

interface StarterValues {
  check: string | undefined;
  /** For `verification.checks`. One that is not on is only shown. */
  further: readonly FurtherCheck[];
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
  /** A list with one check on each line, so that each can be turned on by itself. */
  checks?: readonly FurtherCheck[];
}

/** A short config: the few keys that a new user meets, each under its description. */
export function starterConfig(values: StarterValues): string {
  const { check, further, agent, repairMode, formatter, autofix, schemaPath } = values;
  const checks = { key: 'verification.checks', value: further.find(({ isOn }) => isOn), checks: further };
  const lines: Line[] = [
    { key: 'defaults.verification', value: check, example: 'make test' },
    { key: 'defaults.agent', value: agent, example: 'claude' },
    ...(further.length > 0 ? [checks] : []),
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

function render({ key, value, example, checks }: Line, commented: boolean): string {
  const info = describeKeys().find((candidate) => candidate.key === key);
  const opening = `  # ${info?.description}\n  ${commented ? '# ' : ''}${key.split('.')[1]}:`;
  if (!checks) return `${opening} ${onOneLine(value ?? example ?? info?.fallback)}`;
  const entries = checks.map(({ isOn, ...check }) => {
    const indent = commented ? '  #   ' : isOn || value === undefined ? '    ' : '    # ';
    return `${indent}- ${check.paths ? onOneLine(check) : `run: ${onOneLine(check.run)}`}`;
  });
  return [opening, ...entries].join('\n');
}

function onOneLine(value: unknown): string {
  return stringify(value, { lineWidth: 0, collectionStyle: 'flow', flowCollectionPadding: false }).trim();
}
