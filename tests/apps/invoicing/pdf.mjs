import { buffer } from "node:stream/consumers";
import PDFDocument from "pdfkit";

export function render(title, lines, logo) {
  const page = new PDFDocument({ info: { Title: title } });
  if (logo) page.image(logo).moveDown();
  page.fontSize(20).text(title).fontSize(12).text(lines.join("\n")).end();
  return buffer(page);
}
