import type { Node } from "./ast.ts";

/** Calls `visit` on each node directly inside `node`, in source order. */
export function eachChild(node: Node, visit: (child: Node) => void): void {
  for (const child of slots(node)) if (child) visit(child);
}

export function children(node: Node): Node[] {
  return slots(node).filter((child) => child !== null);
}

/** Visits `node` and all that is inside it, parents first. Returning `false` skips a node's inside. */
export function walk(node: Node, visit: (node: Node, parent: Node | null) => unknown): void {
  const enter = (current: Node, parent: Node | null): void => {
    if (visit(current, parent) === false) return;
    for (const child of slots(current)) if (child) enter(child, current);
  };
  enter(node, null);
}

/** Whether the test holds for `root` or for any node inside it, even in a function. */
export function someNode(root: Node, test: (node: Node, parent: Node | null) => boolean): boolean {
  let found = false;
  walk(root, (node, parent) => {
    found ||= test(node, parent);
    return !found;
  });
  return found;
}

const NONE: readonly Node[] = [];

/** The switch has no default, so a new kind of node does not compile until its children are listed. */
function slots(node: Node): readonly (Node | null)[] {
  switch (node.kind) {
    case "file":
    case "block":
      return node.body;
    case "let":
      return [node.pattern, node.value];
    case "state":
    case "style":
    case "spread":
    case "entry":
    case "try":
    case "return":
    case "reply":
    case "attribute":
    case "literalPattern":
      return [node.value];
    case "typedef":
    case "typePattern":
      return [node.type];
    case "use":
      return node.taken ?? NONE;
    case "test":
      return [node.handler];
    case "route":
      return [...node.path.segments, node.query, node.request, node.handler];
    case "group":
      return [...node.path.segments, ...node.middleware, node.request, ...node.members];
    case "function":
      return [...node.params, node.result, node.error, node.body];
    case "param":
      return [node.type, node.fallback];
    case "recordField":
      return [node.type, node.fallback, ...node.constraints];
    case "template":
      return [node.tag, ...node.holes];
    case "list":
      return node.items;
    case "map":
    case "mapPattern":
      return node.entries;
    case "unary":
      return [node.operand];
    case "binary":
    case "logical":
      return [node.left, node.right];
    case "ternary":
    case "if":
      return [node.condition, node.whenTrue, node.whenFalse];
    case "call":
      return [node.callee, ...node.args];
    case "method":
      return [node.receiver, node.name, ...node.args];
    case "pipe":
      return [node.input, node.stage];
    case "index":
      return [node.target, node.index];
    case "field":
      return [node.target];
    case "assign":
      return [node.target, node.value];
    case "while":
      return [node.condition, node.body];
    case "for":
      return [node.pattern, node.source, node.body];
    case "match":
      return [node.subject, ...node.arms];
    case "arm":
      return [node.pattern, node.guard, node.body];
    case "element":
      return [node.view, ...node.attributes, ...node.children];
    case "listType":
    case "repeatedPattern":
      return [node.item];
    case "recordType":
      return node.fields;
    case "unionType":
    case "orPattern":
      return node.options;
    case "listPattern":
      return [...node.items, node.rest];
    case "entryPattern":
      return [node.pattern, node.fallback];
    case "asPattern":
      return [node.pattern];
    case "kindType":
      return [node.payload ?? null];
    case "taken":
    case "pathText":
    case "pathParam":
    case "pathRest":
    case "int":
    case "float":
    case "dec":
    case "string":
    case "bool":
    case "null":
    case "name":
    case "invalid":
    case "text":
    case "namedType":
    case "stringType":
    case "wildcardPattern":
    case "namePattern":
      return NONE;
  }
}

/** Whether a node is written inside another, or is that one. */
export const isWithin = ({ at }: Pick<Node, "at">, { at: outer }: Node): boolean =>
  at.file === outer.file && outer.start <= at.start && at.end <= outer.end;
