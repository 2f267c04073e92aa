/** The files that are embedded in the page as base64. */

export function decode(element: Element): Uint8Array<ArrayBuffer> {
  const text = atob(element.textContent);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at += 1) bytes[at] = text.charCodeAt(at);
  return bytes;
}

/** Unpacks one of the files that the build put in. */
export async function asset(name: "engine" | "layout", type: string): Promise<Blob> {
  const element = document.getElementById(`asset-${name}`);
  if (!element) throw new Error("a part of this page is missing: it may have been cut short");
  const unpacked = new Blob([decode(element)]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(unpacked, { headers: { "content-type": type } }).blob();
}
