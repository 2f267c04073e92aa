/** A spec file as it came, and as it has been edited. */

import type { Specs } from "../engine/protocol";

export interface SpecFile {
  name: string;
  role: Specs["files"][number]["role"];
  original: Uint8Array<ArrayBuffer>;
  /** Lines end in `\n`. */
  text: string;
  /** The text when it was opened, and when it was last saved. */
  opened: string;
  saved: string;
}

/** A byte order mark decides, and then an XML declaration, as in the engine. */
function encodingOf(bytes: Uint8Array): string {
  const start = String.fromCharCode(...bytes.subarray(0, 200));
  if (start.startsWith("\xff\xfe")) return "utf-16le";
  if (start.startsWith("\xfe\xff")) return "utf-16be";
  const declared = /^<\?xml[^>]*encoding\s*=\s*["']([^"']+)/.exec(start)?.[1] ?? "utf-8";
  try {
    return /^utf/i.test(declared) ? "utf-8" : new TextDecoder(declared).encoding;
  } catch {
    return "utf-8";
  }
}

export function specFile(name: string, role: SpecFile["role"], original: Uint8Array<ArrayBuffer>): SpecFile {
  const text = new TextDecoder(encodingOf(original)).decode(original).replace(/\r\n?/g, "\n");
  return { name, role, original, text, opened: text, saved: text };
}

/** An edited file is UTF-8 with its own line ends. It has a byte order mark if it had one, or another encoding. */
export function contentsOf({ original, text, opened }: SpecFile): Uint8Array<ArrayBuffer> {
  if (text === opened) return original;
  const mark = original[0] === 0xef || encodingOf(original) !== "utf-8" ? "\ufeff" : "";
  return new TextEncoder().encode(mark + (original.includes(13) ? text.replaceAll("\n", "\r\n") : text));
}

export function isUnsaved(file: SpecFile): boolean {
  return file.text !== file.saved;
}

export function baseName(path: string): string {
  return path.replace(/^.*[/\\:]/, "");
}

export function download(name: string, contents: Blob): void {
  const link = Object.assign(document.createElement("a"), { download: name, href: URL.createObjectURL(contents) });
  link.click();
  setTimeout(URL.revokeObjectURL.bind(URL), 60_000, link.href);
}
