// A page completes its own address on arrival, and Streamlit makes each change a history entry.
// Keep one entry for each thing that the visitor did, so that Back takes one press.
if (!window.cfvizHistory) {
  window.cfvizHistory = true;
  let acted = false;
  for (const event of ["pointerdown", "keydown"]) addEventListener(event, () => (acted = true), true);
  const push = history.pushState;
  history.pushState = (...entry) => {
    (acted ? push : history.replaceState).apply(history, entry);
    acted = false;
  };
}
