// Gives every chart two buttons that save it, as SVG or PNG, with no trip to the server.
if (!window.cfvizSaveChart) {
  window.cfvizSaveChart = true;
  const CHART = ".js-plotly-plot, svg.chart";
  const PNG_SCALE = 3;

  // A drawing of ours takes its colors and type from the page, so they are written into the copy.
  const standalone = (chart) => {
    const copy = chart.cloneNode(true);
    const originals = [chart, ...chart.querySelectorAll("*")];
    [copy, ...copy.querySelectorAll("*")].forEach((node, place) => {
      const style = getComputedStyle(originals[place]);
      for (const name of ["fill", "stroke", "stroke-width", "opacity", "font-family", "font-size", "font-weight", "text-anchor", "dominant-baseline"]) {
        node.style.setProperty(name, style.getPropertyValue(name));
      }
    });
    const { width, height } = chart.getBoundingClientRect();
    copy.setAttribute("width", width);
    copy.setAttribute("height", height);
    copy.style.background = getComputedStyle(document.querySelector(".stApp")).backgroundColor;
    return "data:image/svg+xml," + encodeURIComponent(new XMLSerializer().serializeToString(copy));
  };

  const asPng = async (svg) => {
    const image = Object.assign(new Image(), { src: svg });
    await image.decode();
    const size = { width: image.width * PNG_SCALE, height: image.height * PNG_SCALE };
    const canvas = Object.assign(document.createElement("canvas"), size);
    canvas.getContext("2d").drawImage(image, 0, 0, size.width, size.height);
    return canvas.toDataURL();
  };

  const save = async (chart, format) => {
    const size = { width: chart.clientWidth, height: chart.clientHeight };
    const svg = chart.layout ? await Plotly.toImage(chart, { format: "svg", ...size }) : standalone(chart);
    const about = chart.closest("[aria-label]")?.ariaLabel ?? document.title;
    const name = about.toLowerCase().match(/[\p{L}\p{N}]+/gu)?.slice(0, 9).join("-") ?? "chart";
    const href = format === "svg" ? svg : await asPng(svg);
    Object.assign(document.createElement("a"), { href, download: `${name}.${format}` }).click();
  };

  // The style sheet gives charts an empty animation, which is cheaper than watching the page.
  addEventListener("animationstart", ({ animationName, target }) => {
    if (animationName !== "chart-arrived") return;
    const holder = (target.closest("[role=img], [role=figure]") ?? target).parentElement;
    if (holder.querySelector(":scope > .save-chart")) return;
    const bar = Object.assign(document.createElement("div"), { className: "save-chart" });
    for (const format of ["svg", "png"]) {
      const button = bar.appendChild(document.createElement("button"));
      button.ariaLabel = `Save the chart as ${(button.dataset.format = format.toUpperCase())}`;
      button.onclick = () => save(holder.querySelector(CHART), format);
    }
    holder.dataset.holdsChart = "";
    holder.append(bar);
  });
}
