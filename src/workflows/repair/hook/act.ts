import { join } from 'node:path';
import { loadConfig } from '../../../config/load.ts';
import type { Config } from '../../../config/schema.ts';
import { startDetached } from '../../../system/detach.ts';
import { toRoundfixError } from '../../../system/errors.ts';
import type { Environment } from '../../../system/process.ts';
import type { SeenCheck } from './commands.ts';
import { readRedCheck, writeRepairRequest } from './notes.ts';
import type { HookPlace } from './place.ts';

interface Impasse {
  error: string;
  moves: number;
  check: SeenCheck | undefined;
}

/** Does what `repair.mode` says about an agent that hints did not help. Returns what to tell the person. */
export function act(place: HookPlace, impasse: Impasse, env: Environment): string {
  const { repair, warnings } = readPolicy(place.root, env);
  if (!repair || repair.mode === 'off') return warnings.map((warning) => `roundfix: ${warning}`).join('\n');

  const check = repair.check ? { command: repair.check, cwd: place.root } : (impasse.check ?? readRedCheck(place));
  const stuck = `roundfix: the agent is stuck: ${impasse.moves} different moves ended in ${JSON.stringify(impasse.error)}.`;
  const subject = check ? `\`${check.command}\`` : 'the repository check';
  if (repair.mode === 'ask') {
    writeRepairRequest(place, impasse.error, check);
    return `${stuck} Run \`roundfix repair --approve\` to have a fix for ${subject} proposed in a copy of your tree.`;
  }
  const log = join(place.stateDir, 'repair-arm.log');
  startDetached(
    { args: ['repair', ...(check ? ['--cmd', check.command] : [])], cwd: check?.cwd ?? place.root, env },
    log,
  );
  return `${stuck} A repair of ${subject} has started in a copy of your tree; its report goes to ${log}. Nothing changes until you run \`roundfix repair --apply\`.`;
}

/** A policy that cannot be read is no permission to spend. */
function readPolicy(root: string, env: Environment): { repair?: Config['repair']; warnings: string[] } {
  const warnings: string[] = [];
  try {
    const { repair } = loadConfig(root, { env, note: (text) => warnings.push(text) });
    return { repair, warnings: warnings.filter((warning) => warning.includes('repair.mode')) };
  } catch (error) {
    return { warnings: [`repair.mode is off, since the config cannot be read: ${toRoundfixError(error).located}`] };
  }
}
