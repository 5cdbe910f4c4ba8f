// Saving a table as CSV or Markdown, and a chart as SVG or PNG.

const SVG_STYLES = [
  "fill", "stroke", "stroke-width", "stroke-linecap", "opacity", "rx",
  "font-family", "font-size", "font-weight", "text-anchor",
];
const SVG_MARGIN = 24;

/** A spreadsheet would run text that starts like a formula, so it gets an apostrophe. */
function csvCell(value) {
  if (typeof value !== "string") return value ?? "";
  const inert = /^\s*[=+\-@]|^[\t\r]/.test(value) ? `'${value}` : value;
  return `"${inert.replaceAll('"', '""')}"`;
}

function markdownCell(value) {
  return String(value ?? "").replace(/[\\|`*_[\]<>&~$]/g, "\\$&").replace(/\s+/g, " ");
}

function asCsv({ columns, data }) {
  const lines = [columns, ...data].map((row) => `${row.map(csvCell).join(",")}\r\n`);
  return new Blob(["\ufeff", ...lines], { type: "text/csv" }); // the mark tells Excel it is UTF-8
}

function asMarkdown({ columns, data }) {
  const rows = [columns, columns.map(() => "---"), ...data];
  return new Blob(rows.map((row) => `| ${row.map(markdownCell).join(" | ")} |\n`), { type: "text/markdown" });
}

function svgElement(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

/** The chart as it looks now, with its title, and its styles written into each shape. */
function standalone(figure) {
  const chart = figure.querySelector("svg");
  const { width, height } = chart.getBoundingClientRect();
  const styles = (shown) => {
    const computed = getComputedStyle(shown);
    return Object.fromEntries(SVG_STYLES.map((name) => [name, computed.getPropertyValue(name)]));
  };
  const shapes = [...chart.children].map((shape) => {
    const own = Object.fromEntries([...shape.attributes].map(({ name, value }) => [name, value]));
    const { rx, ...paint } = styles(shape);
    return svgElement(shape.tagName, { ...own, ...paint, ...(rx !== "auto" && { rx }) }, shape.textContent);
  });
  const heading = figure.querySelector("h3");
  const title = { ...styles(heading), fill: getComputedStyle(heading).color, x: SVG_MARGIN, y: SVG_MARGIN + 12 };
  const whole = svgElement(
    "svg",
    { width: Math.ceil(width) + 2 * SVG_MARGIN, height: height + 3 * SVG_MARGIN },
    svgElement("rect", { width: "100%", height: "100%", fill: getComputedStyle(figure.closest(".card")).backgroundColor }),
    svgElement("text", title, heading.textContent),
    svgElement("svg", { x: SVG_MARGIN, y: 2 * SVG_MARGIN, width, height, overflow: "visible" }, ...shapes),
  );
  return new XMLSerializer().serializeToString(whole);
}

async function asPng(svg) {
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(svg)}`;
  await image.decode();
  const canvas = new OffscreenCanvas(2 * image.width, 2 * image.height);
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.convertToBlob();
}

const tableOf = (holder) => (holder.dataset.table ? JSON.parse(holder.dataset.table) : matchingTasks());
const EXPORTS = {
  CSV: ["csv", (holder) => asCsv(tableOf(holder))],
  Markdown: ["md", (holder) => asMarkdown(tableOf(holder))],
  SVG: ["svg", (figure) => new Blob([standalone(figure)], { type: "image/svg+xml" })],
  PNG: ["png", (figure) => asPng(standalone(figure))],
};

for (const button of document.querySelectorAll("[data-export]")) {
  button.addEventListener("click", async () => {
    const holder = button.closest("[data-title]");
    const [suffix, make] = EXPORTS[button.dataset.export];
    const link = element("a");
    link.href = URL.createObjectURL(await make(holder));
    link.download = `${holder.dataset.title.toLowerCase().replace(/\W+/g, "-")}.${suffix}`;
    link.click();
  });
}
