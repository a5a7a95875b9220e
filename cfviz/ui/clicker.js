// Page Up and Page Down, which a presenter's clicker sends, turn a lesson whatever has the focus.
if (!window.cfvizClicker) {
  window.cfvizClicker = true;
  const buttons = { PageUp: "lesson-back", PageDown: "lesson-next" };
  const turn = (event) => {
    const button = document.querySelector(`.st-key-${buttons[event.key]} button`);
    if (!button) return;
    event.preventDefault();
    event.stopPropagation();
    if (!event.repeat) button.click();
  };
  addEventListener("keydown", turn, true);
}
