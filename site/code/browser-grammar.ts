// The grammar's patterns are also valid JavaScript, so the browser needs neither Oniguruma nor a translator for them.

import { JavaScriptScanner } from "@shikijs/engine-javascript";
import { type IGrammar, type IOnigLib, type IRawGrammar, Registry } from "@shikijs/vscode-textmate";
import definition from "../grammar/quillo.tmLanguage.json";

const onigLib: IOnigLib = {
  createOnigScanner: (patterns) =>
    new JavaScriptScanner(patterns, { regexConstructor: (pattern) => new RegExp(pattern, "dgmu") }),
  createOnigString: (content) => ({ content }),
};

const registry = new Registry({ onigLib, loadGrammar: () => definition as unknown as IRawGrammar });

export const quilloGrammar = registry.loadGrammar(definition.scopeName) as IGrammar;
