import { group } from "./declare.ts";

export const FORMS = group("Forms", [
  {
    name: "validate",
    parameters: {
      type: { type: "fn", about: "The name of a record type", callback: { arguments: ["any"], runs: "once" } },
      data: { type: "map?", about: "A form's fields, such as `request.form`, or parsed JSON" },
    },
    result: "{ value: map?, errors: map }",
    summary: "Converts a form's fields to a record, or tells what is wrong with each of them.",
    waits: "with-callback",
    pure: true,
    load: async () => (await import("./std/validate.ts")).validate,
  },
]);
