import * as vscode from "vscode";
import { LanguageClient, type LanguageClientOptions } from "vscode-languageclient/node";

const OWN_LANGUAGES = ["tfsm", "hmsc", "mscgen", "z120"];
const OTHER_LANGUAGES = ["mermaid", "plantuml", "markdown", "mdx", "asciidoc"];

let client: LanguageClient | undefined;

/** The setting has machine scope, so a workspace cannot choose what is run. */
function serverPath(context: vscode.ExtensionContext): string {
  const bundled = context.asAbsolutePath(process.platform === "win32" ? "dist/tacit.exe" : "dist/tacit");
  return vscode.workspace.getConfiguration("tacit").get<string>("server.path") || bundled;
}

/** mscgen and Z.120 share `.msc`, and only the text can tell them apart. */
async function detectZ120(document: vscode.TextDocument): Promise<void> {
  if (document.languageId !== "mscgen") return;
  const code = document.getText(new vscode.Range(0, 0, 200, 0)).replace(/\/\*[^]*?\*\//g, " ");
  if (/^\s*(mscdocument|msc\s+\w)/i.test(code)) await vscode.languages.setTextDocumentLanguage(document, "z120");
}

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const options: LanguageClientOptions = {
    documentSelector: [
      ...[...OWN_LANGUAGES, ...OTHER_LANGUAGES].flatMap((language) =>
        ["file", "untitled"].map((scheme) => ({ scheme, language })),
      ),
      // These keep whatever language another extension gives them.
      { scheme: "file", pattern: "**/*.{dot,gv,msc,mscin,xu,mpr,mmd,mermaid,puml,plantuml,pu,wsd,mdx,adoc,asciidoc}" },
    ],
  };
  context.subscriptions.push(vscode.workspace.onDidOpenTextDocument(detectZ120));
  await Promise.all(vscode.workspace.textDocuments.map(detectZ120));
  client = new LanguageClient("tacit", "Tacit", { command: serverPath(context), args: ["lsp"] }, options);
  await client.start();
}

export async function deactivate(): Promise<void> {
  await client?.stop();
}
