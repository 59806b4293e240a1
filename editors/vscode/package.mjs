// Builds tacit.vsix for this platform. Usage: npm run package [-- SERVER_BINARY]

import { copyFile, readFile, rm, writeFile } from "node:fs/promises";
import { resolve } from "node:path";

import { createVSIX } from "@vscode/vsce";
import { build } from "esbuild";

const binary = process.platform === "win32" ? "tacit.exe" : "tacit";
const repository = resolve(import.meta.dirname, "../..");
const server = process.argv[2] ?? resolve(repository, "target/release", binary);

await rm("dist", { recursive: true, force: true });
await build({
  entryPoints: ["src/extension.ts"],
  outfile: "dist/extension.js",
  bundle: true,
  external: ["vscode"],
  platform: "node",
});
await build({ entryPoints: ["preview", "suggestions"].flatMap((name) => [`src/webviews/${name}.ts`, `src/webviews/${name}.css`]), outdir: "dist/webviews", bundle: true });
await copyFile(server, `dist/${binary}`);
for (const example of ["cash-machine.tfsm", "payment.xu"]) {
  await copyFile(resolve(repository, "docs/examples", example), `dist/${example}`);
}
const licences = ["LICENSE-MIT", "LICENSE-APACHE"].map((name) => readFile(resolve(repository, name), "utf8"));
await writeFile("dist/LICENSE.txt", (await Promise.all(licences)).join("\n\n"));
await createVSIX({
  packagePath: "tacit.vsix",
  target: `${process.platform}-${process.arch}`,
  dependencies: false,
  allowMissingRepository: true,
  skipLicense: true,
});
