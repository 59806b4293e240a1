import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import globals from "globals";
import typescript from "typescript-eslint";

const treeSitter = ["grammar", "seq", "choice", "repeat", "repeat1", "optional", "field", "alias", "token"];

export default defineConfig(
  globalIgnores(["target", ".tools", "**/dist"]),
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  { files: ["**/*.ts"], extends: [typescript.configs.strict] },
  {
    files: ["**/grammars/**/*.js"],
    languageOptions: { globals: Object.fromEntries(treeSitter.map((name) => [name, "readonly"])) },
  },
);
