/**
 * The files of a Spec. `tasks` maps an id to `{ verify, needs, type, title, status, context, frontmatter, body }`,
 * all optional: by default a Task is done once `<id>.txt` exists.
 */
export function specFiles(tasks, { slug = 'demo', root = 'specs', manifest = '' } = {}) {
  const nodes = Object.entries(tasks).map(
    ([id, { needs = [] }]) => `    - id: ${id}\n      file: ${id}.md\n      needs: [${needs.join(', ')}]\n`,
  );
  const files = {
    [`${root}/${slug}/_tasks.md`]: `---\nschema: spec-tasks/v1\n${manifest}graph:\n  nodes:\n${nodes.join('')}---\n`,
  };
  for (const [id, task] of Object.entries(tasks)) files[`${root}/${slug}/${id}.md`] = taskFile(id, task);
  return files;
}

export function taskFile(id, task = {}) {
  const { type = 'backend', status = 'pending', title = `Build ${id}`, frontmatter = '', body = '', context } = task;
  const commands = [task.verify ?? `test -f ${id}.txt`].flat().map((command) => `- \`${command}\`\n`);
  return [
    `---\nstatus: ${status}\ntype: ${type}\n${frontmatter}---\n`,
    `# ${title}\n`,
    body,
    context && `## Context\n\n${context.map((entry) => `- ${entry}\n`).join('')}`,
    `## Verification\n\n${commands.join('')}`,
  ]
    .filter(Boolean)
    .join('\n');
}
