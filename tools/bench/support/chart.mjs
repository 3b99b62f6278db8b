const [ROW, LABELS, BARS] = [24, 430, 290];

/** Each row of the page's tables that sets a server against a peer. The tables are the one store of the figures. */
const comparisonsIn = (page) =>
  [...page.matchAll(/^\| (.+?) \| requests for each CPU second, against (.+?) \| ([\d.]+) \|/gm)].map(
    ([, work, peer, ratio]) => ({ label: `${work}: against ${peer}`.replaceAll("`", ""), ratio: Number(ratio) }),
  );

/** Bars on a scale of doublings, either side of the peer's line. */
export function chartOf(page) {
  const rows = comparisonsIn(page);
  const doublings = Math.max(1, ...rows.map(({ ratio }) => Math.log2(ratio)));
  const xOf = (ratio) => Math.round(LABELS + 30 + (Math.log2(ratio) / doublings) * (BARS - 80));
  const height = ROW * (rows.length + 2);
  const bars = rows.map(({ label, ratio }, index) => {
    const y = ROW * (index + 1.5);
    const [left, right] = [xOf(Math.min(1, ratio)), xOf(Math.max(1, ratio))];
    return [
      `<text x="${LABELS}" y="${y + 13}" text-anchor="end">${label}</text>`,
      `<rect x="${left}" y="${y}" width="${right - left}" height="17" fill="${ratio < 1 ? "#c2570c" : "#0f766e"}"/>`,
      `<text x="${right + 6}" y="${y + 13}">${ratio}x</text>`,
    ].join("");
  });
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${LABELS + BARS}" height="${height}" viewBox="0 0 ${LABELS + BARS} ${height}" font-family="sans-serif" font-size="12" fill="#1f2937">
<rect width="100%" height="100%" rx="8" fill="#fff"/>
<text x="${xOf(1)}" y="22" text-anchor="middle" font-weight="bold">level with the peer</text>
${bars.join("\n")}
<path d="M${xOf(1)} 28V${height - 8}" stroke="#1f2937"/>
</svg>
`;
}
