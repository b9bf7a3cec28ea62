// Reads what src/formats/packed.cpp writes.

/** @param {string} base64 */
export async function unpackedText(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  const unpacker = new DecompressionStream("gzip");
  const writer = unpacker.writable.getWriter();
  const [value] = await Promise.all([new Response(unpacker.readable).text(), writer.write(bytes), writer.close()]);
  return value;
}

/** @param {string} base64 Of JSON. */
export const unpacked = async (base64) => JSON.parse(await unpackedText(base64));
