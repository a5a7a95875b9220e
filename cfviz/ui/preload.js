// Streamlit fetches and starts each kind of widget's code at its first use, which makes that click
// the slowest. So start them while the visitor reads, one in each pause.
if (!window.cfvizPreload) {
  window.cfvizPreload = true;
  const PAUSE = 1500; // milliseconds with no input
  const folder = document.querySelector("script[type=module][src*='static/js/']").src;
  const scripts = $scripts;
  let timer;
  const next = async () => {
    const mine = timer;
    while (scripts.length && timer === mine && document.querySelector(".waiting[hidden]")) {
      await import(new URL(scripts.shift(), folder)).catch(() => {});
    }
    if (timer === mine) postpone();
  };
  const postpone = () => {
    clearTimeout(timer);
    timer = scripts.length && setTimeout(next, PAUSE);
  };
  for (const type of ["pointerdown", "pointermove", "keydown", "wheel"]) {
    addEventListener(type, postpone, { capture: true, passive: true });
  }
  if (!navigator.connection?.saveData) postpone();
}
