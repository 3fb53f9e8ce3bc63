import { posix } from 'node:path';
import type { Task } from '../../documents/spec.ts';
import { fence } from '../../system/text.ts';
import type { SpecJob } from './spec-job.ts';

const MOST_PATHS = 200;
const SPEC_FILES = ['_prd.md', '_techspec.md', '_tasks.md'];
const INSTRUCTIONS = ['AGENTS.md', 'CLAUDE.md', 'CONTEXT.md', '.agents/skills/implement-task/SKILL.md'];

/** One whole Task, and paths for the rest. What all of a Spec's prompts share comes first, for the model's cache. */
export async function taskPrompt(
  { run, plan, changedFiles }: SpecJob,
  task: Task,
  base: string,
  template = { name: 'task', values: {} },
): Promise<string> {
  const { repository } = run.project;
  const candidates = [...SPEC_FILES.map((name) => posix.join(plan.spec.folder, name)), ...INSTRUCTIONS];
  const found = await Promise.all(
    candidates.map((path) =>
      plan.outside && path.startsWith(`${plan.spec.folder}/`)
        ? plan.documents.exists(path)
        : repository.objects.find(`${base}:${path}`),
    ),
  );
  const standard = candidates.filter((_, index) => found[index]);

  const reserved = new Set([...standard, task.path, ...task.context.map(({ path }) => path)]);
  const earlier = [...changedFiles].filter((path) => !reserved.has(path)).sort();
  const shown = earlier.slice(0, MOST_PATHS - reserved.size);
  const omitted = earlier.length > shown.length ? `\n(${earlier.length - shown.length} more omitted)` : '';

  return run.rules.render(template.name, {
    ...template.values,
    spec: plan.spec.slug,
    standard: bullets(standard),
    id: task.id,
    path: task.path,
    task: fence(task.text, 'markdown'),
    context: bullets(task.context.map(({ kind, path }) => `${kind}: ${path}`)),
    earlier: bullets(shown) + omitted,
    note: plan.request.note ? `\n## Guidance from the person who started this Run\n\n${plan.request.note}\n` : '',
  });
}

function bullets(lines: readonly string[]): string {
  return lines.length === 0 ? '(none)' : lines.map((line) => `- ${line.replaceAll('\n', ' ')}`).join('\n');
}
