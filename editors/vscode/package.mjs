// Builds tacit.vsix. Usage: npm run package -- [--target TARGET] [SERVER_BINARY]
// The target, such as win32-x64, is the platform that the server was built for: by default, this one.

import { chmod, copyFile, readFile, rm, writeFile } from "node:fs/promises";
import { resolve } from "node:path";
import { parseArgs } from "node:util";

import { createVSIX } from "@vscode/vsce";
import { build } from "esbuild";

const { values, positionals } = parseArgs({ options: { target: { type: "string" } }, allowPositionals: true });
const target = values.target ?? `${process.platform}-${process.arch}`;
const binary = target.startsWith("win32-") ? "tacit.exe" : "tacit";
const repository = resolve(import.meta.dirname, "../..");
const server = positionals[0] ?? resolve(repository, "target/release", binary);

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
await chmod(`dist/${binary}`, 0o755);
for (const example of ["cash-machine.tfsm", "payment.xu"]) {
  await copyFile(resolve(repository, "docs/examples", example), `dist/${example}`);
}
const licences = ["LICENSE-MIT", "LICENSE-APACHE"].map((name) => readFile(resolve(repository, name), "utf8"));
await writeFile("dist/LICENSE.txt", (await Promise.all(licences)).join("\n\n"));
await createVSIX({
  packagePath: "tacit.vsix",
  target,
  dependencies: false,
  allowMissingRepository: true,
  skipLicense: true,
});
