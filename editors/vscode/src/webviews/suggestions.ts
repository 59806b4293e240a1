import { type FromPanel, type Subject, type ToPanel, percent } from "../messages";
import { byId, connect, element } from "./host";

const host = connect<FromPanel>();

function row(subject: string, { statement, gain, coverage }: Subject["items"][number], isStale: boolean): HTMLElement {
  const button = Object.assign(element("button", "Insert"), { disabled: isStale, ariaLabel: `Insert ${statement}` });
  button.addEventListener("click", () => host.postMessage({ kind: "insert", subject, statement }));
  const bar = Object.assign(element("progress"), { value: coverage });
  const cells = [[button], [`+${percent(gain)}`], [bar, percent(coverage)], [element("code", statement)]];
  return element("tr", ...cells.map((children) => element("td", ...children)));
}

function section({ subject, basis, coverage, items }: Subject, isStale: boolean): HTMLElement {
  const heading = element("h2", subject, element("span", `Coverage ${coverage === null ? "" : percent(coverage)} ${basis}`));
  if (items.length === 0) return element("section", heading, element("p", coverage === null ? "" : "Nothing was found that adds to it."));
  const head = element("tr", ...["", "Gain", "Running coverage", "Suggestion"].map((title) => element("th", title)));
  return element("section", heading, element("table", head, ...items.map((item) => row(subject, item, isStale))));
}

window.addEventListener("message", ({ data: { subjects, isStale } }: MessageEvent<ToPanel>) => {
  const note = isStale ? "Mining…" : "Open a spec that has a machine or a log to see what could be added to it.";
  byId("subjects").replaceChildren(...(subjects.length > 0 ? subjects.map((it) => section(it, isStale)) : [element("p", note)]));
  document.body.classList.toggle("stale", isStale);
});
host.postMessage({ kind: "ready" });
