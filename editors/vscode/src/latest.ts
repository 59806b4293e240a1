import * as vscode from "vscode";

/** Long enough to let a burst of events pass, and too short to notice. */
const PAUSE_MS = 30;

/** Runs a task after each burst of calls, and cancels the run before. */
export class Latest implements vscode.Disposable {
  private timer: NodeJS.Timeout | undefined;
  private run = new vscode.CancellationTokenSource();

  constructor(private readonly task: (token: vscode.CancellationToken) => Promise<void>) {}

  readonly again = (): void => {
    this.dispose();
    this.run = new vscode.CancellationTokenSource();
    this.timer = setTimeout(this.task, PAUSE_MS, this.run.token);
  };

  dispose(): void {
    clearTimeout(this.timer);
    this.run.cancel();
    this.run.dispose();
  }
}
