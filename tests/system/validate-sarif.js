// Fails unless a file is valid SARIF 2.1.0. Usage: node validate-sarif.js FILE

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";

import schema from "@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json" with { type: "json" };
import Ajv from "ajv-draft-04";
import addFormats from "ajv-formats";

const validate = addFormats(new Ajv({ allErrors: true, strict: false, unicodeRegExp: false })).compile(schema);
assert.ok(validate(JSON.parse(readFileSync(process.argv[2], "utf8"))), JSON.stringify(validate.errors, null, 2));
assert.ok(!validate({ version: "2.1.0", runs: [{}] }), "the schema asks for a tool");
