/** Narrow, with each work's name above its bars, so that the text is still legible at a phone's width. */
const [WIDTH, LINE, PEER_LINE, LONGEST_BAR] = [340, 19, 150, 140];
const SHOWN_SCALE = 1.3;

/** An image follows the colour scheme of the page around it. It has its own background for browsers where it does not. */
const STYLE = `svg { color: #24262e; --paper: #f8f7f3; --ahead: #0f766e; --behind: #c2570c }
@media (prefers-color-scheme: dark) { svg { color: #e3e4e9; --paper: #1a1c23; --ahead: #5ec9b8; --behind: #f2b482 } }`;

/** Each row of the page's tables that sets a server against a peer. The tables are the one store of the figures. */
const comparisonsIn = (page) =>
  [...page.matchAll(/^\| (.+?) \| requests for each CPU second, against (.+?) \| ([\d.]+) \|/gm)].map(
    ([, work, peer, ratio]) => ({ work: work.replaceAll("`", ""), peer, ratio: Number(ratio) }),
  );

/** Bars on a scale of doublings, either side of the peer's line. */
export function chartOf(page) {
  const rows = comparisonsIn(page);
  const doublings = Math.max(1, ...rows.map(({ ratio }) => Math.log2(ratio)));
  const xOf = (ratio) => Math.round(PEER_LINE + (Math.log2(ratio) / doublings) * LONGEST_BAR);
  let y = 22;
  const bars = rows.map(({ work, peer, ratio }, index) => {
    const isFirstOfWork = work !== rows[index - 1]?.work;
    y += isFirstOfWork ? 2 * LINE + 6 : LINE;
    const [left, right] = [xOf(Math.min(1, ratio)), xOf(Math.max(1, ratio))];
    return [
      isFirstOfWork ? `<text x="12" y="${y - LINE}" font-weight="bold">${work}</text>` : "",
      `<text x="12" y="${y}">${peer}</text>`,
      `<rect x="${left}" y="${y - 11}" width="${right - left}" height="13" style="fill: var(--${ratio < 1 ? "behind" : "ahead"})"/>`,
      `<path d="M${PEER_LINE} ${y - 14}v${LINE}" stroke="currentColor"/>`,
      `<text x="${right + 6}" y="${y}">${ratio}x</text>`,
    ].join("");
  });
  const height = y + LINE;
  const size = `width="${Math.round(WIDTH * SHOWN_SCALE)}" height="${Math.round(height * SHOWN_SCALE)}"`;
  return `<svg xmlns="http://www.w3.org/2000/svg" ${size} viewBox="0 0 ${WIDTH} ${height}" font-family="sans-serif" font-size="12" fill="currentColor">
<style>${STYLE}</style>
<rect width="100%" height="100%" rx="8" style="fill: var(--paper)"/>
<text x="12" y="22">Quillo against each peer. The line is level with it.</text>
${bars.join("\n")}
</svg>
`;
}
