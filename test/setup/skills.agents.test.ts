import { describe, expect, test } from 'vitest';
import { CLIENTS, isLeftOut, realClient } from '../support/real-clients.ts';
import { repository } from '../support/scratch.ts';
import { specFiles } from '../support/spec-files.ts';

const PLACES = {
  claude: ['--dir=.claude/skills', '--target=claude'],
  codex: ['--target=project', '--target=codex'],
  opencode: ['--target=project', '--target=opencode'],
};

for (const [program, places] of Object.entries(PLACES)) {
  describe.skipIf(isLeftOut(program))(`the real ${program}`, () => {
    test.each(places)('offers its model the skills installed with %s', async (place) => {
      const project = repository(specFiles({ a: {} }));
      const model = await realClient(project, program, [{ write: 'a.txt', content: 'a\n' }, 'Done.']);
      await project.roundfix('skills', 'install', place);
      const { code, stderr } = await project
        .commit('skills')
        .roundfix('implement', '--spec', 'demo', '--agent', CLIENTS[program].agent);
      expect(code, stderr).toBe(0);
      expect(model.requests[0]).toContain('write-techspec');
    });
  });
}
