/** Converts between JavaScript's values and what the module takes and gives. */

export function write(line: object): string {
  return JSON.stringify({ ...line }, (key, value: unknown) => {
    if (typeof value === "bigint") return { i64: String(value) };
    if (typeof value === "number" && !Number.isFinite(value)) return { f64: String(value) };
    // JSON.stringify writes these as integers, for which the engine has 64 bits.
    if (typeof value === "number" && Math.abs(value) >= 2 ** 63) return { f64: String(value) };
    return value === undefined && (key === "return" || key === "is") ? null : value;
  });
}

export function read(json: string): unknown {
  return JSON.parse(json, (_key, value: unknown) => {
    if (typeof value !== "object" || value === null) return value;
    if ("i64" in value) return BigInt(String(value.i64));
    return "f64" in value ? Number(value.f64) : value;
  });
}

export function bytes(contents: string | Uint8Array): Uint8Array {
  if (typeof contents === "string") return new TextEncoder().encode(contents);
  if (ArrayBuffer.isView(contents)) return new Uint8Array(contents.buffer, contents.byteOffset, contents.byteLength);
  throw new TypeError("expected a string or a Uint8Array");
}
