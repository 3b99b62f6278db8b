/**
 * Most examples' pages have no styles, so these give them the site's type and theme. They are in a layer, which any
 * rule of the page's own overrides. `:host` is the preview's root, and `body` the live page's.
 */
export const PAGE_STYLE = `@layer example {
:root { color-scheme: light dark }
:host, body { display: flow-root; font: 15px/1.6 system-ui, sans-serif; color: CanvasText; overflow-wrap: anywhere }
body { margin: 0; padding: 8px 16px }
button, input, select, textarea { box-sizing: border-box; max-width: 100%; margin-block: 2px; font: inherit; font-size: 16px }
button, input:not([type=checkbox], [type=radio], [type=range], [type=color]), select, textarea {
  padding: 4px 10px; border: 1px solid #8888; border-radius: 6px
}
button { margin-right: 6px; background: #8882; cursor: pointer }
}`;
