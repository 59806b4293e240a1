import { execFile } from "node:child_process";
import { posix } from "node:path";
import { promisify } from "node:util";

import * as vscode from "vscode";

import type { Server } from "./server";

/** Serves the links that findings carry, such as `tacit://explain/syntax.md`. */
export function registerExplanations(server: Server): vscode.Disposable {
  return vscode.workspace.registerTextDocumentContentProvider("tacit", {
    async provideTextDocumentContent(uri: vscode.Uri): Promise<string> {
      return (await promisify(execFile)(server.path, ["explain", "--", posix.basename(uri.path, ".md")])).stdout;
    },
  });
}
