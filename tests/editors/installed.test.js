// The main job with nothing installed but the extension, from the file that `VSIX` names.

import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { test } from "node:test";

import { Workbench } from "./workbench.js";

function pathOf(processId) {
  const variables = readFileSync(`/proc/${processId}/environ`, "utf8").split("\0");
  return variables.find((variable) => variable.startsWith("PATH=")).slice("PATH=".length).split(delimiter);
}

test("the server in the VSIX checks a graph, with none on PATH", async (context) => {
  const workbench = await Workbench.start({ isTrusted: true, vsix: process.env.VSIX });
  context.after(() => workbench.stop());
  await workbench.withFile("boiler/boiler.hmsc", "installed", async (page) => {
    await page.locator('.statusbar-item[aria-label*="Warnings: 2"]').waitFor();
    const [server] = workbench.languageServers();
    assert.deepEqual(pathOf(server).filter((folder) => ["tacit", "cargo"].some((name) => existsSync(join(folder, name)))), []);
  });
});
