// The main job in VS Code, with the server that is inside the VSIX.

import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";

import { Workbench } from "./workbench.js";

const line = (page, text) => page.locator(".view-line", { hasText: text });
const lens = (page, text) => page.locator(".codelens-decoration > *", { hasText: text });

async function coverage(page, other) {
  const shown = lens(page, /^Coverage/).filter({ hasNotText: ` ${other}%` });
  return Number((await shown.textContent()).match(/(\d+)%/)[1]);
}

/** Waits for the one squiggle of a severity, checks its line, and returns its middle. */
async function squiggleOn(page, severity, text) {
  const squiggle = page.locator(`.squiggly-${severity}`);
  await squiggle.waitFor();
  const [mark, row] = [await squiggle.boundingBox(), await line(page, text).boundingBox()];
  assert.ok(Math.abs(mark.y - row.y) < row.height / 2, `the squiggle is not on the line with ${text}`);
  return [mark.x + mark.width / 2, mark.y + mark.height / 2];
}

/** The workbench drops a hover or a menu while its extensions start, so a gesture may need repeating. */
async function repeatedly(gesture) {
  for (let triesLeft = 8; ; triesLeft--) {
    try {
      return await gesture({ timeout: 5000 });
    } catch (error) {
      if (triesLeft === 0) throw error;
    }
  }
}

const hoverOverSquiggle = (page, severity, lineText, hoverText) =>
  repeatedly(async (briefly) => {
    await page.mouse.move(0, 0);
    await page.mouse.move(...(await squiggleOn(page, severity, lineText)), { steps: 3 });
    await page.locator(".monaco-hover", { hasText: hoverText }).waitFor(briefly);
  });

/** Highlighting splits a line into spans of several colours. */
async function expectColours(page, text) {
  await line(page, text).locator("span > span:not(.mtk1):not([class*=bracket])").first().waitFor();
}

describe("a trusted folder", () => {
  let workbench;
  before(async () => (workbench = await Workbench.start({ isTrusted: true })));
  after(() => workbench.stop());

  test("a wrong invariant is underlined, and its fix mends it", () =>
    workbench.withFile("upload.tfsm", "fixed", async (page) => {
      await expectColours(page, "machine Upload");
      await lens(page, /^Coverage/).waitFor();
      await line(page, "no_empty_commit").click();
      await page.keyboard.press("Control+End");
      await page.keyboard.insertText('\ninvariant put_works: OPEN, COMMIT, PUT -> {"202 Accepted"}');
      await repeatedly(async (briefly) => {
        await page.keyboard.press("Escape");
        await page.mouse.click(...(await squiggleOn(page, "error", "put_works")));
        await page.locator(".lightBulbWidget, [class*=codicon-gutter-lightbulb]").first().waitFor(briefly);
        await page.keyboard.press("Control+.");
        await page.locator(".action-widget", { hasText: 'Add `"404 Not Found"`' }).waitFor(briefly);
        await page.keyboard.press("Enter");
        await line(page, '{"202 Accepted", "404 Not Found"}').waitFor(briefly);
      });
      await page.locator(".squiggly-error").waitFor({ state: "detached" });
    }));

  test("one click inserts the best invariant, and coverage rises", () => {
    workbench.write("new.tfsm", 'machine Upload from "upload.dot"\n');
    return workbench.withFile("new.tfsm", "inserted", async (page) => {
      assert.equal(await coverage(page), 0);
      const gain = Number((await lens(page, /^Insert/).textContent()).match(/\+(\d+)%/)[1]);
      // While extensions start, VS Code may show a lens as plain text that cannot be clicked.
      await lens(page, /^Insert/).and(page.locator("a")).click();
      await line(page, /^invariant/).waitFor();
      assert.ok(gain > 0);
      assert.equal(await coverage(page, 0), gain);
    });
  });

  test("a hover tells the run that breaks an invariant", () => {
    const invariants = ['PUT, COMMIT -> {"200 OK", "404 Not Found"}', 'OPEN, COMMIT, PUT -> {"202 Accepted"}'];
    const text = `invariant put_then_commit: ${invariants[0]}\ninvariant put_works: ${invariants[1]}\n`;
    workbench.write("review.tfsm", `machine Upload from "upload.dot"\n\n${text}`);
    return workbench.withFile("review.tfsm", "violation", async (page) => {
      await page.setViewportSize({ width: 1360, height: 480 });
      await lens(page, /^Insert/).waitFor();
      await hoverOverSquiggle(page, "error", "put_works", "This run breaks it");
    });
  });

  for (const [chart, label] of [["analysis", "query"], ["terminate", "off"]]) {
    test(`the boiler's warning is on \`${label}\` in ${chart}.msc`, () =>
      workbench.withFile(`boiler/${chart}.msc`, chart, async (page) => {
        await expectColours(page, `label="${label}"`);
        await hoverOverSquiggle(page, "warning", `label="${label}"`, "believes the run has reached");
      }));
  }

  test("a diagram in Markdown is repaired from its warning", () =>
    workbench.withFile("booking.md", "repaired", async (page) => {
      await page.locator(".squiggly-warning").nth(1).waitFor();
      await repeatedly(async (briefly) => {
        await page.keyboard.press("Escape");
        await line(page, "Shop->>Bank").getByText("charge").click();
        await page.keyboard.press("Control+.");
        const repair = page.locator(".action-widget .monaco-list-row", { hasText: "Repair by changing the protocol" });
        await repair.waitFor(briefly);
        await page.screenshot({ path: workbench.screenshotPath("fixes") });
        // A layer over the menu takes the first movement of the mouse.
        await repair.hover({ force: true });
        await repair.click({ force: true });
        await line(page, ": sync").waitFor(briefly);
      });
      await page.locator(".squiggly-warning").first().waitFor({ state: "detached" });
    }));

  test("an .msc file in Z.120 gets that language", () => {
    workbench.write("old.msc", "/* From 1996. */\nMSC Old;\nINSTANCE a;\nOUT x TO b;\nENDINSTANCE;\nINSTANCE b;\nENDMSC;\n");
    return workbench.withFile("old.msc", "z120", async (page) => {
      await page.locator(".statusbar-item", { hasText: "Z.120" }).waitFor();
      await hoverOverSquiggle(page, "warning", "OUT x", "which does not receive it");
    });
  });

  test("opening a graph brings both warnings", () =>
    workbench.withFile("boiler/boiler.hmsc", "graph", async (page) => {
      await expectColours(page, "chart Register");
      await page.locator('.statusbar-item[aria-label*="Warnings: 2"]').waitFor();
    }));
});

describe("an untrusted folder", () => {
  let workbench;
  before(async () => (workbench = await Workbench.start({ isTrusted: false })));
  after(() => workbench.stop());

  test("it is checked, and cannot choose the server", () => {
    workbench.write(".vscode/settings.json", JSON.stringify({ "tacit.server.path": "no-such-server" }));
    return workbench.withFile("boiler/terminate.msc", "untrusted", async (page) => {
      await page.getByText("Restricted Mode").first().waitFor();
      await squiggleOn(page, "warning", 'label="off"');
    });
  });
});
