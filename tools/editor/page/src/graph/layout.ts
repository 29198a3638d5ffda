import { Graph, layout } from "@dagrejs/dagre";

export const NODE_SIZE = { width: 156, height: 38 };

/** For each node, the paths of its inputs. */
export type Links = [string, string[]][];

/** The top left corner of each node, in layers from the top down. */
export function layOut(links: Links): Map<string, { x: number; y: number }> {
  const graph = new Graph().setGraph({ nodesep: 14, ranksep: 22, edgesep: 12 });
  // Numbers serve as keys, since a node may have any name.
  const keys = new Map(links.map(([path], i) => [path, `n${i}`]));
  for (const key of keys.values()) graph.setNode(key, { ...NODE_SIZE });
  for (const [path, inputs] of links) {
    for (const input of inputs) graph.setEdge(keys.get(input)!, keys.get(path)!, {});
  }
  layout(graph);
  const centreOf = (path: string): { x: number; y: number } =>
    graph.node(keys.get(path)!) as { x: number; y: number };

  // The layout knows nothing of the order of inputs. Its mirror image may have fewer of them crossed.
  let order = 0;
  for (const [, [first, second]] of links) {
    if (first !== undefined && second !== undefined)
      order += Math.sign(centreOf(second).x - centreOf(first).x);
  }
  const side = order < 0 ? -1 : 1;
  return new Map(
    links.map(([path]) => [
      path,
      {
        x: side * centreOf(path).x - NODE_SIZE.width / 2,
        y: centreOf(path).y - NODE_SIZE.height / 2,
      },
    ]),
  );
}
