import type { Root } from "mdast";
import { SKIP, visit } from "unist-util-visit";

export interface Links {
  readonly base: string;
  readonly builtins: ReadonlySet<string>;
}

/** `trim(x)`, `db.query` or `mcp_token`. A bare word such as `map` or `files` is as likely a type or an option. */
function builtinNamedBy(code: string): string | undefined {
  return /^([\w.]+)\(.*\)$/.exec(code)?.[1] ?? /^\w+[._]\w+$/.exec(code)?.[0];
}

/** A browser would end a line between `--` and `watch`. Longer code has to wrap to fit a phone. */
const isShortFlag = (code: string) => code.length <= 30 && /(^| )--?[a-z]/.test(code);

/** Puts the base before root-relative links, and links the builtins that prose names. */
export const remarkLinks =
  ({ base, builtins }: Links) =>
  (tree: Root, file: { path: string }) => {
    visit(tree, (node, index, parent) => {
      if ("url" in node) node.url = node.url.replace(/^\/(?!\/)/, base);
      if (node.type === "link" || node.type === "linkReference" || node.type === "heading") return SKIP;
      if (node.type === "table") node.data = { ...node.data, hProperties: { tabIndex: 0 } };
      if (node.type !== "inlineCode" || !parent || index === undefined) return;
      if (isShortFlag(node.value)) node.data = { ...node.data, hProperties: { className: ["unbroken"] } };
      const name = builtinNamedBy(node.value);
      if (!name || !builtins.has(name) || file.path.endsWith(`reference/${name}.md`)) return;
      parent.children[index] = { type: "link", url: `${base}reference/${name}/`, children: [node] };
    });
  };
