// Keys that work on every page.
if (!window.cfvizClicker) {
  window.cfvizClicker = true;

  // Page Up and Page Down, which a presenter's clicker sends, turn a lesson whatever has the focus.
  const buttons = { PageUp: "lesson-back", PageDown: "lesson-next" };
  const turn = (event) => {
    const button = document.querySelector(`.st-key-${buttons[event.key]} button`);
    if (!button) return;
    event.preventDefault();
    event.stopPropagation();
    if (!event.repeat) button.click();
  };
  addEventListener("keydown", turn, true);

  // Streamlit puts an open popover at the end of the page, so Tab would reach it last of all.
  const OPENER = "[data-testid=stPopoverButton][aria-expanded=true]";
  const BODY = "[data-testid=stPopoverBody]";
  const innermost = (selector) => [...document.querySelectorAll(selector)].at(-1);
  const intoPopover = (event) => {
    const body = event.key === "Tab" && innermost(BODY);
    if (!body) return;
    // Once the focus has left a popover, its stops keep their place in data-tabindex.
    const stops = [...body.querySelectorAll("a, button, input, select, textarea, [tabindex]")].filter(
      (one) => (one.tabIndex >= 0 || "tabindex" in one.dataset) && !one.disabled && one.checkVisibility(),
    );
    const [opener, at] = [innermost(OPENER), event.target];
    const leaving = at === stops.at(event.shiftKey ? 0 : -1);
    const next = leaving ? opener : at === opener && !event.shiftKey && stops[0];
    if (!next) return;
    event.preventDefault();
    next.focus();
  };
  addEventListener("keydown", intoPopover);
}
