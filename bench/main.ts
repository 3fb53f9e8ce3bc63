import { execFileSync } from 'node:child_process';
import { cpus, totalmem } from 'node:os';
import makeScratchRoot from '../test/support/scratch-root.ts';

const LEAST_SAMPLES = Number(process.env.BENCH_SAMPLES ?? 1);
const words = process.argv.slice(2);
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
const duration = (value) => (value < 1 ? `${(value * 1000).toFixed(0)} ms` : `${value.toFixed(2)} s`);
const figure = (value, unit) => (unit ? `${value.toFixed(0)} ${unit}` : duration(value));

/** Takes each side in turn, so that a slow minute weighs on both. */
async function measure({ name, beside, limit, prepare, unit, samples = 3 }) {
  const { ours, reference, close } = await prepare();
  const taken = { ours: [], reference: [] };
  for (let sample = 0; sample < Math.max(samples, LEAST_SAMPLES); sample++) {
    taken.ours.push(await ours());
    if (reference) taken.reference.push(await reference());
  }
  close?.();
  const [own, other] = [median(taken.ours), median(taken.reference)];
  const result = reference ? own / other : own;
  const cells = reference
    ? [`${beside}: ${figure(other, unit)}`, `${result.toFixed(2)}×`, `${limit}×`]
    : ['', '', figure(limit, unit)];
  console.log(`| ${[name, figure(own, unit), ...cells, result <= limit ? 'yes' : '**no**'].join(' | ')} |`);
}

/** One row that cannot be measured, as when npm is out of reach, does not cost the others. */
const goOn =
  ({ name }) =>
  (error) => {
    console.log(`| ${name} | failed | | | | **no** |`);
    console.error(error);
    process.exitCode = 1;
  };

const removeScratchRoot = makeScratchRoot();
try {
  const groups = await Promise.all([
    import('./batches.ts'),
    import('./tasks.ts'),
    import('./repair.ts'),
    import('./start-up.ts'),
    import('./scale.ts'),
    import('./memory.ts'),
  ]);
  const git = execFileSync('git', ['--version'], { encoding: 'utf8' }).trim();
  const machine = `${cpus().length} × ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GiB, ${process.platform}`;
  console.log(`${machine}; Node ${process.version}; ${git}\n`);
  console.log('| Work | Median | Beside | Ratio | Target | Met |\n|---|---|---|---|---|---|');
  for (const row of groups.flatMap(({ rows }) => rows)) {
    if (words.length === 0 || words.some((word) => row.name.includes(word))) await measure(row).catch(goOn(row));
  }
} finally {
  await removeScratchRoot?.();
}
