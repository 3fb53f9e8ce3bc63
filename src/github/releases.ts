import type { GitHubApi } from './api.ts';

export interface Release {
  id: number;
  name: string;
  tagName: string;
}

export async function listReleases(api: GitHubApi): Promise<Release[]> {
  const purpose = { to: 'list the releases', needs: 'Contents: read' };
  const listed = await api.list<{ id: number; name: string | null; tag_name: string }>(purpose, '/releases');
  return listed.map(({ id, name, tag_name }) => ({ id, name: name ?? '', tagName: tag_name }));
}
