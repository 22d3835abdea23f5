// A ZIP archive without compression, which PNG files have already.
const CRC_TABLE = Uint32Array.from({ length: 256 }, (_, value) => {
  for (let bit = 0; bit < 8; bit++) value = (value >>> 1) ^ (value & 1 ? 0xedb88320 : 0);
  return value;
});
const UTF8_NAMES = 0x800;
const YEAR_1980 = 0x21;

/** @type {(bytes: Uint8Array) => number} */
const crc32 = (bytes) => ~bytes.reduce((crc, byte) => CRC_TABLE[(crc ^ byte) & 255] ^ (crc >>> 8), -1);
const shorts = (/** @type {number[]} */ ...values) => Uint8Array.from(values.flatMap((value) => [value, value >>> 8]));
const longs = (/** @type {number[]} */ ...values) => shorts(...values.flatMap((value) => [value, value >>> 16]));

/** @param {[name: string, content: Blob][]} files */
export async function zip(files) {
  const bytes = files.reduce((sum, [path, blob]) => sum + blob.size + 100 + 6 * path.length, 0);
  if (files.length >= 2 ** 16 || bytes >= 2 ** 32) throw new Error("archiveTooLarge");
  const entries = [];
  const index = [];
  let offset = 0;
  for (const [path, blob] of files) {
    const name = new TextEncoder().encode(path);
    const crc = crc32(new Uint8Array(await blob.arrayBuffer()));
    const header = [shorts(20, UTF8_NAMES, 0, 0, YEAR_1980), longs(crc, blob.size, blob.size), shorts(name.length, 0)];
    const entry = new Blob([longs(0x04034b50), ...header, name, blob]);
    entries.push(entry);
    index.push(longs(0x02014b50), shorts(0x314), ...header, shorts(0, 0, 0), longs(0o100644 << 16, offset), name);
    offset += entry.size;
  }
  const directory = new Blob(index);
  const end = [longs(0x06054b50), shorts(0, 0, files.length, files.length), longs(directory.size, offset), shorts(0)];
  return new Blob([...entries, directory, ...end], { type: "application/zip" });
}
