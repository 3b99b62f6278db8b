import {
  CompletionItemKind,
  createConnection,
  DiagnosticSeverity,
  type DocumentSymbol,
  SymbolKind,
  type TextDocumentPositionParams,
  TextDocumentSyncKind,
  TextDocuments,
} from "vscode-languageserver/node";
import { TextDocument } from "vscode-languageserver-textdocument";
import { standardInput } from "../../hosts/node/input.ts";
import { createSqlInspector } from "../../hosts/node/sql-inspector.ts";
import type { OutlineItem } from "../../language-service/service.ts";
import { type Part, Workspace } from "./workspace.ts";

const COMPLETION_KINDS = {
  function: CompletionItemKind.Function,
  variable: CompletionItemKind.Variable,
  type: CompletionItemKind.Struct,
  module: CompletionItemKind.Module,
  field: CompletionItemKind.Field,
  keyword: CompletionItemKind.Keyword,
};

const SYMBOL_KINDS = {
  function: SymbolKind.Function,
  variable: SymbolKind.Variable,
  type: SymbolKind.Struct,
  route: SymbolKind.Method,
  group: SymbolKind.Namespace,
  test: SymbolKind.Event,
};

/** Findings wait for a pause in the typing. */
const PAUSE_MS = 150;

const symbolOf = (part: Part, { name, kind, detail, at, nameAt, children }: OutlineItem): DocumentSymbol => ({
  name,
  detail,
  kind: SYMBOL_KINDS[kind],
  range: part.rangeOf(at),
  selectionRange: part.rangeOf(nameAt),
  children: children.map((child) => symbolOf(part, child)),
});

const diagnosticsOf = (part: Part) =>
  part.service
    .findings()
    .filter(({ at }) => at.file === part.path)
    .map(({ at, level, code, message, hint }) => ({
      range: part.rangeOf(at),
      severity: level === "error" ? DiagnosticSeverity.Error : DiagnosticSeverity.Warning,
      source: "quillo",
      code,
      message: hint ? `${message}\n${hint}` : message,
    }));

export function serveLanguage(): void {
  const connection = createConnection(standardInput(), process.stdout);
  const documents = new TextDocuments(TextDocument);
  const workspace = new Workspace(
    documents,
    createSqlInspector(() => changed()),
  );

  // A change in one file can mend or break any other.
  let pause: NodeJS.Timeout | undefined;
  const changed = () => {
    workspace.changed();
    clearTimeout(pause);
    pause = setTimeout(() => {
      for (const { uri, version } of documents.all())
        connection.sendDiagnostics({ uri, version, diagnostics: diagnosticsOf(workspace.partFor(uri)) });
    }, PAUSE_MS);
  };
  documents.onDidChangeContent(changed);
  documents.onDidSave(changed);
  connection.onDidChangeWatchedFiles(changed);
  documents.onDidClose(({ document: { uri } }) => {
    connection.sendDiagnostics({ uri, diagnostics: [] });
    changed();
  });

  const placeOf = ({ textDocument, position }: TextDocumentPositionParams) => {
    const part = workspace.partFor(textDocument.uri);
    return { part, offset: part.textOf().offsetAt(position) };
  };

  connection.onInitialize(() => ({
    serverInfo: { name: "quillo" },
    capabilities: {
      textDocumentSync: { openClose: true, change: TextDocumentSyncKind.Incremental, save: true },
      hoverProvider: true,
      completionProvider: { triggerCharacters: ["."] },
      definitionProvider: true,
      documentSymbolProvider: true,
    },
  }));

  connection.onHover((params) => {
    const { part, offset } = placeOf(params);
    const hover = part.service.hover(part.path, offset);
    return (
      hover && {
        range: part.rangeOf(hover),
        contents: { kind: "markdown", value: `\`\`\`quillo\n${hover.heading}\n\`\`\`\n${hover.text}` },
      }
    );
  });

  connection.onCompletion((params) => {
    const { part, offset } = placeOf(params);
    return part.service.completions(part.path, offset).map(({ label, kind, detail, summary }) => ({
      label,
      kind: COMPLETION_KINDS[kind],
      detail,
      documentation: summary,
    }));
  });

  connection.onDefinition((params) => {
    const { part, offset } = placeOf(params);
    const at = part.service.definition(part.path, offset);
    return (
      at && { uri: at.file === part.path ? params.textDocument.uri : part.textOf(at.file).uri, range: part.rangeOf(at) }
    );
  });

  connection.onDocumentSymbol(({ textDocument }) => {
    const part = workspace.partFor(textDocument.uri);
    return part.service.outline(part.path).map((item) => symbolOf(part, item));
  });

  documents.listen(connection);
  connection.listen();
}
