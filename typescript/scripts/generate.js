// Writes src/openapi.ts from the API in this checkout. With --check, it only says whether that file is current.
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

import openapiTS, { astToString } from "openapi-typescript";

const HEADER = "// Generated from the API's OpenAPI document by `npm run generate`. Do not edit.\n\n";
const PRINT = "import json; from recallq_api.app import create_app; print(json.dumps(create_app().openapi()))";
const LISTINGS = ["/v1/brains/{brain}/claims", "/v1/brains/{brain}/sources"];
const target = new URL("../src/openapi.ts", import.meta.url);
const python = process.env.PYTHON ?? fileURLToPath(new URL("../../.venv/bin/python", import.meta.url));

const document = JSON.parse(execFileSync(python, ["-c", PRINT], { encoding: "utf8", maxBuffer: 2 ** 26 }));
// Of the routes, only the listings' parameters are needed. The rest would be most of the file.
document.paths = Object.fromEntries(
  LISTINGS.map((path) => [path, { get: { parameters: document.paths[path].get.parameters } }]),
);
// A reply may gain fields in a later release, but a type that allows any field would also allow a misspelt one.
for (const schema of Object.values(document.components.schemas)) {
  if (schema.properties) delete schema.additionalProperties;
}
// A field with a default can be left out of a request, and is left out of many replies.
const generated = HEADER + astToString(await openapiTS(document, { defaultNonNullable: false, alphabetize: true }));

if (!process.argv.includes("--check")) {
  writeFileSync(target, generated);
} else if (readFileSync(target, "utf8") !== generated) {
  console.error("typescript/src/openapi.ts is behind the API. Run `./run types`, and commit the result.");
  process.exitCode = 1;
}
