// Each part of the runtime imports only from those before it.
const LAYERS = [
  "syntax/",
  "format/",
  "values/",
  "context/",
  "db/",
  "web/",
  "mcp/",
  "builtins/",
  "browser/",
  "analysis/",
  "emit/",
  "language-service/",
  "program\\.ts",
  "testing/",
  "hosts/",
  "api/",
  "cli/",
];

// Files may import each other in a circle only where what they describe is itself recursive.
const RECURSIVE = [
  // The grammar: an expression holds statements, which hold expressions.
  "syntax/(attributes|control|expressions|functions|markup|operands|patterns|routes|statements|types)\\.ts",
  // The emitter and the typer follow that grammar.
  "emit/(?!body|helpers|literals|operand|operators|concatenation|program|route|unit|components/browser-code)",
  "analysis/check/(typer|builtin-types)\\.ts",
  // Types only: a value may be a list or a map of values.
  "values/(value|dec|list|map|numbers)\\.ts",
  // Types only: a context has a program, whose functions take a context.
  "context/(context|definitions|program|tool-call)\\.ts",
  // The page's tree: a slot holds lists and components, which hold slots.
  "browser/dom/(component|list|raw|slot)\\.ts",
];

module.exports = {
  forbidden: [
    ...LAYERS.slice(0, -1).map((layer, index) => ({
      name: `layer-${layer.replace(/[^a-z-].*/, "")}`,
      severity: "error",
      from: { path: `^runtime/${layer}` },
      to: { path: `^runtime/(${LAYERS.slice(index + 1).join("|")})` },
    })),
    {
      name: "no-circles",
      severity: "error",
      from: { path: "^runtime/", pathNot: `^runtime/(${RECURSIVE.join("|")})` },
      to: { circular: true },
    },
    {
      name: "core-has-no-node",
      severity: "error",
      from: { path: "^runtime/", pathNot: "^runtime/(hosts|api|cli)/" },
      to: { dependencyTypes: ["core"] },
    },
    {
      name: "runtime-stands-alone",
      severity: "error",
      from: { path: "^runtime/" },
      to: { path: "^(site|tools|tests|content)/" },
    },
  ],
  options: { doNotFollow: { path: "node_modules" }, tsPreCompilationDeps: true },
};
