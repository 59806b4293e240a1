import * as vscode from "vscode";
import {
  CloseAction,
  DocumentDiagnosticReportKind,
  ErrorAction,
  LanguageClient,
  type LanguageClientOptions,
  State,
} from "vscode-languageclient/node";

import { SELECTOR } from "./languages";

/** A server that dies more often than this within the time below is left stopped. */
const MAX_DEATHS = 5;
const DEATHS_WITHIN_MS = 180_000;

/** The language server's process, which is started again if it dies. */
export class Server {
  readonly log = vscode.window.createOutputChannel("Tacit", { log: true });
  /** What it is busy with. */
  job: { title: string; percentage?: number } | undefined;

  private client: LanguageClient | undefined;
  private startedPath: string | undefined;
  private deaths: number[] = [];
  private restarting = Promise.resolve();
  private readonly changed = new vscode.EventEmitter<void>();
  private readonly reanalysed = new vscode.EventEmitter<void>();

  /** Its state or its job has changed. */
  readonly onChange = this.changed.event;
  /** Answers that it gave before may be out of date. */
  readonly onReanalysis = this.reanalysed.event;

  constructor(private readonly context: vscode.ExtensionContext) {}

  /** The setting has machine scope, so a workspace cannot choose what is run. */
  get path(): string {
    const bundled = this.context.asAbsolutePath(process.platform === "win32" ? "dist/tacit.exe" : "dist/tacit");
    return vscode.workspace.getConfiguration("tacit").get<string>("server.path") || bundled;
  }

  get isStopped(): boolean {
    return this.client !== undefined && ![State.Running, State.Starting].includes(this.client.state);
  }

  async followSetting(): Promise<void> {
    if (this.path !== this.startedPath) await this.restart();
  }

  restart(): Promise<void> {
    this.startedPath = this.path;
    return (this.restarting = this.restarting.then(async () => {
      await this.stop();
      this.deaths = [];
      this.client = new LanguageClient("tacit", "Tacit", { command: this.path, args: ["lsp"] }, this.options());
      this.client.registerFeature({
        fillClientCapabilities: (all) => (all.experimental = { commands: ["tacit.showPicture"] }),
        initialize: () => undefined,
        getState: () => ({ kind: "static" }),
        clear: () => undefined,
      });
      this.client.onDidChangeState(() => {
        this.job = undefined;
        this.changed.fire();
      });
      // The client has told the user why.
      await this.client.start().catch(() => this.changed.fire());
    }));
  }

  async stop(): Promise<void> {
    // One that has died cannot be asked to stop.
    await this.client?.dispose().catch(() => undefined);
  }

  /** Asks about a document. `undefined` if the request was cancelled or the server is not running. */
  async ask<T>(method: string, document: vscode.TextDocument, params: object, token: vscode.CancellationToken): Promise<T | undefined> {
    if (!this.client?.isRunning()) return undefined;
    const textDocument = this.client.code2ProtocolConverter.asTextDocumentIdentifier(document);
    const answer = await this.client.sendRequest<T>(method, { textDocument, ...params }, token).catch(() => undefined);
    return token.isCancellationRequested ? undefined : answer;
  }

  private options(): LanguageClientOptions {
    return {
      documentSelector: SELECTOR,
      outputChannel: this.log,
      traceOutputChannel: this.log,
      errorHandler: {
        error: () => ({ action: ErrorAction.Continue, handled: true }),
        closed: () => ({ action: this.survivesDeath() ? CloseAction.Restart : CloseAction.DoNotRestart, handled: true }),
      },
      middleware: {
        // Pushed diagnostics come sooner, and the server stops pushing to a client that pulls.
        provideDiagnostics: () => ({ kind: DocumentDiagnosticReportKind.Full as never, items: [] }),
        handleDiagnostics: (uri, diagnostics, next) => {
          next(uri, diagnostics);
          this.reanalysed.fire();
        },
        provideCodeLenses: async (document, token, next) => {
          const lenses = await next(document, token);
          this.reanalysed.fire();
          return lenses;
        },
        handleWorkDoneProgress: (_token, progress) => {
          const title = progress.kind === "begin" ? progress.title : (this.job?.title ?? "");
          this.job = progress.kind === "end" ? undefined : { title, percentage: progress.percentage };
          this.changed.fire();
        },
      },
    };
  }

  private survivesDeath(): boolean {
    this.deaths = [...this.deaths.filter((time) => time > Date.now() - DEATHS_WITHIN_MS), Date.now()];
    if (this.deaths.length <= MAX_DEATHS) return true;
    const choices: Record<string, () => unknown> = { Restart: () => this.restart(), "Show Log": () => this.log.show() };
    void vscode.window
      .showErrorMessage("Tacit's server keeps stopping, so files are not being checked.", ...Object.keys(choices))
      .then((choice) => choice && choices[choice]());
    return false;
  }
}
