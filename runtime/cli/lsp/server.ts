import {
  CompletionItemKind,
  createConnection,
  DiagnosticSeverity,
  type DocumentSymbol,
  LSPErrorCodes,
  ResponseError,
  SymbolKind,
  type TextDocumentPositionParams,
  TextDocumentSyncKind,
  TextDocuments,
  type TextEdit,
} from "vscode-languageserver/node";
import { TextDocument } from "vscode-languageserver-textdocument";
import { formatSource } from "../../format/format.ts";
import { standardInput } from "../../hosts/node/input.ts";
import { createSqlInspector } from "../../hosts/node/sql-inspector.ts";
import { NOT_RENAMABLE, type OutlineItem } from "../../language-service/service.ts";
import { normalise } from "../../syntax/source.ts";
import { FolderWatcher } from "./folder-watcher.ts";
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

/** Diagnostics are computed only after this long a pause in typing. */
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
  const watcher = new FolderWatcher(() => changed());
  const workspace = new Workspace(
    documents,
    createSqlInspector(() => changed()),
    (folder) => watcher.add(folder),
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
      referencesProvider: true,
      renameProvider: { prepareProvider: true },
      documentFormattingProvider: true,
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
    const items = part.service.completions(part.path, offset).map(({ label, kind, detail, summary }) => ({
      label,
      kind: COMPLETION_KINDS[kind],
      detail,
      documentation: summary,
    }));
    // The editor must ask again after each character: once the word is whole, the list closes.
    return { isIncomplete: true, items };
  });

  connection.onDefinition((params) => {
    const { part, offset } = placeOf(params);
    const at = part.service.definition(part.path, offset);
    return at && part.locationOf(at);
  });

  connection.onReferences((params) => {
    const { part, offset } = placeOf(params);
    return part.service
      .references(part.path, offset, params.context.includeDeclaration)
      .map((at) => part.locationOf(at));
  });

  connection.onPrepareRename((params) => {
    const { part, offset } = placeOf(params);
    const at = part.service
      .references(part.path, offset)
      .find(({ file, start, end }) => file === part.path && start <= offset && offset <= end);
    return at ? part.rangeOf(at) : new ResponseError(LSPErrorCodes.RequestFailed, NOT_RENAMABLE);
  });

  connection.onRenameRequest((params) => {
    const { part, offset } = placeOf(params);
    const renaming = part.service.rename(part.path, offset, params.newName);
    if ("problem" in renaming) return new ResponseError(LSPErrorCodes.RequestFailed, renaming.problem);
    const changes: Record<string, TextEdit[]> = {};
    for (const { at, text } of renaming.edits) {
      const { uri, range } = part.locationOf(at);
      changes[uri] ??= [];
      changes[uri].push({ range, newText: text });
    }
    return { changes };
  });

  connection.onDocumentFormatting(async ({ textDocument }) => {
    const document = documents.get(textDocument.uri);
    if (!document) return null;
    const text = document.getText();
    const range = { start: document.positionAt(0), end: document.positionAt(text.length) };
    const result = await formatSource(text);
    // Syntax errors are on show already, and saving a half-written file should not raise a dialog.
    if ("problems" in result) return null;
    return result.text === normalise(text) ? [] : [{ range, newText: result.text }];
  });

  connection.onDocumentSymbol(({ textDocument }) => {
    const part = workspace.partFor(textDocument.uri);
    return part.service.outline(part.path).map((item) => symbolOf(part, item));
  });

  documents.listen(connection);
  connection.listen();
}
