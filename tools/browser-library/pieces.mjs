// Cuts one minified module into its top-level declarations, each with the others that it needs.

const isFunction = (node) => /Function|Class/.test(node.type);

/** Calls `visit` on the node and on all inside it, except where `visit` gives false. Property names are left out. */
export function walk(node, visit) {
  if (visit(node) === false) return;
  for (const [key, inner] of Object.entries(node)) {
    if ((key === "key" || key === "property") && !node.computed) continue;
    for (const child of Array.isArray(inner) ? inner : [inner]) if (child?.type) walk(child, visit);
  }
}

function identifiersIn(node) {
  const names = new Set();
  walk(node, (inner) => void (inner.type === "Identifier" && names.add(inner.name)));
  return names;
}

/** The variable that a statement such as `A.b = c` or `define(A, "b")` completes. */
function subjectOf(node) {
  if (node.type === "Identifier") return node.name;
  const inner = node.expression ?? node.expressions?.[0] ?? node.left ?? node.object ?? node.arguments?.[0];
  return inner && !isFunction(inner) ? subjectOf(inner) : null;
}

export class Pieces {
  /** `{ name, code, mentions }`, in the order in which they run. A piece that declares nothing has the name "". */
  list = [];
  /** For each declared name, its piece's index. */
  byName = new Map();
  /** For each exported name, the declared one. */
  exported = new Map();
  /** For each name, what it is declared as. */
  initializers = new Map();

  constructor(source, module) {
    this.source = source;
    for (const statement of module.body) this.#addStatement(statement);
  }

  text = (node) => this.source.slice(node.start, node.end);

  /** The minifier never gives a local variable a top-level name, so a mention is a use. */
  add(name, code, node) {
    const assigned = new Set();
    const properties = new Set();
    walk(node, (inner) => {
      const target =
        inner.type === "AssignmentExpression" ? inner.left : inner.type === "UpdateExpression" && inner.argument;
      if (target?.type === "Identifier") assigned.add(target.name);
      if (
        inner.type === "MemberExpression" &&
        !inner.computed &&
        !/^(console|Math|performance|Date)$/.test(inner.object.name)
      )
        properties.add(inner.property.name);
    });
    if (name) this.byName.set(name, this.list.length);
    return this.list.push({ name, code, mentions: identifiersIn(node), assigned, properties, extras: [] }) - 1;
  }

  usesOf(index) {
    const { mentions, extras } = this.list[index];
    const uses = [...mentions].flatMap((name) => this.byName.get(name) ?? []);
    return [...new Set([...uses, ...extras])].filter((used) => used !== index);
  }

  closure(roots) {
    const reached = new Set(roots);
    for (const index of reached) for (const used of this.usesOf(index)) reached.add(used);
    return reached;
  }

  #addStatement(statement) {
    if (statement.type === "ExportNamedDeclaration") {
      for (const { local, exported } of statement.specifiers) this.exported.set(exported.name, local.name);
    } else if (statement.type === "VariableDeclaration") {
      for (const declarator of statement.declarations) this.#addVariable(declarator);
    } else if (statement.id) {
      this.add(statement.id.name, this.text(statement), statement);
    } else {
      for (const part of statement.expression?.expressions ?? [statement]) this.#addEffect(part);
    }
  }

  #addVariable(declarator) {
    const code = `var ${this.text(declarator)};`;
    if (declarator.id.type === "Identifier") {
      this.initializers.set(declarator.id.name, declarator.init);
      this.add(declarator.id.name, code, declarator);
      return;
    }
    const index = this.add("", code, declarator);
    for (const name of identifiersIn(declarator.id)) this.list[this.add(name, "", declarator.id)].extras.push(index);
  }

  #addEffect(node) {
    const owner = this.byName.get(subjectOf(node)) ?? this.list.findLastIndex((piece) => piece.name);
    this.list[owner].extras.push(this.add("", `${this.text(node)};`, node));
  }
}
