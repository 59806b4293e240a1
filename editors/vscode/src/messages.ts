// What the server answers, and what passes between the extension and its webviews.

import type { Command, Location } from "vscode-languageclient";

export interface Picture {
  id: string;
  title: string;
  svg: string;
  targets: Location[];
  choices: { id: string; title: string }[];
}

export interface Subject {
  subject: string;
  basis: string;
  coverage: number | null;
  items: { statement: string; gain: number; coverage: number; command: Command }[];
}

export interface ToPreview {
  file: string;
  picture: Picture | null;
}

export type FromPreview = { kind: "ready" } | { kind: "choose"; id: string } | { kind: "jump"; target: number };

export interface ToPanel {
  subjects: Subject[];
  /** Whether the figures are of an earlier text. */
  isStale: boolean;
}

export type FromPanel = { kind: "ready" } | { kind: "insert"; subject: string; statement: string };

/** Whole, except where that would claim nothing or everything. */
export function percent(share: number): string {
  const value = share * 100;
  if (value > 0 && value < 0.05) return "<0.1%";
  if ((value > 0 && value < 0.95) || (value >= 99.5 && value < 99.999)) return `${Math.min(value, 99.9).toFixed(1)}%`;
  return `${value.toFixed(0)}%`;
}
