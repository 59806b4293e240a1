import * as vscode from "vscode";

import type { FromPanel, ToPanel } from "./messages";
import { fillPage } from "./page";
import type { Suggestions } from "./suggestions";

export function registerSuggestionsPanel(context: vscode.ExtensionContext, suggestions: Suggestions): vscode.Disposable {
  return vscode.window.registerWebviewViewProvider("tacit.suggestions", {
    resolveWebviewView({ webview, onDidDispose }: vscode.WebviewView): void {
      const post = (): unknown => webview.postMessage({ subjects: suggestions.subjects, isStale: suggestions.isStale } satisfies ToPanel);
      const listener = suggestions.onChange(post);
      onDidDispose(() => listener.dispose());
      webview.onDidReceiveMessage((message: FromPanel) =>
        message.kind === "ready" ? post() : suggestions.insert(message.subject, message.statement),
      );
      fillPage(context, webview, "suggestions", `<main id="subjects"></main>`);
    },
  });
}
