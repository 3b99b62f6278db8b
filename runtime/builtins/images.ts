import { IMAGE_FORMATS } from "../context/host-library.ts";
import { group } from "./declare.ts";
import { oneOf, optionalMap } from "./parameters.ts";

const code = () => import("./std/images.ts");

const source = { type: "str | map | bytes", about: "A path, an entry of `request.files`, or the image's bytes" };
const pixels = (about: string) => ({ type: "int", range: [1, 100_000], about }) as const;

export const IMAGES = group("Images", [
  {
    name: "image.info",
    parameters: { source },
    result: "map | error(str)",
    summary: "Gives an image's width, height and format, and whether it can be transparent.",
    effects: ["fs"],
    waits: "always",
    needsSite: true,
    where: "server",
    load: async () => (await code()).imageInfo,
  },
  {
    name: "image.convert",
    parameters: {
      from: source,
      to: { type: "str?", about: "The path to write. With `null`, the result is the new image's bytes" },
      options: optionalMap("What to change", {
        crop: {
          type: "str | map",
          about:
            'A shape to cut from the middle, such as `"square"` or `"16:9"`, or `{ x, y, width, height }` in pixels',
        },
        width: pixels("The most that it may be wide"),
        height: pixels("The most that it may be high"),
        format: {
          type: oneOf(IMAGE_FORMATS),
          about: "The format to write",
          default: "what the path ends in, or else the source's",
        },
        quality: { type: "int", range: [1, 100], about: "For JPEG, WebP and AVIF", default: "80, or 50 for AVIF" },
      }),
    },
    result: "map | bytes | error(str)",
    summary: "Crops, shrinks and re-encodes an image.",
    effects: ["fs"],
    waits: "always",
    changes: "maybe",
    needsSite: true,
    where: "server",
    load: async () => (await code()).convertImage,
  },
]);
