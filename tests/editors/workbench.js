// VS Code's workbench, served by code-server on this machine and driven in Chromium.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, readdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { createInterface } from "node:readline";

import { chromium } from "playwright-core";

const REPOSITORY = resolve(import.meta.dirname, "../..");
const PATIENCE_MS = 45_000;
const SETTINGS = {
  "workbench.startupEditor": "none",
  "workbench.colorTheme": "Default Dark Modern",
  "chat.disableAIFeatures": true,
  "editor.minimap.enabled": false,
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "telemetry.telemetryLevel": "off",
  "files.autoSave": "off",
  "security.workspace.trust.startupPrompt": "never",
};
/** All that code-server's launcher needs on PATH, besides Node. */
const PROGRAMS = ["dirname", "readlink", "uname"];

const locate = (program) => execFileSync("sh", ["-c", `command -v ${program}`], { encoding: "utf8" }).trim();

export class Workbench {
  /** Installs the extension in a fresh profile with no `tacit` on PATH, and serves a copy of the examples. */
  static async start({ isTrusted, vsix = join(REPOSITORY, "editors/vscode/tacit.vsix") }) {
    const workbench = new Workbench();
    const home = (workbench.home = mkdtempSync(join(tmpdir(), "tacit-vscode-")));
    workbench.copyExamples();
    mkdirSync(join(home, "user/User"), { recursive: true });
    writeFileSync(join(home, "user/User/settings.json"), JSON.stringify(SETTINGS));

    mkdirSync(join(home, "bin"));
    for (const program of PROGRAMS) symlinkSync(locate(program), join(home, "bin", program));
    // code-server runs on the Node that it came with.
    symlinkSync(join(dirname(locate("code-server")), "node"), join(home, "bin/node"));
    // With `VSCODE_CLI`, extensions get this PATH and not that of a login shell.
    const env = { HOME: home, PATH: join(home, "bin"), VSCODE_CLI: "1", EXTENSIONS_GALLERY: "{}" };
    const profile = ["--user-data-dir", join(home, "user"), "--extensions-dir", join(home, "extensions")];
    // The launcher splits its arguments at spaces, which the checkout's path may have.
    cpSync(vsix, join(home, "tacit.vsix"));
    execFileSync(locate("code-server"), [...profile, "--install-extension", join(home, "tacit.vsix")], { env });
    const options = ["--bind-addr", "127.0.0.1:0", "--auth", "none", "--disable-telemetry", "--disable-update-check"];
    options.push("--disable-proxy", ...(isTrusted ? ["--disable-workspace-trust"] : []));
    workbench.server = spawn(locate("code-server"), [...profile, ...options], { env, detached: true, stdio: ["ignore", "pipe", "ignore"] });
    for await (const line of createInterface(workbench.server.stdout)) {
      workbench.host = line.match(/listening on http:\/\/(127\.0\.0\.1:\d+)/)?.[1];
      if (workbench.host) break;
    }
    workbench.server.stdout.resume();

    workbench.browser = await chromium.launch({
      executablePath: locate("chromium"),
      args: [
        ...["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"],
        ...["--disable-component-update", "--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
      ],
    });
    return workbench;
  }

  /** Each window gets a folder of its own, or it would restore the unsaved files of the last. */
  copyExamples() {
    this.folder = join(mkdtempSync(join(this.home, "project-")), "examples");
    cpSync(join(REPOSITORY, "docs/examples"), this.folder, { recursive: true });
  }

  write(name, text) {
    mkdirSync(resolve(this.folder, name, ".."), { recursive: true });
    writeFileSync(join(this.folder, name), text);
  }

  read(name) {
    return readFileSync(join(this.folder, name), "utf8");
  }

  /** Only those that this workbench started, which run from its own profile. */
  languageServers() {
    const ids = execFileSync("pgrep", ["--full", `^${this.home}/extensions/.*/tacit lsp`], { encoding: "utf8" });
    return ids.trim().split("\n").map(Number);
  }

  killLanguageServers() {
    for (const id of this.languageServers()) process.kill(id, "SIGKILL");
  }

  /** Runs `use` on a new window with one file open, and leaves a screenshot in target/screenshots. */
  async withFile(name, screenshot, use) {
    const page = await this.browser.newPage({ viewport: { width: 1200, height: 720 } });
    page.setDefaultTimeout(PATIENCE_MS);
    const payload = JSON.stringify([["openFile", `vscode-remote://${this.host}${join(this.folder, name)}`]]);
    try {
      await page.goto(`http://${this.host}/?${new URLSearchParams({ folder: this.folder, payload })}`);
      await use(page);
    } catch (error) {
      this.printExtensionLogs();
      throw error;
    } finally {
      await page.screenshot({ path: this.screenshotPath(screenshot) });
      await page.close();
      this.copyExamples();
    }
  }

  screenshotPath(name) {
    return join(REPOSITORY, "target/screenshots", `${name}.png`);
  }

  printExtensionLogs() {
    const logs = join(this.home, "user/logs");
    for (const log of readdirSync(logs, { recursive: true }).filter((name) => /(remoteexthost|Tacit)\.log$/.test(name))) {
      console.error(`${log}:\n${readFileSync(join(logs, log), "utf8")}`);
    }
  }

  async stop() {
    await this.browser?.close();
    process.kill(-this.server.pid, "SIGTERM");
    await once(this.server, "exit");
    rmSync(this.home, { recursive: true, force: true, maxRetries: 10 });
  }
}
