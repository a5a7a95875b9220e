// On a phone, a link may open a tab that is past the edge. The style sheet's animation reports it.
if (!window.cfvizOpenTab) {
  window.cfvizOpenTab = true;
  const reveal = (tab) => {
    const strip = tab.closest("[role=tablist]");
    const [open, all] = [tab, strip].map((one) => one.getBoundingClientRect());
    strip.scrollLeft += open.left + open.width / 2 - (all.left + all.width / 2);
  };
  addEventListener("animationstart", ({ animationName, target }) => animationName === "tab-opened" && reveal(target));
  document.querySelectorAll("[role=tab][aria-selected=true]").forEach(reveal);
}
