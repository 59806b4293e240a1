import * as vscode from "vscode";

import { percent } from "./messages";
import type { Server } from "./server";
import type { Suggestions } from "./suggestions";

/** Shows a stopped server, or else its job, or else the coverage. With none of those it hides. */
export function showStatus(server: Server, suggestions: Suggestions): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("tacit.status", vscode.StatusBarAlignment.Left);
  item.name = "Tacit";
  const show = (text: string, tooltip: string, command: string): void => {
    Object.assign(item, { text, tooltip, command }).show();
  };
  const update = (): void => {
    const covered = suggestions.subjects.flatMap(({ coverage, ...rest }) => (coverage === null ? [] : [{ ...rest, share: percent(coverage) }]));
    item.backgroundColor = server.isStopped ? new vscode.ThemeColor("statusBarItem.errorBackground") : undefined;
    if (server.isStopped) {
      show("$(error) Tacit has stopped", "Click to start it again", "tacit.restartServer");
    } else if (server.job) {
      show(`$(sync~spin) ${server.job.title} ${server.job.percentage ?? 0}%`, "Tacit is working in the background", "tacit.showLog");
    } else if (covered.length > 0) {
      const lines = covered.map(({ subject, share, basis }) => `${subject}: ${share} ${basis}`);
      show(`$(beaker) Coverage ${covered.map(({ share }) => share).slice(0, 3).join(", ")}`, lines.join("\n"), "tacit.showSuggestions");
    } else {
      item.hide();
    }
  };
  return vscode.Disposable.from(item, server.onChange(update), suggestions.onChange(update));
}
