import { filetypemime } from "magic-bytes.js";
import type { Context } from "../../context/context.ts";
import { IMAGE_FORMATS, type ImageFormat, type Region, type Size } from "../../context/host-library.ts";
import { type Bytes, isBytes } from "../../values/bytes.ts";
import { fail } from "../../values/failure.ts";
import { readOptions } from "../../values/options.ts";
import { nestedText } from "../../values/print.ts";
import { builtinError, ErrorValue, type Value, type ValueMap } from "../../values/value.ts";
import { readBytes, writeFile } from "../../web/files/files.ts";

const MAX_PIXELS = 40_000_000;

/** Enough of a file's start to tell its format. */
const HEAD_BYTES = 64;

type Source = string | ValueMap | Bytes;

interface Image extends Size {
  readonly bytes: Bytes;
  readonly format: ImageFormat;
  readonly alpha: boolean;
}

interface ConvertOptions extends Partial<Size> {
  readonly crop?: string | ValueMap;
  readonly format?: ImageFormat;
  readonly quality?: number;
}

const unreadable = (error: Error) => builtinError(`the image cannot be read: ${error.message.split("\n")[0]}`);

async function open(ctx: Context, source: Source): Promise<Image | ErrorValue> {
  const bytes = isBytes(source) ? source : await readBytes(ctx, source);
  if (bytes instanceof ErrorValue) return bytes;
  // The library reads other formats too, such as SVG, and a visitor's file must not reach those parsers.
  const types = filetypemime(bytes.subarray(0, HEAD_BYTES));
  const format = IMAGE_FORMATS.find((name) => types.includes(`image/${name}`));
  if (!format) return builtinError("it is not a PNG, JPEG, WebP, GIF or AVIF image");
  return ctx.program.host.measureImage(bytes).then((measures) => ({ ...measures, bytes, format }), unreadable);
}

export async function imageInfo(ctx: Context, source: Source): Promise<Value> {
  const image = await open(ctx, source);
  if (image instanceof ErrorValue) return image;
  const { width, height, format, alpha } = image;
  return { width, height, format, alpha };
}

const scaled = ({ width, height }: Size, scale: number): Size => ({
  width: Math.max(1, Math.round(width * scale)),
  height: Math.max(1, Math.round(height * scale)),
});

function middleOf(image: Size, shape: string): Region {
  const [, across, down] = /^([1-9]\d{0,5}):([1-9]\d{0,5})$/.exec(shape === "square" ? "1:1" : shape) ?? [];
  if (!across) fail(`option \`crop\` must be "square", a shape such as "16:9" or a map, not ${nestedText(shape)}`);
  const ratio = { width: Number(across), height: Number(down) };
  const size = scaled(ratio, Math.min(image.width / ratio.width, image.height / ratio.height));
  return { x: (image.width - size.width) >> 1, y: (image.height - size.height) >> 1, ...size };
}

const REGION_FIELDS = { x: { type: "int" }, y: { type: "int" }, width: { type: "int" }, height: { type: "int" } };

function regionOf(image: Size, crop: string | ValueMap = {}): Region | ErrorValue {
  if (typeof crop === "string") return middleOf(image, crop);
  const given = readOptions<Partial<Region>>(crop, REGION_FIELDS) ?? {};
  const [x, y] = [given.x ?? 0, given.y ?? 0].map(Number);
  const [width, height] = [given.width ?? image.width - x, given.height ?? image.height - y].map(Number);
  const fits = x >= 0 && y >= 0 && width > 0 && height > 0 && x + width <= image.width && y + height <= image.height;
  return fits
    ? { x, y, width, height }
    : builtinError(`the crop is not inside the image, which is ${image.width} by ${image.height}`);
}

function formatOfPath(path: string | null): ImageFormat | undefined {
  const ending = /\.(\w+)$/.exec(path ?? "")?.[1].toLowerCase();
  return IMAGE_FORMATS.find((format) => format === (ending === "jpg" ? "jpeg" : ending));
}

export async function convertImage(
  ctx: Context,
  from: Source,
  to: string | null,
  options: ConvertOptions = {},
): Promise<Value> {
  if (to !== null) {
    ctx.toolCall?.noteChange("image.convert");
    ctx.transaction?.noteOutsideEffect();
  }
  const image = await open(ctx, from);
  if (image instanceof ErrorValue) return image;
  if (image.width * image.height > MAX_PIXELS) {
    return builtinError(`the image is ${image.width} by ${image.height}, which is over 40 megapixels`);
  }
  const region = regionOf(image, options.crop);
  if (region instanceof ErrorValue) return region;
  const { width = region.width, height = region.height } = options;
  const size = scaled(region, Math.min(1, width / region.width, height / region.height));
  const format = options.format ?? formatOfPath(to) ?? image.format;
  // Given a quality for a PNG, the library would reduce its colours.
  const quality = format === "png" || format === "gif" ? null : (options.quality ?? null);
  const bytes = await ctx.program.host.editImage(image.bytes, { region, ...size, format, quality }).catch(unreadable);
  if (to === null || bytes instanceof ErrorValue) return bytes;
  return (await writeFile(ctx, to, bytes)) ?? { ...size, format };
}
