// Reports clicks and edits on a sheet's data-act elements, and lights up terms that share a data-ref.
export default function ({ setTriggerValue }) {
  const send = (element) => setTriggerValue("act", [element.dataset.act, element.value])
  const light = (ref) => {
    for (const one of document.querySelectorAll(".sheet [data-ref]")) {
      one.classList.toggle("lit", one.dataset.ref === ref)
    }
  }

  // A redrawn sheet is made of new elements, so the focus is handed on to the old one's successor.
  const redraws = new MutationObserver(() => {
    const old = window.sheetFocus
    if (!old || old.isConnected) return
    window.sheetFocus = null
    if (document.activeElement !== document.body) return
    document.querySelector(`.sheet [data-act="${old.dataset.act}"]`)?.focus({ preventScroll: true })
  })

  // One set of listeners for the page, however often this is mounted.
  window.sheetListeners?.abort()
  const listeners = (window.sheetListeners = new AbortController())
  const { signal } = listeners
  const on = (type, selector, act) =>
    document.addEventListener(type, ({ target }) => act(target.closest?.(selector)), { signal })
  on("click", ".sheet button[data-act]", (button) => button && send(button))
  on("change", ".sheet input[data-act]", (input) => input?.reportValidity() && send(input))
  on("focusout", ".sheet input:invalid", (input) => input && (input.value = input.defaultValue))
  on("focusin", ".sheet [data-act]", (element) => (window.sheetFocus = element)?.select?.())
  on("mouseover", ".sheet [data-ref]", (term) => light(term?.dataset.ref))
  redraws.observe(document.body, { childList: true, subtree: true })
  signal.addEventListener("abort", () => redraws.disconnect())
  return () => listeners.abort()
}
