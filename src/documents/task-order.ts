interface GraphNode {
  id: string;
  needs: readonly string[];
}

/** Repeatedly takes the first node whose needs are all taken. Nodes in or behind a cycle are left out. */
export function dependencyOrder<Node extends GraphNode>(nodes: readonly Node[]): Node[] {
  const entries = nodes.map((node, index) => ({ node, index, waiting: node.needs.length }));
  const dependents = new Map(nodes.map(({ id }) => [id, [] as typeof entries]));
  for (const entry of entries) for (const need of entry.node.needs) dependents.get(need)?.push(entry);

  // Kept in falling order, so that the next one is at the end.
  const ready = entries.filter(({ waiting }) => waiting === 0).reverse();
  const order: Node[] = [];
  for (let next = ready.pop(); next; next = ready.pop()) {
    order.push(next.node);
    for (const entry of dependents.get(next.node.id) ?? []) {
      if (--entry.waiting === 0) ready.splice(placeFor(entry.index, ready), 0, entry);
    }
  }
  return order;
}

/** The cycles among `nodes`, each as a path of needs that ends where it began. No node is in two of them. */
export function findCycles(nodes: readonly GraphNode[]): string[][] {
  const stuck = new Map(nodes.map((node) => [node.id, node]));
  for (const { id } of dependencyOrder(nodes)) stuck.delete(id);
  const seen = new Set<string>();
  const cycles: string[][] = [];
  for (const start of stuck.keys()) {
    const path: string[] = [];
    let id: string | undefined = start;
    for (; id !== undefined && !seen.has(id); id = stuck.get(id)?.needs.find((need) => stuck.has(need))) {
      seen.add(id);
      path.push(id);
    }
    if (id !== undefined && path.includes(id)) cycles.push([...path.slice(path.indexOf(id)), id]);
  }
  return cycles;
}

function placeFor(index: number, falling: readonly { index: number }[]): number {
  let [low, high] = [0, falling.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((falling[middle]?.index ?? 0) > index) low = middle + 1;
    else high = middle;
  }
  return low;
}
