/** What the suite asks that a Quillo server does not do, by reason. An entry is a scenario, or `scenario:check`. */
export const NOT_MET: Record<string, string[]> = {
  "logging is deprecated": ["logging-set-level", "tools-call-with-logging"],
  "sampling and roots are deprecated": [
    "tools-call-sampling",
    "input-required-result-basic-sampling",
    "input-required-result-basic-list-roots",
    "input-required-result-multiple-input-requests",
    "input-required-result-capability-check",
  ],
  "a type gives its texts no titles, so only `about` has titled choices, in a form of their own": [
    "elicitation-sep1330-enums:elicitation-sep1330-titled-single",
    "elicitation-sep1330-enums:elicitation-sep1330-legacy-enumnames",
    "elicitation-sep1330-enums:elicitation-sep1330-titled-multi",
  ],
  "an answer counts only with the state that asked for it, and this one is sent with none": [
    "input-required-result-ignore-extra-params:sep-2322-ignore-unexpected-params",
  ],
  "a client that cannot ask gets a tool result that the model can pass on, not error -32021": [
    "server-stateless:sep-2575-server-rejects-undeclared-capability",
    "server-stateless:sep-2575-missing-capability-http-400",
  ],
  "schemas come from Quillo's types, so none is the suite's own or has x-mcp-header": [
    "json-schema-2020-12",
    "http-custom-header-server-validation",
  ],
  "tasks are an extension that is not offered": [
    "tasks-lifecycle",
    "tasks-capability-negotiation",
    "tasks-wire-fields",
    "tasks-request-state-removal",
    "tasks-mrtr-input",
    "tasks-request-headers",
    "tasks-dispatch-and-envelope",
    "tasks-required-task-error",
    "tasks-mrtr-composition",
  ],
};
