import sharp from "sharp";
import type { LibraryHost } from "../../context/host-library.ts";

// Each call has an image of its own, so the library's cache would only hold memory.
sharp.cache(false);

export const measureImage: LibraryHost["measureImage"] = async (image) => {
  // Only the head is read, so an image of any size can be measured, and then refused by the caller.
  const { autoOrient, hasAlpha } = await sharp(image, { limitInputPixels: false }).metadata();
  return { width: autoOrient.width, height: autoOrient.height, alpha: hasAlpha };
};

export const editImage: LibraryHost["editImage"] = async (image, { region, width, height, format, quality }) => {
  // Cameras write files that draw warnings, and every viewer shows them.
  const pipeline = sharp(image, { autoOrient: true, failOn: "error" });
  const whole = await measureImage(image);
  // Without a crop, a JPEG is shrunk while it is decoded, which is several times quicker.
  if (region.width !== whole.width || region.height !== whole.height) {
    pipeline.extract({ left: region.x, top: region.y, width: region.width, height: region.height });
  }
  pipeline.resize(width, height, { fit: "fill" });
  if (format === "jpeg") pipeline.flatten({ background: "white" });
  return pipeline.toFormat(format, quality === null ? {} : { quality }).toBuffer();
};
