// The grid drops whatever is pasted past its edge, and tells no one. This reports how much.
export default function ({ data: [rows, columns], setTriggerValue }) {
  const measure = ({ target, clipboardData }) => {
    const cell = target.closest?.("canvas")?.querySelector('td[aria-selected="true"]')
    if (!cell) return
    const [left, top] = cell.id.match(/\d+/g).map(Number)
    const lines = clipboardData.getData("text/plain").trimEnd().split("\n")
    const width = lines.reduce((most, line) => Math.max(most, line.trimEnd().split("\t").length), 0)
    const lost = [top + lines.length - rows, left + width - columns].map((n) => Math.max(n, 0))
    if (lost.some(Boolean)) setTriggerValue("lost", lost)
  }
  window.pasteListener?.abort()
  const listener = (window.pasteListener = new AbortController())
  document.addEventListener("paste", measure, { signal: listener.signal, capture: true })
  return () => listener.abort()
}
