/// <reference path="../.astro/types.d.ts" />
/// <reference path="../node_modules/@astrojs/starlight/locals.d.ts" />
/// <reference path="../node_modules/@astrojs/starlight/virtual.d.ts" />
/// <reference path="../node_modules/@astrojs/starlight/virtual-internal.d.ts" />

// Both are filled in by astro.config.mjs.
declare const CATALOGUE: import("./catalogue.ts").Listing[];
declare const SETTINGS: import("./settings.ts").Settings;
