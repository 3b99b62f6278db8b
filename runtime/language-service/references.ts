// Where a name is written, and what renaming it takes.

import type { Binding, Names } from "../analysis/resolve/names.ts";
import type { Element, Node, Span, TypeDef } from "../syntax/ast.ts";
import { scan } from "../syntax/lexer.ts";
import { Source } from "../syntax/source.ts";
import { walk } from "../syntax/walk.ts";

export interface Edit {
  readonly at: Span;
  readonly text: string;
}

export type Subject = Binding | TypeDef;

/** One place where a variable, function or type is named. */
export interface Mention {
  readonly subject: Subject;
  readonly at: Span;
  /** As it is written here. After `import f use a as b`, that is `b`. */
  readonly name: string;
  readonly declares: boolean;
  /** Set where the name is a key too, which must stay: `{ a }` becomes `{ a: b }`. */
  readonly rewrite?: (name: string) => Edit;
}

export const declaredAt = (subject: Subject): Span => ("kind" in subject ? subject : subject.declaration).nameAt;

/** The name in `</Page>`. */
function endTagOf({ at, tag }: Element, source: string): Span | null {
  const [endTag] = /<\/[^<>]*>$/.exec(source.slice(at.start, at.end)) ?? [];
  const start = at.end - (endTag?.length ?? 0) + 2;
  return endTag ? { ...at, start, end: start + tag.length } : null;
}

/** Every mention in the program, by file and in the order of the tree. */
export function mentionsIn(names: Names): Mention[] {
  const mentions: Mention[] = [];
  for (const file of names.files) {
    const source = new Source(file.path, file.source);
    const add = (subject: Subject | undefined, at: Span, name: string, more: Partial<Mention> = {}) => {
      if (subject) mentions.push({ subject, at: source.span(at.start, at.end), name, declares: false, ...more });
    };
    const subjectOf = (node: Node | null) => {
      const meaning = node?.kind === "name" ? names.meaningOf(node) : null;
      return meaning?.kind === "binding" ? meaning.binding : meaning?.kind === "type" ? meaning.type : undefined;
    };
    const addAttributes = (element: Element) => {
      const view = subjectOf(element.view);
      if (!view || !("declaration" in view)) return;
      const fn = view.declaration.kind === "function" ? view.declaration : view.values[0];
      if (fn?.kind !== "function") return;
      for (const attribute of element.attributes) {
        const param = attribute.kind === "attribute" && fn.params.find(({ name }) => name === attribute.name);
        if (!param) continue;
        const { at, value, form } = attribute;
        const isShorthand = file.source[at.start] === "{";
        const nameAt = isShorthand ? value.at : { ...at, end: at.start + (form === "short" ? 1 : param.name.length) };
        const rewrite = (name: string) => ({ at: { ...at, end: at.start }, text: `${name}=` });
        add(names.bindingOf(param), nameAt, param.name, isShorthand ? { rewrite } : {});
      }
    };

    walk(file, (node, parent) => {
      if (node.kind === "name") {
        const { at, name } = node;
        const isKey = parent?.kind === "entry" && parent.at.start === at.start;
        const isAttribute = parent?.kind === "attribute" && file.source[parent.at.start] === "{";
        const rewrite = (to: string) =>
          isAttribute ? { at: parent.at, text: `${name}={${to}}` } : { at, text: `${name}: ${to}` };
        add(subjectOf(node), at, name, isKey || isAttribute ? { rewrite } : {});
      } else if (node.kind === "element" && node.view) {
        const endTag = endTagOf(node, file.source);
        if (endTag) add(subjectOf(node.view), endTag, node.view.name);
        addAttributes(node);
      } else if (node.kind === "namedType") add(names.types.get(node.name), node.at, node.name);
      else if (node.kind === "typedef") add(node, node.nameAt, node.name, { declares: true });
      else if (node.kind === "taken" && parent?.kind === "use") {
        const from = names.fileOf(parent);
        const subject = from
          ? (names.topLevel.get(from)?.get(node.original) ?? names.types.get(node.original))
          : undefined;
        add(subject, { ...node.at, end: scan(source, node.at.start).end }, node.original);
        if (node.name !== node.original) add(subject, node.nameAt, node.name);
      } else if (node.kind === "entryPattern" && node.binds) {
        const { end } = node.pattern?.at ?? node.nameAt;
        const rewrite = (to: string) => ({ at: source.span(end, end), text: node.pattern ? ` as ${to}` : `: ${to}` });
        add(names.bindings.get(node), node.nameAt, node.name, { declares: true, rewrite });
      } else if (node.kind === "pathRest") {
        const rewrite = (to: string) => ({ at: node.at, text: `*${to}` });
        add(names.bindings.get(node), node.nameAt, node.name, { declares: true, rewrite });
      } else if (
        "nameAt" in node &&
        node.kind !== "field" &&
        node.kind !== "recordField" &&
        node.kind !== "taken" &&
        node.name !== null
      ) {
        add(names.bindings.get(node), node.nameAt, node.name, { declares: true });
      }
    });
  }
  return mentions;
}
