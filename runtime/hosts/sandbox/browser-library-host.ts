// The image functions that a browser's worker supplies to the sandbox, using the browser's own codecs.

import type { LibraryHost } from "../../context/host-library.ts";

const decode = (image: Uint8Array) => createImageBitmap(new Blob([image as BlobPart]));

const canvasOf = (width: number, height: number) =>
  new OffscreenCanvas(width, height).getContext("2d") as OffscreenCanvasRenderingContext2D;

export const browserLibraryHost: LibraryHost = {
  async measureImage(image) {
    const bitmap = await decode(image);
    const { width, height } = bitmap;
    const context = canvasOf(width, height);
    context.drawImage(bitmap, 0, 0);
    // A browser does not tell which channels a file has, so a pixel that shows through stands for an alpha channel.
    const alpha = context.getImageData(0, 0, width, height).data.some((value, index) => index % 4 === 3 && value < 255);
    return { width, height, alpha };
  },

  async editImage(image, { region, width, height, format, quality }) {
    const context = canvasOf(width, height);
    context.fillStyle = format === "jpeg" ? "white" : "transparent";
    context.fillRect(0, 0, width, height);
    context.imageSmoothingQuality = "high";
    context.drawImage(await decode(image), region.x, region.y, region.width, region.height, 0, 0, width, height);
    const type = `image/${format}`;
    const file = await context.canvas.convertToBlob({ type, quality: (quality ?? 80) / 100 });
    if (file.type !== type) throw new Error(`this browser cannot write ${format}`);
    return new Uint8Array(await file.arrayBuffer());
  },

  verifyJwt: async (token, key, checks) => (await import("../common/verify-jwt.ts")).verifyJwt(token, key, checks),
};
