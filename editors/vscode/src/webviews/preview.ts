import type { FromPreview, ToPreview } from "../messages";
import { byId, connect, element } from "./host";

const STEP = 1.25;
const [LEAST_ZOOM, MOST_ZOOM] = [0.05, 8];

/** The zoom that was chosen for each file. One that has none fits the width. */
type Zooms = Record<string, number | undefined>;

const host = connect<FromPreview, Zooms>();
const nonce = document.currentScript?.nonce ?? "";
const [canvas, choices] = [byId("canvas"), byId("choices") as HTMLSelectElement];
const zooms = host.getState() ?? {};
let shown = { file: "", svg: "" };

function zoom(): number {
  const width = canvas.querySelector("svg")?.viewBox.baseVal.width ?? 1;
  return zooms[shown.file] ?? Math.min(1, canvas.clientWidth / width);
}

function resize(): void {
  const svg = canvas.querySelector("svg");
  svg?.setAttribute("width", `${Math.floor(svg.viewBox.baseVal.width * zoom())}`);
  svg?.setAttribute("height", `${Math.floor(svg.viewBox.baseVal.height * zoom())}`);
  byId("fit").textContent = `${Math.round(zoom() * 100)}%`;
}

/** Keeps the point of the canvas at `x` and `y` in its place. */
function zoomBy(factor: number | undefined, x = canvas.clientWidth / 2, y = canvas.clientHeight / 2): void {
  const before = zoom();
  zooms[shown.file] = factor && Math.min(MOST_ZOOM, Math.max(LEAST_ZOOM, before * factor));
  host.setState(zooms);
  const [left, top, change] = [canvas.scrollLeft, canvas.scrollTop, zoom() / before];
  resize();
  canvas.scrollTo((left + x) * change - x, (top + y) * change - y);
}

function draw({ file, picture }: ToPreview): void {
  const options = (picture?.choices ?? []).map(({ id, title }) => new Option(title, id, false, id === picture?.id));
  choices.replaceChildren(...options);
  document.body.classList.toggle("empty", !picture);
  if (picture?.svg === shown.svg && file === shown.file) return;
  shown = { file, svg: picture?.svg ?? "" };
  if (!picture) return canvas.replaceChildren(element("p", "This file has no machine, chart or scenario to draw."));
  const allowed = picture.svg.replace("<style", `<style nonce="${nonce}"`);
  const [left, top] = [canvas.scrollLeft, canvas.scrollTop];
  canvas.replaceChildren(new DOMParser().parseFromString(allowed, "image/svg+xml").documentElement);
  resize();
  canvas.scrollTo(left, top);
}

function onWheel(event: WheelEvent): void {
  if (!event.ctrlKey && !event.metaKey) return;
  event.preventDefault();
  zoomBy(STEP ** Math.max(-1, Math.min(1, -event.deltaY / 50)), event.clientX - canvas.offsetLeft, event.clientY - canvas.offsetTop);
}

byId("in").addEventListener("click", () => zoomBy(STEP));
byId("out").addEventListener("click", () => zoomBy(1 / STEP));
byId("fit").addEventListener("click", () => zoomBy(undefined));
choices.addEventListener("change", () => host.postMessage({ kind: "choose", id: choices.value }));
canvas.addEventListener("wheel", onWheel, { passive: false });
canvas.addEventListener("click", ({ target }) => {
  const index = (target as Element).closest("[data-target]")?.getAttribute("data-target");
  if (index) host.postMessage({ kind: "jump", target: Number(index) });
});
new ResizeObserver(resize).observe(canvas);
window.addEventListener("message", ({ data }: MessageEvent<ToPreview>) => draw(data));
host.postMessage({ kind: "ready" });
