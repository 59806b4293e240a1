import * as vscode from "vscode";

const OWN_LANGUAGES = ["tfsm", "hmsc", "mscgen", "z120", "eventb", "scenario", "tacit-rules"];
const OTHER_LANGUAGES = ["mermaid", "plantuml", "markdown", "mdx", "asciidoc"];
/** These keep whatever language another extension gives them. */
const EXTENSIONS = "dot,gv,msc,mscin,xu,mpr,mmd,mermaid,puml,plantuml,pu,wsd,mdx,adoc,asciidoc,eventb,bumx,bucx,bum,buc";

export const SELECTOR = [
  ...[...OWN_LANGUAGES, ...OTHER_LANGUAGES].flatMap((language) =>
    ["file", "untitled"].map((scheme) => ({ scheme, language })),
  ),
  { scheme: "file", pattern: `**/*.{${EXTENSIONS}}` },
];

export function isServed(editor: vscode.TextEditor | undefined): editor is vscode.TextEditor {
  return editor !== undefined && vscode.languages.match(SELECTOR, editor.document) > 0;
}

/** mscgen and Z.120 share `.msc`, and only the text can tell them apart. */
export async function detectZ120(document: vscode.TextDocument): Promise<void> {
  if (document.languageId !== "mscgen") return;
  const code = document.getText(new vscode.Range(0, 0, 200, 0)).replace(/\/\*[^]*?\*\//g, " ");
  if (/^\s*(mscdocument|msc\s+\w)/i.test(code)) await vscode.languages.setTextDocumentLanguage(document, "z120");
}
