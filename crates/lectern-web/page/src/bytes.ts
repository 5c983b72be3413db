export function fromBase64(text: string): Uint8Array<ArrayBuffer> {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < binary.length; at++) bytes[at] = binary.charCodeAt(at);
  return bytes;
}

/** Undoes `base91` of lectern-notebook's live/assets.rs. */
export function fromBase91(text: string): Uint8Array<ArrayBuffer> {
  // The digits run from `!` to `~`, without `"`, `<` and `\`.
  const digits = Uint8Array.from(
    { length: 128 },
    (_, code) => code - 33 - [34, 60, 92].filter((gap) => gap < code).length,
  );
  const codes = new TextEncoder().encode(`${text}!`);
  const bytes = new Uint8Array(Math.floor(Math.floor(text.length * 6.5) / 8));
  let bits = 0;
  let count = 0;
  let filled = 0;
  for (let at = 0; at < text.length; at += 2) {
    bits |= (digits[codes[at]!]! + 91 * digits[codes[at + 1]!]!) << count;
    for (count += 13; count >= 8; count -= 8, bits >>= 8) bytes[filled++] = bits;
  }
  return bytes;
}

export function toBase64(blob: Blob): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve((reader.result as string).split(";base64,")[1] ?? "");
    reader.onerror = () => reject(new Error("it cannot be read"));
    reader.readAsDataURL(blob);
  });
}

export function gunzipped(gzip: Uint8Array<ArrayBuffer>, type: string): Response {
  const stream = new Response(gzip).body?.pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream, { headers: { "Content-Type": type } });
}
