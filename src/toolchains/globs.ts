/** Matches the paths that `globs` name, less those that begin with `!`. A glob that names a folder means all in it. */
export async function matcherOf(globs: readonly string[]): Promise<(path: string) => boolean> {
  if (globs.length === 0) return () => false;
  const { default: picomatch } = await import('picomatch');
  const expand = (glob: string): string[] => {
    const bare = glob.replace(/^!?(\.?\/)?|\/$/g, '').replace(/^\.?$/, '**');
    return [bare, `${bare}/**`];
  };
  const wanted = globs.filter((glob) => !glob.startsWith('!')).flatMap(expand);
  const ignore = globs.filter((glob) => glob.startsWith('!')).flatMap(expand);
  const matches = picomatch(wanted.length > 0 ? wanted : '**', { dot: true, ignore });
  return (path) => matches(path);
}
