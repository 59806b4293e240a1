import * as vscode from "vscode";

import { isServed } from "./languages";
import { Latest } from "./latest";
import type { Subject } from "./messages";
import type { Server } from "./server";

/** Coverage and mined statements for the file that was last edited. */
export class Suggestions implements vscode.Disposable {
  subjects: Subject[] = [];
  isStale = false;

  private document: vscode.TextDocument | undefined;
  private readonly changed = new vscode.EventEmitter<void>();
  private readonly update = new Latest((token) => this.fetch(token));
  private readonly listeners: vscode.Disposable;

  readonly onChange = this.changed.event;

  constructor(private readonly server: Server) {
    this.listeners = vscode.Disposable.from(
      this.update,
      server.onReanalysis(this.update.again),
      vscode.window.onDidChangeActiveTextEditor((editor) => this.follow(editor)),
      vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
        if (document === this.document && contentChanges.length > 0) this.set(this.subjects, true);
      }),
    );
    this.follow(vscode.window.activeTextEditor);
  }

  async insert(subject: string, statement: string): Promise<void> {
    const items = this.subjects.find((it) => it.subject === subject)?.items;
    const command = items?.find((it) => it.statement === statement)?.command;
    if (command) await vscode.commands.executeCommand(command.command, ...(command.arguments ?? []));
  }

  dispose(): void {
    this.listeners.dispose();
  }

  /** With no editor the focus is on a panel or a preview, which is about the same file. */
  private follow(editor: vscode.TextEditor | undefined): void {
    if (editor?.document === this.document || (!editor && vscode.window.visibleTextEditors.length > 0)) return;
    this.document = isServed(editor) ? editor.document : undefined;
    this.set([], this.document !== undefined);
    this.update.again();
  }

  private async fetch(token: vscode.CancellationToken): Promise<void> {
    if (!this.document) return;
    const subjects = await this.server.ask<Subject[] | null>("tacit/suggestions", this.document, {}, token);
    if (subjects !== undefined) this.set(subjects ?? [], false);
  }

  private set(subjects: Subject[], isStale: boolean): void {
    [this.subjects, this.isStale] = [subjects, isStale];
    this.changed.fire();
  }
}
