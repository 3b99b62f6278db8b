import { readFileSync } from "node:fs";
import { join } from "node:path";
import sharp from "sharp";
import { expect, it } from "vitest";
import { runFolder } from "../support/in-process.ts";
import { programFolder } from "../support/quillo.ts";

const plain = (width: number, height: number, background: string) =>
  sharp({ create: { width, height, channels: 4, background } });

/** Red on the left and blue on the right as it is stored, and so red on top once it is turned. */
const photo = await plain(400, 200, "red")
  .composite([{ input: await plain(200, 200, "blue").png().toBuffer(), left: 200, top: 0 }])
  .jpeg()
  .withMetadata({ orientation: 6 })
  .toBuffer();

async function run(source: string, files: Record<string, string | Uint8Array> = {}) {
  const folder = programFolder({ "main.qwe": source, "photo.jpg": photo, ...files });
  const { printed, logged } = await runFolder(folder);
  return { output: (printed + logged).trim(), written: (name: string) => sharp(readFileSync(join(folder, name))) };
}

it("measures and crops a photo as it is seen, and leaves its EXIF data out", async () => {
  const { output, written } = await run(`print(image.info("photo.jpg"))
    print(image.convert("photo.jpg", "low.png", { crop: { y: 300 }, width: 50 }))`);
  expect(output).toBe(
    '{ width: 200, height: 400, format: "jpeg", alpha: false }\n{ width: 50, height: 25, format: "png" }',
  );
  const [red, , blue] = await written("low.png").raw().toBuffer();
  expect([red < 20, blue > 235, (await written("low.png").metadata()).exif]).toEqual([true, true, undefined]);
});

it.each([
  ["width: 5000", 200, 400, "jpeg"],
  ['width: 100, height: 100, format: "webp"', 50, 100, "webp"],
  ['crop: "square", width: 20, format: "avif"', 20, 20, "avif"],
  ['crop: "2:1", format: "gif"', 200, 100, "gif"],
])("converts with %s", async (options, width, height, format) => {
  const { output } = await run(`print(image.info(image.convert(read_bytes("photo.jpg")?, null, { ${options} })?))`);
  expect(output).toContain(`width: ${width}, height: ${height}, format: "${format}"`);
});

it("puts a transparent image on white for JPEG", async () => {
  const { written } = await run('image.convert("a.png", "a.jpg")?', {
    "a.png": await plain(8, 8, "#0000").png().toBuffer(),
  });
  expect((await written("a.jpg").raw().toBuffer())[0]).toBe(255);
});

it("gives error values for what it must not or cannot convert", async () => {
  const huge = Buffer.from(photo);
  // The height and width in the frame's header.
  huge.writeUInt32BE(0x2000_2000, huge.lastIndexOf(Buffer.of(0xff, 0xc0)) + 5);
  const files = {
    huge,
    cut: photo.subarray(0, photo.length - 300),
    svg: '<svg xmlns="http://www.w3.org/2000/svg" width="1" height="1"/>',
  };
  const { output } = await run(
    `for name in ["huge", "cut", "svg", "../a.png"] { print(image.convert(name, null)) }
    print(image.convert("photo.jpg", null, { crop: { x: 150, width: 100 } }))
    print(image.convert("photo.jpg", "main.qwe"))`,
    files,
  );
  const reasons = ["over 40 megapixels", "cannot be read", "not a PNG", "outside", "not inside the image", "own files"];
  expect(output.split("\n")).toEqual(reasons.map((reason) => expect.stringContaining(reason)));
});
