import { expect, test } from 'vitest';
import { landedSubjects, leftoverRefs, projectWith } from '../support/implementing.ts';
import { FAST_CLOCK, journalled, scriptedClaude, seeded } from '../support/unattended.ts';

const TASKS = 100;
const MISHAPS = ['overload', 'quota', 'crash', 'context', 'conflict'];

// A conflict needs two: a Task that is to meet one adds a line to `list`, and so do those that run beside it.
const AGENT = `me=$ROUNDFIX_WORK_ITEM
mishap=$(sed -n "\${CALL}p" "$SCRATCH/fate-$me")
echo "$mishap" >> "$SCRATCH/met"
if [ $CALL = 1 ]; then echo begun > $me.draft; fi
case $mishap in
  overload) refuse 529 Overloaded ;;
  quota) refuse 429 'Usage limit reached. Try again in 20m' ;;
  crash) kill -9 $$ ;;
  context) refuse 400 'Prompt is too long' ;;
esac
if grep -q '^<<<<<<<' list; then
  grep -v '^[<=>]' list > merged; mv merged list
else
  echo $me >> "$SCRATCH/finished"
  if [ "$mishap" = conflict ] || [ -e "$SCRATCH/rival-of-$me" ]; then echo $me >> list; fi
fi
echo $me > $me.txt; finish`;

test('100 Tasks land with no person, though one turn in five meets a mishap, and no finished turn is paid twice', async () => {
  const random = seeded(Number(process.env.SOAK_SEED ?? 17));
  const ids = Array.from({ length: TASKS }, (_, index) => `t${index + 1}`);
  const tasks = Object.fromEntries(ids.map((id, index) => [id, { needs: index >= 4 ? [ids[index - 4]] : [] }]));
  const config = { worktree: { concurrency: 4 } };
  const project = scriptedClaude(projectWith(tasks, { config, files: { list: 'start\n' } }), AGENT);
  const fate = () => (random() < 0.2 ? MISHAPS[Math.floor(random() * MISHAPS.length)] : 'none');
  for (const [index, id] of ids.entries()) {
    const fates = Array.from({ length: 12 }, fate);
    project.write({ [`../fate-${id}`]: `${fates.join('\n')}\n` });
    if (fates[0] !== 'conflict') continue;
    for (const near of ids.slice(Math.max(index - 2, 0), index + 3)) project.write({ [`../rival-of-${near}`]: '' });
  }

  const { code, stdout, stderr } = await project.roundfix('implement', '--spec', 'demo', FAST_CLOCK);
  expect(code, stdout + stderr.slice(-3000)).toBe(0);
  expect([landedSubjects(project).length, leftoverRefs(project)]).toEqual([TASKS, '']);
  expect(project.notes('finished').sort()).toEqual(ids.toSorted());
  // What a first turn wrote before its mishap has landed too.
  expect(project.git('ls-files', '*.draft').split('\n')).toHaveLength(TASKS);

  const turns = journalled(project, 'turn-started');
  const conflicts = turns.filter(({ purpose }) => purpose === 'conflict').length;
  const met = Object.fromEntries(
    MISHAPS.map((kind) => [kind, project.notes('met').filter((one) => one === kind).length]),
  );
  console.log(`${turns.length} turns:`, { ...met, conflict: conflicts });
  expect(Math.min(...Object.values(met), conflicts)).toBeGreaterThan(0);
  expect(turns.filter(({ attempt }) => attempt > 1)).toEqual([]);
});
