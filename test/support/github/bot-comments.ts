const details = (summary, content) =>
  `<details>\n<summary>${summary}</summary><blockquote>\n\n${content}\n\n</blockquote></details>`;

/** An inline CodeRabbit finding. */
export const finding = (title, severity = '🟠 Major', text = 'Some explanation.') =>
  `_🎯 Functional Correctness_ | _${severity}_ | _⚡ Quick win_\n\n**${title}**\n\n${text}\n\n<!-- This is an auto-generated comment by CodeRabbit -->`;

/** A section of a CodeRabbit review's body, with one finding for each title. */
export function bodySection(name, titles, { file = 'app.txt', count = titles.length } = {}) {
  const items = titles.map((title, index) => `\`${index + 1}-${index + 2}\`: **${title}**\n\nSome explanation.`);
  return details(`${name} (${count})`, details(`${file} (${count})`, items.join('\n\n---\n\n')));
}

export const notice = (kind) =>
  `<!-- This is an auto-generated comment: summarize by coderabbit.ai -->\n<!-- This is an auto-generated comment: ${kind} by coderabbit.ai -->\n\n> Notice`;
