// Writes the extension and its libraries as one file, with the libraries' licences beside it.

import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { argv } from "node:process";
import { build } from "esbuild";

const outfile = argv[2];
const options = { bundle: true, platform: "node", target: "node20", external: ["vscode"], minify: true, metafile: true };
const { metafile } = await build({ ...options, entryPoints: ["src/extension.ts"], outfile });

const packages = new Set(Object.keys(metafile.inputs).flatMap((file) => file.match(/.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []));
const licence = (folder) => readFileSync(join(folder, readdirSync(folder).find((name) => /^licen[cs]e/i.test(name))), "utf8");
const notices = [...packages].map((folder) => `${folder.split("node_modules/").at(-1)}\n\n${licence(folder)}`);
writeFileSync(join(dirname(outfile), "THIRD-PARTY.txt"), notices.join("\n\n"));
