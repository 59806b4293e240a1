import * as vscode from "vscode";
import type { Position } from "vscode-languageclient";

import { registerExplanations } from "./explanations";
import { detectZ120 } from "./languages";
import { Preview } from "./preview";
import { Server } from "./server";
import { showStatus } from "./status";
import { Suggestions } from "./suggestions";
import { registerSuggestionsPanel } from "./suggestionsPanel";

let server: Server | undefined;

async function openExample(context: vscode.ExtensionContext, name: string, language: string): Promise<void> {
  const bytes = await vscode.workspace.fs.readFile(vscode.Uri.joinPath(context.extensionUri, "dist", name));
  const document = await vscode.workspace.openTextDocument({ language, content: new TextDecoder().decode(bytes) });
  await vscode.window.showTextDocument(document, vscode.ViewColumn.Beside);
}

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const own = (server = new Server(context));
  const suggestions = new Suggestions(own);
  const preview = new Preview(context, own);
  const commands: Record<string, (uri?: unknown, at?: Position) => unknown> = {
    "tacit.showPicture": (_uri?: unknown, at?: Position) => preview.show(at),
    "tacit.showSuggestions": () => vscode.commands.executeCommand("tacit.suggestions.focus"),
    "tacit.restartServer": () => own.restart(),
    "tacit.showLog": () => own.log.show(),
    "tacit.openExampleSpec": () => openExample(context, "cash-machine.tfsm", "tfsm"),
    "tacit.openExampleChart": () => openExample(context, "payment.xu", "mscgen"),
  };
  context.subscriptions.push(
    suggestions,
    preview,
    ...Object.entries(commands).map(([name, run]) => vscode.commands.registerCommand(name, run)),
    registerExplanations(own),
    registerSuggestionsPanel(context, suggestions),
    showStatus(own, suggestions),
    vscode.workspace.onDidOpenTextDocument(detectZ120),
    vscode.workspace.onDidChangeConfiguration(() => own.followSetting()),
  );
  await Promise.all(vscode.workspace.textDocuments.map(detectZ120));
  await own.restart();
}

export async function deactivate(): Promise<void> {
  await server?.stop();
}
