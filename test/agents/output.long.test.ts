import { expect, test } from 'vitest';
import { projectWith, WRITES_ITS_FILE } from '../support/implementing.ts';

// Reports the most memory that Roundfix itself has held, in kilobytes.
const METER = "process.on('exit', () => console.error(`peak ${process.resourceUsage().maxRSS}`));";
const BYTES = 2 ** 30;

test.each([
  ['scripted', 'in lines', `yes 'a line of output, some forty bytes long' | head -c ${BYTES}`],
  ['scripted', 'with no newline', `head -c ${BYTES} /dev/zero | tr '\\0' x`],
  ['claude', 'with no newline', `head -c ${BYTES} /dev/zero | tr '\\0' x`],
])('the agent %s may print 1 GiB %s', async (agent, _how, flood) => {
  const project = projectWith({ a: {} }, { agent: `${flood}\n${WRITES_ITS_FILE}` }).write({ '../meter.cjs': METER });
  const env = {
    NODE_OPTIONS: `--require ${project.path('../meter.cjs')}`,
    ROUNDFIX_CLAUDE_BIN: project.path('../agent-scripted'),
  };
  const { code, stderr } = await project.roundfix('implement', '--spec', 'demo', '--agent', agent, { env });
  project.write({ '.roundfix': null });
  expect(code, stderr).toBe(0);
  expect(Number(/peak (\d+)/.exec(stderr)[1])).toBeLessThan(300_000);
});
