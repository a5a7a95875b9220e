// Shows a similarity map. A click, a tap or an arrow key moves its frame at once, and opens that pair.
const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }

export default function (component) {
  const { data, waiting, send } = outbox(component)
  const made = (kind) => Object.assign(document.createElement("div"), { className: kind })
  const map = component.parentElement.querySelector(".map") ?? component.parentElement.appendChild(made("map"))
  const tip = map.querySelector(".tip") ?? map.appendChild(Object.assign(made("tip"), { hidden: true }))
  if (map.drawn !== data.svg) {
    const focused = map.contains(document.activeElement)
    map.querySelector("svg")?.remove()
    map.insertAdjacentHTML("afterbegin", (map.drawn = data.svg))
    if (focused) map.firstChild.focus({ preventScroll: true })
  }
  const chart = map.firstChild
  const cells = chart.querySelector("svg")
  const inside = (cell) => cell.every((place) => place >= 0 && place < data.indices.length)

  const openCell = () => (waiting().at(-1)?.pair ?? data.open).map((index) => data.indices.indexOf(index))
  const frame = () => {
    const [row, column] = openCell()
    chart.querySelector(".frame").setAttribute("transform", `translate(${column} ${row})`)
  }
  const open = (cell) => {
    if (!inside(cell)) return
    const pair = cell.map((place) => data.indices[place])
    send({ about: data.about, act: `cell ${data.axis} ${pair.join(" ")}`, pair })
    frame()
  }
  const under = (event) => {
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(cells.firstChild.getScreenCTM().inverse())
    return [Math.floor(y), Math.floor(x)]
  }

  chart.onclick = (event) => open(under(event))
  chart.onkeydown = (event) => {
    if (!ARROWS[event.key]) return
    event.preventDefault()
    open(openCell().map((place, axis) => place + ARROWS[event.key][axis]))
  }
  chart.onpointerleave = () => (tip.hidden = true)
  chart.onpointermove = (event) => {
    const [row, column] = under(event)
    tip.hidden = event.pointerType === "touch" || !inside([row, column])
    if (tip.hidden) return
    const value = data.values[row][column].replace("–", "undefined")
    tip.textContent = `${data.names[row]}\n${data.names[column]}\n${value}, with ${data.overlaps[row][column]} in common`
    const { left, top, width } = map.getBoundingClientRect()
    tip.style.left = `${Math.max(Math.min(event.clientX - left + 12, width - tip.offsetWidth), 0)}px`
    tip.style.top = `${event.clientY - top + 18}px`
  }
  frame()
}
