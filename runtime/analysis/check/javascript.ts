import type { InspectModule } from "../../context/host-modules.ts";
import * as problems from "./catalogue.ts";
import type { Checker } from "./checker.ts";
import { nearName } from "./near.ts";

/** Each `import js` names a module that is there, and names that it exports. */
export function checkJavaScriptImports({ names, report }: Checker, inspect: InspectModule): void {
  for (const use of names.statements) {
    if (use.kind !== "use" || !use.isJavaScript) continue;
    const facts = inspect(use.path);
    if ("problem" in facts) {
      report(problems.moduleMissing(use.pathAt, use.path, facts.problem));
      continue;
    }
    for (const { original, at } of use.taken ?? []) {
      if (facts.names === null || facts.names.includes(original)) continue;
      report(problems.exportMissing(at, original, use.path, nearName(original, facts.names)));
    }
  }
}
