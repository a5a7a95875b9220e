export default function ({ data, parentElement, setTriggerValue }) {
  const root = parentElement.querySelector(".clickable")
  const all = (selector) => [...root.querySelectorAll(selector)]
  // Drawing it anew would take the focus, and a click that has begun.
  if (root.drawn !== data) {
    const focused = root.contains(document.activeElement) && all("button").indexOf(document.activeElement)
    const scrolled = root.firstElementChild?.scrollLeft
    root.innerHTML = root.drawn = data
    root.firstElementChild.scrollLeft = scrolled
    if (focused !== false) all("button")[focused]?.focus({ preventScroll: true })
  }
  root.onclick = (event) => {
    const clicked = event.target.closest("[data-action]")
    if (clicked) setTriggerValue("clicked", clicked.dataset.action)
  }
  root.onmouseover = root.onmouseleave = (event) => {
    const twin = event.target.closest("[data-twin]")?.dataset.twin
    for (const row of all("[data-twin]")) row.classList.toggle("pointed", row.dataset.twin === twin)
  }
}
