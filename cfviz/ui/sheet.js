// Reports clicks and edits on a sheet's data-act elements, and lights up terms that share a data-ref.
export default function ({ setTriggerValue }) {
  const send = (element) => setTriggerValue("act", [element.dataset.act, element.value])
  const light = (ref) => {
    for (const one of document.querySelectorAll(".sheet [data-ref]")) {
      one.classList.toggle("lit", one.dataset.ref === ref)
    }
  }
  // One set of listeners for the page, however often this is mounted.
  window.sheetListeners?.abort()
  const listeners = (window.sheetListeners = new AbortController())
  const on = (type, selector, act) =>
    document.addEventListener(type, (event) => act(event.target.closest?.(selector)), {
      signal: listeners.signal,
    })
  on("click", ".sheet button[data-act]", (button) => button && send(button))
  on("change", ".sheet input[data-act]", (input) => input && send(input))
  on("focusin", ".sheet input[data-act]", (input) => input?.select())
  on("mouseover", ".sheet [data-ref]", (term) => light(term?.dataset.ref))
  return () => listeners.abort()
}
