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
async function squiggleOn(page, severity, text, tries = 20) {
  const squiggle = page.locator(`.squiggly-${severity}`);
  await squiggle.waitFor();
  const [mark, row] = [await squiggle.boundingBox(), await line(page, text).boundingBox()];
  // Either may have just been drawn anew.
  if (!mark || !row) return squiggleOn(page, severity, text, tries);
  if (Math.abs(mark.y - row.y) >= row.height / 2) {
    // A lens may have moved the lines between the two looks.
    assert.ok(tries > 0, `the squiggle is not on the line with ${text}`);
    await page.waitForTimeout(250);
    return squiggleOn(page, severity, text, tries - 1);
  }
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

const webview = (page) => page.frameLocator("iframe.webview.ready").frameLocator("#active-frame");
const status = (page, text) => page.locator(".statusbar-item", { hasText: text });

const runCommand = (page, title) =>
  repeatedly(async (briefly) => {
    await page.keyboard.press("Escape");
    await page.keyboard.press("F1");
    await page.locator(".quick-input-box input").fill(`>${title}`, briefly);
    await page.locator(".quick-input-list .monaco-list-row", { hasText: title }).first().click(briefly);
  });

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

  test("the preview follows the cursor and the text, keeps its zoom, and jumps to the source", () => {
    const machine = workbench.read("cash-machine.tfsm").match(/^# tacit[^]*?^}/m)[0];
    workbench.write("drawn.tfsm", `invariant pin_is_enough: card, pin, withdraw -> {cash}\n\n${machine}\n`);
    return workbench.withFile("drawn.tfsm", "preview", async (page) => {
      await page.setViewportSize({ width: 1360, height: 680 });
      await squiggleOn(page, "error", "pin_is_enough");
      await runCommand(page, "Tacit: Show Picture");
      const [view, chosen] = [webview(page), webview(page).locator("option:checked")];
      await chosen.filter({ hasText: "pin_is_enough" }).waitFor({ state: "attached" });
      await page.keyboard.press("Control+b");
      await page.mouse.move(0, 0);
      await lens(page, /^Insert/).waitFor();
      await page.screenshot({ path: workbench.screenshotPath("counterexample") });
      const policy = await view.locator("meta[http-equiv=Content-Security-Policy]").getAttribute("content");
      assert.ok(policy.startsWith("default-src 'none'") && !policy.includes("unsafe"));
      assert.ok(await view.locator("svg style").evaluate((style) => style.sheet.cssRules.length > 0));

      await view.locator("#in").click();
      const zoom = await view.locator("#fit").textContent();
      await line(page, "initial Idle").click();
      await chosen.filter({ hasNotText: "pin_is_enough" }).waitFor({ state: "attached" });
      await page.keyboard.press("End");
      await page.keyboard.insertText('  Menu -> "<b>Out</b>": cancel / eject');
      await view.locator("svg text", { hasText: "<b>Out</b>" }).waitFor();
      assert.equal(await view.locator("#fit").textContent(), zoom);

      await view.locator("svg text", { hasText: /^AskPin$/ }).click();
      await status(page, /Ln 9, Col \d+ \(6 selected\)/).waitFor();
    });
  });

  test("the panel inserts a suggestion, and the status item follows", () => {
    workbench.write("panel.tfsm", 'machine Upload from "upload.dot"\n');
    return workbench.withFile("panel.tfsm", "suggestions", async (page) => {
      await page.setViewportSize({ width: 1360, height: 680 });
      await status(page, "Coverage 0%").click();
      await webview(page).locator("button").first().waitFor();
      const [, , running, statement] = await webview(page).locator("tr").nth(1).locator("td").allTextContents();
      await webview(page).locator("button:enabled").first().click();
      await line(page, statement).last().waitFor();
      await status(page, `Coverage ${running}`).waitFor();
      await webview(page).locator("h2", { hasText: `Coverage ${running}` }).waitFor();
      await lens(page, `Coverage ${running}`).waitFor();
    });
  });

    test("a name full of markup stays text in the panel", () => {
    const name = "<img src=x><b>bold</b>";
    workbench.write("markup.tfsm", `machine "${name}" { initial s  s -> s: "${name}" / ok }\n`);
    return workbench.withFile("markup.tfsm", "markup", async (page) => {
      await status(page, "Coverage 0%").click();
      await webview(page).locator("td", { hasText: name }).first().waitFor();
      assert.equal(await webview(page).locator("img, b").count(), 0);
    });
  });

  test("completion offers the possible output first, and a finding links to its page", () => {
    workbench.write("typed.tfsm", 'machine Upload from "upload.dot"\n\ninvariant a: OPEN, COMMIT -> {}\n');
    return workbench.withFile("typed.tfsm", "explained", async (page) => {
      await hoverOverSquiggle(page, "error", "invariant a", "does not hold");
      await repeatedly(async (briefly) => {
        await page.keyboard.press("Escape");
        await line(page, "invariant a").click();
        for (const key of ["End", "ArrowLeft", "Control+Space"]) await page.keyboard.press(key);
        await page.locator(".suggest-widget .monaco-list-row.focused", { hasText: "possible here" }).waitFor(briefly);
      });
      await page.screenshot({ path: workbench.screenshotPath("completion") });
      await page.keyboard.press("Escape");
      await hoverOverSquiggle(page, "error", "invariant a", "does not hold");
      await page.locator(".monaco-hover a", { hasText: "invariant-violated" }).click();
      await line(page, "Why it matters").waitFor();
    });
  });

  test("a server that dies is started again", () =>
    workbench.withFile("upload.tfsm", "recovered", async (page) => {
      await status(page, /Coverage \d/).waitFor();
      workbench.killLanguageServers();
      await line(page, "no_empty_commit").click();
      await page.keyboard.press("Control+End");
      await page.keyboard.insertText("\ninvariant wrong: OPEN -> {}");
      await squiggleOn(page, "error", "wrong");
      await runCommand(page, "Tacit: Restart Server");
      await repeatedly(async () => {
        await runCommand(page, "Tacit: Show Log");
        await page.locator(".output-view").waitFor({ timeout: 5000 });
      });
      await squiggleOn(page, "error", "wrong");
    }));

  test("the walkthrough opens an example that is checked", () =>
    workbench.withFile("upload.dot", "walkthrough", async (page) => {
      await line(page, "digraph").waitFor();
      await runCommand(page, "Open Walkthrough");
      await page.locator(".quick-input-list .monaco-list-row", { hasText: "Get started with Tacit" }).click();
      await page.locator(".monaco-button", { hasText: "Open an example spec" }).click();
      await lens(page, /^Coverage/).waitFor();
    }));

  test("a scenario is checked against its Event-B model", () => {
    workbench.write("hotel/early.scenario", 'model BookingSystemAbstract from "booking.eventb"\nEarly = InputForPay -> Pay -> OutputForPay\n');
    return workbench.withFile("hotel/early.scenario", "scenario", async (page) => {
      await expectColours(page, "model Booking");
      await squiggleOn(page, "error", "Early");
    });
  });

  test("each plausibility rule shows its figures", () =>
    workbench.withFile("bots/users.tacit-rules", "rules", async (page) => {
      await expectColours(page, "observations Users");
      await lens(page, /confidence/i).first().waitFor();
    }));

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
