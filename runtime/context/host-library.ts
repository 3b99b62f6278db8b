// Work that a library does for the runtime, where that library cannot run inside QuickJS.

export const IMAGE_FORMATS = ["png", "jpeg", "webp", "gif", "avif"] as const;
export type ImageFormat = (typeof IMAGE_FORMATS)[number];

/** In pixels, once the image is turned as its EXIF data says. */
export interface Size {
  readonly width: number;
  readonly height: number;
}

export interface Region extends Size {
  readonly x: number;
  readonly y: number;
}

/** A region of an image, scaled to a size. */
export interface ImageEdit extends Size {
  readonly region: Region;
  readonly format: ImageFormat;
  readonly quality: number | null;
}

/** A shared secret, a public key or certificate as PEM, or the JSON of a set of keys. */
export type JwtKey = { readonly secret: Uint8Array } | { readonly pem: string } | { readonly jwks: string };

export interface JwtChecks {
  readonly now: number;
  readonly leewaySeconds: number;
  readonly issuer?: string;
  readonly audience?: string;
  readonly requiredClaims?: string[];
}

/** Each rejects with an Error whose message says what is wrong with its input. */
export interface LibraryHost {
  measureImage(image: Uint8Array): Promise<Size & { readonly alpha: boolean }>;
  editImage(image: Uint8Array, edit: ImageEdit): Promise<Uint8Array>;
  /** Resolves if the token is signed with the key and passes the checks. */
  verifyJwt(token: string, key: JwtKey, checks: JwtChecks): Promise<unknown>;
}

const LIBRARY_CALLS = ["measureImage", "editImage", "verifyJwt"] as const;

/** A host whose every call goes through one function. */
export const libraryThrough = (call: (name: keyof LibraryHost, args: never[]) => Promise<unknown>): LibraryHost =>
  Object.fromEntries(LIBRARY_CALLS.map((name) => [name, (...args: never[]) => call(name, args)])) as never;

export const callLibrary = (library: LibraryHost, name: keyof LibraryHost, args: never[]): Promise<unknown> =>
  (library[name] as (...args: never[]) => Promise<unknown>)(...args);
