import { basename } from "node:path";

import * as vscode from "vscode";
import type { Position } from "vscode-languageclient";

import { isServed } from "./languages";
import { Latest } from "./latest";
import type { FromPreview, Picture, ToPreview } from "./messages";
import { fillPage } from "./page";
import type { Server } from "./server";

const BODY = `
<header>
  <select id="choices" aria-label="Picture"></select>
  <button id="out" title="Zoom out" aria-label="Zoom out">−</button>
  <button id="fit" title="Fit to the width"></button>
  <button id="in" title="Zoom in" aria-label="Zoom in">+</button>
</header>
<main id="canvas" tabindex="0"></main>`;

/** The picture of what the cursor is in, beside the editor. */
export class Preview implements vscode.Disposable {
  private panel: vscode.WebviewPanel | undefined;
  private editor: vscode.TextEditor | undefined;
  private picture: Picture | null = null;
  /** Whether the picture stays, wherever the cursor is. It does after a click in the preview. */
  private isHeld = false;
  private readonly update = new Latest((token) => this.draw(token));
  private readonly listeners: vscode.Disposable;

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly server: Server,
  ) {
    this.listeners = vscode.Disposable.from(
      this.update,
      server.onReanalysis(this.update.again),
      vscode.window.onDidChangeActiveTextEditor((editor) => this.isHeld || this.follow(editor)),
      vscode.window.onDidChangeTextEditorSelection(({ textEditor, kind }) => {
        const isByUser = kind === vscode.TextEditorSelectionChangeKind.Keyboard || kind === vscode.TextEditorSelectionChangeKind.Mouse;
        if (isByUser || !this.isHeld) this.follow(textEditor);
      }),
    );
  }

  /** The button above an editor passes something other than a position. */
  show(at?: Partial<Position>): void {
    const editor = vscode.window.activeTextEditor;
    if (editor && at?.line !== undefined) editor.selection = new vscode.Selection(at.line, at.character ?? 0, at.line, at.character ?? 0);
    this.follow(editor, true);
    if (this.panel) return this.panel.reveal(undefined, true);
    const column = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true };
    const panel = (this.panel = vscode.window.createWebviewPanel("tacit.preview", "Picture", column));
    fillPage(this.context, panel.webview, "preview", BODY);
    panel.onDidDispose(() => (this.panel = undefined));
    panel.webview.onDidReceiveMessage((message: FromPreview) => this.hear(message));
  }

  dispose(): void {
    this.listeners.dispose();
    this.panel?.dispose();
  }

  private follow(editor: vscode.TextEditor | undefined, isAsked = false): void {
    if (!isServed(editor)) return;
    const isFollowing = isAsked || vscode.workspace.getConfiguration("tacit").get<boolean>("preview.followCursor");
    if (!isFollowing && this.picture) return;
    [this.editor, this.isHeld] = [editor, false];
    if (!isFollowing || isAsked) this.picture = null;
    this.update.again();
  }

  private async hear(message: FromPreview): Promise<void> {
    if (message.kind === "ready") return this.update.again();
    if (!this.picture) return;
    this.isHeld = true;
    if (message.kind === "choose") {
      this.picture.id = message.id;
      return this.update.again();
    }
    const target = this.picture.targets.at(message.target);
    if (!target) return;
    const { start, end } = target.range;
    const selection = new vscode.Range(start.line, start.character, end.line, end.character);
    const viewColumn = this.editor?.viewColumn ?? vscode.ViewColumn.One;
    await vscode.window.showTextDocument(vscode.Uri.parse(target.uri), { selection, viewColumn, preview: false });
  }

  private async draw(token: vscode.CancellationToken): Promise<void> {
    if (!this.panel?.visible || !this.editor) return;
    const { document, selection } = this.editor;
    const isFollowing = vscode.workspace.getConfiguration("tacit").get<boolean>("preview.followCursor");
    const id = this.isHeld || !isFollowing ? this.picture?.id : undefined;
    const position = { line: selection.active.line, character: selection.active.character };
    const picture = await this.server.ask<Picture | null>("tacit/picture", document, { position, id }, token);
    if (picture === undefined || !this.panel) return;
    this.picture = picture;
    this.panel.title = `Picture of ${basename(document.fileName)}`;
    await this.panel.webview.postMessage({ file: document.uri.toString(), picture } satisfies ToPreview);
  }
}
