import * as vscode from "vscode";
import { LanguageClient, type LanguageClientOptions } from "vscode-languageclient/node";

const OWN_LANGUAGES = ["tfsm", "hmsc", "mscgen"];

let client: LanguageClient | undefined;

/** The setting has machine scope, so a workspace cannot choose what is run. */
function serverPath(context: vscode.ExtensionContext): string {
  const bundled = context.asAbsolutePath(process.platform === "win32" ? "dist/tacit.exe" : "dist/tacit");
  return vscode.workspace.getConfiguration("tacit").get<string>("server.path") || bundled;
}

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const options: LanguageClientOptions = {
    documentSelector: [
      ...OWN_LANGUAGES.flatMap((language) => ["file", "untitled"].map((scheme) => ({ scheme, language }))),
      // These keep whatever language another extension gives them.
      { scheme: "file", pattern: "**/*.{dot,gv,msc,mscin,xu}" },
    ],
  };
  client = new LanguageClient("tacit", "Tacit", { command: serverPath(context), args: ["lsp"] }, options);
  await client.start();
}

export async function deactivate(): Promise<void> {
  await client?.stop();
}
