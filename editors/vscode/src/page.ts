import { randomUUID } from "node:crypto";

import * as vscode from "vscode";

/** Gives a webview a page that can load its own script and style, and nothing else. */
export function fillPage(context: vscode.ExtensionContext, webview: vscode.Webview, name: string, body: string): void {
  const nonce = randomUUID();
  const dist = vscode.Uri.joinPath(context.extensionUri, "dist", "webviews");
  const address = (extension: string): string => webview.asWebviewUri(vscode.Uri.joinPath(dist, name + extension)).toString();
  const policy = `default-src 'none'; base-uri 'none'; form-action 'none'; style-src 'nonce-${nonce}'; script-src 'nonce-${nonce}'`;
  webview.options = { enableScripts: true, enableForms: false, localResourceRoots: [dist] };
  webview.html = `<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<link rel="stylesheet" nonce="${nonce}" href="${address(".css")}">
</head>
<body>${body}<script nonce="${nonce}" src="${address(".js")}"></script></body>
</html>`;
}
