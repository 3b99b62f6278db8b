import type { LibraryHost } from "../../context/host-library.ts";

export const libraryHost: LibraryHost = {
  measureImage: async (image) => (await import("./images.ts")).measureImage(image),
  editImage: async (image, edit) => (await import("./images.ts")).editImage(image, edit),
  verifyJwt: async (token, key, checks) => (await import("../common/verify-jwt.ts")).verifyJwt(token, key, checks),
};
