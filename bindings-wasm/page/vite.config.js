// Builds the page as one file, around the module and the glue in ../dist.

import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { defineConfig } from "vite";
import { viteSingleFile } from "vite-plugin-singlefile";

const beside = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));

/** Packed, since they are most of the page. `src/engine/assets.ts` reads them. */
const ASSETS = { engine: "dist/engine_bg.wasm", layout: "node_modules/elkjs/lib/elk-worker.min.js" };

function asset([name, path]) {
  const attrs = { type: "application/octet-stream", id: `asset-${name}` };
  return { tag: "script", attrs, children: gzipSync(readFileSync(beside(path))).toString("base64"), injectTo: "body" };
}

/** The licence of each package that is in the page, which must go wherever the page goes. */
function licences(chunk) {
  const folders = chunk.moduleIds.map((id) => /^\/.*\/node_modules\/(@[^/]+\/)?[^/]+/.exec(id)?.[0]);
  const texts = [...new Set(folders.filter(Boolean))].sort().map((folder) => {
    const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
    const file = readdirSync(folder).find((each) => /^licen[cs]e/i.test(each));
    const source = `Its source is in the npm package of that name and version.`;
    return `${name} ${version} (${license}). ${source}\n\n${readFileSync(join(folder, file), "utf8")}`;
  });
  const children = texts.join("\n\n").replaceAll("&", "&amp;").replaceAll("<", "&lt;");
  return { tag: "pre", attrs: { id: "licences", hidden: true }, children, injectTo: "body" };
}

const embed = {
  name: "embed",
  transformIndexHtml: {
    order: "post",
    handler: (_, { chunk }) => [...Object.entries(ASSETS).map(asset), licences(chunk)],
  },
};

export default defineConfig({
  plugins: [embed, viteSingleFile()],
  resolve: { alias: { "#glue": beside("dist/engine.js") } },
  build: { modulePreload: false, reportCompressedSize: false },
});
