// Each part of the runtime imports only from those before it.
const LAYERS = [
  "syntax/",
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

module.exports = {
  forbidden: [
    ...LAYERS.slice(0, -1).map((layer, index) => ({
      name: `layer-${layer.replace(/[^a-z-].*/, "")}`,
      severity: "error",
      from: { path: `^runtime/${layer}` },
      to: { path: `^runtime/(${LAYERS.slice(index + 1).join("|")})` },
    })),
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
