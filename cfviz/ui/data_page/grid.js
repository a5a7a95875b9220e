// The grid's typing. One input keeps the focus and moves from cell to cell, so no key can fall
// between two cells, and each entry is shown from the outbox until the server has saved it.
const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }
const between = (a, b) => Array.from({ length: Math.abs(a - b) + 1 }, (_, n) => Math.min(a, b) + n)
const keyOf = (user, item) => JSON.stringify([user, item])

class Grid {
  table = new Table()
  scroller = make("div", { className: "scroller" })
  input = make("input", { autocomplete: "off", spellcheck: false, enterKeyHint: "enter" })
  note = make("p", { role: "status" })
  cursor = [1, 1]
  corner = [1, 1] // the selection runs from the cursor to here
  typing = false // the input holds text that is not yet sent
  amending = false // the side arrows move within the text
  entered = false // until then Tab passes the grid by

  constructor(parent) {
    const { input, scroller } = this
    scroller.append(this.table.element, input)
    parent.append(scroller, this.note)
    scroller.onscroll = () => this.paint()
    new ResizeObserver(() => this.paint()).observe(scroller)
    // A tap ends in these mouse events too, and a swipe does not.
    scroller.onmousedown = (event) => this.press(event)
    scroller.onmouseover = ({ target, buttons }) => this.dragging && buttons && target.place && this.extend(target.place)
    scroller.onmouseup = scroller.onmouseleave = () => (this.dragging = false)
    input.ondblclick = () => this.amend()
    input.oninput = () => (this.typing = this.entered = true)
    input.onfocus = () => this.typing || input.select()
    input.onblur = ({ relatedTarget }) => this.leave(relatedTarget?.closest("[role=dialog]"))
    input.onkeydown = (event) => {
      event.stopPropagation() // Streamlit's own shortcuts cannot tell that this is an input
      if (!event.isComposing && this.key(event) !== false) event.preventDefault()
    }
    input.onpaste = (event) => this.paste(event)
    input.oncopy = input.oncut = (event) => this.copy(event)
  }

  update({ data, waiting, send }) {
    const before = this.data
    const same = before?.about.lineage === data.about.lineage
    // The cursor stays with its user and its item. If either has gone, what was typed goes first.
    const cursor = ["users", "items"].map((axis, n) => {
      if (!same || !this.cursor[n]) return same ? 0 : -1
      const found = data[axis].indexOf(before[axis][this.cursor[n] - 1]) + 1
      const renamed = data.about.renames > before.about.renames && data[axis].length === before[axis].length
      return renamed ? this.cursor[n] : found || -1
    })
    if (cursor.includes(-1)) this.commit()
    Object.assign(this, { data, waiting, send })
    this.table.resize(data)
    this.cursor = cursor.map((at) => (at < 0 ? 1 : at))
    const added = ["users", "items"].map((axis) => same && data[axis].length > before[axis].length && !before[axis].includes(data[axis].at(-1)))
    this.corner = cursor.includes(-1) || `${before.users}${before.items}` !== `${data.users}${data.items}` ? this.cursor : this.corner
    if (!same) this.scroller.scrollTo(0, 0)
    this.overlay()
    this.paint()
    if (added[0] !== added[1] && !this.typing) this.move(added[0] ? [data.users.length, 1] : [1, data.items.length])
  }

  // What is shown

  labels([row, column]) {
    return [this.data.users[row - 1] ?? null, this.data.items[column - 1] ?? null]
  }

  overlay() {
    const sent = this.waiting().filter(({ lineage }) => lineage === this.data.about.lineage)
    const marked = (cells, mark) => cells.map(([user, item, text]) => [keyOf(user, item), [text, mark]])
    this.unsaved = new Map([...marked(this.data.held, "held"), ...marked(sent.flatMap(({ cells }) => cells), "waiting")])
  }

  content([row, column]) {
    const { users, titles, cells } = this.data
    const saved = row ? (column ? cells[row - 1][column - 1] : users[row - 1]) : (titles[column - 1] ?? "User")
    return (this.unsaved.size && this.unsaved.get(keyOf(...this.labels([row, column])))) || [saved, ""]
  }

  paint() {
    const { input, scroller, table, cursor, corner } = this
    const [low, high] = this.data.scale
    const scrolled = document.querySelector("[data-testid=stMain]").scrollTop
    scroller.style.setProperty("--above", `${Math.round(scroller.getBoundingClientRect().top + scrolled)}px`)
    const block = `${cursor}` !== `${corner}`
    const inside = (at, n) => (at - cursor[n]) * (at - corner[n]) <= 0
    table.paint(scroller, (row, column) => {
      const [text, mark] = this.content([row, column])
      const shade = row && column && text && mark !== "held" ? 6 + 30 * clamp((text - low) / (high - low), 0, 1) : 0
      return [text, block && inside(row, 0) && inside(column, 1) ? `${mark} chosen` : mark, Math.round(shade) || 0]
    })
    const [row, column] = cursor
    const [head, first] = [table.cell(0, column), table.cell(1, 0)]
    const [tall, step] = [head, first].map((cell) => cell.getBoundingClientRect().height)
    scroller.style.scrollPadding = `${row ? tall : 0}px 0 0 ${column ? first.offsetWidth : 0}px`
    Object.assign(input.style, {
      top: `${row ? tall + (row - 1) * step : scroller.scrollTop}px`,
      left: `${column ? head.offsetLeft : scroller.scrollLeft}px`,
      width: `${head.offsetWidth}px`,
      height: `${row ? step : tall}px`,
      zIndex: !row ? 4 : column ? 0 : 2,
    })
    const [user, item] = [this.content([row, 0])[0], this.content([0, column])[0]]
    const [text, mark] = this.content(cursor)
    input.ariaLabel = row && column ? `${user} × ${item}` : `Name of ${row ? user : item}`
    input.ariaInvalid = mark === "held"
    input.inputMode = row && column && low >= 0 ? "decimal" : "text"
    if (!this.typing && input.value !== text) (input.value = text), this.focused && input.select()
  }

  get focused() {
    return this.input.matches(":focus")
  }

  // Moving

  within([row, column]) {
    return [clamp(row, 0, this.table.height - 1), clamp(column, 0, this.table.width - 1)]
  }

  move(place) {
    this.commit()
    if (this.within(place).some(Boolean)) this.cursor = this.corner = this.within(place)
    this.amending = false
    this.paint()
    this.input.scrollIntoView({ block: "nearest", inline: "nearest" })
    if (this.focused) this.input.select()
  }

  extend(place) {
    this.commit()
    this.corner = this.within(place)
    this.paint()
  }

  amend() {
    this.amending = true
    this.input.setSelectionRange(this.input.value.length, this.input.value.length)
  }

  press(event) {
    const place = event.target === this.input ? this.cursor : event.target.place
    if (!place || event.button || (event.target === this.input && (this.typing || this.amending))) return
    event.preventDefault()
    this.input.focus({ preventScroll: true })
    this.entered = this.dragging = true
    event.shiftKey ? this.extend(place) : this.move(place)
  }

  // Streamlit's "Connection error" takes the focus, and cannot give it back into a shadow root.
  leave(dialog) {
    this.commit({ leaving: true })
    this.entered = false
    this.paint()
    if (!dialog) return
    const watch = new MutationObserver(() => {
      if (dialog.isConnected) return
      watch.disconnect()
      if (document.activeElement === document.body) this.input.focus({ preventScroll: true })
    })
    watch.observe(document.body, { childList: true, subtree: true })
  }

  // Returns false for a key that is left to the browser.
  key({ key, shiftKey, ctrlKey, metaKey, altKey }) {
    const [row, column] = this.cursor
    const { height, width } = this.table
    const editing = this.typing || this.amending
    const command = (ctrlKey || metaKey) && !altKey
    const back = shiftKey ? -1 : 1
    if (key === "Enter") return this.move([Math.max(row + back, 1), column || +!row])
    if (key === "F2") return this.amend()
    if (key === "Escape") return (this.typing = this.entered = false), this.move(this.cursor)
    if (key === "Tab") {
      const next = row * (width - 1) + column - 1 + back
      const [down, across] = [Math.floor(next / (width - 1)), (next % (width - 1)) + 1]
      return this.entered && next >= 0 && down < height ? this.move([down, across]) : false
    }
    const page = Math.max(Math.floor(this.scroller.clientHeight / this.input.offsetHeight) - 2, 1)
    const way = { ...ARROWS, PageUp: [-page, 0], PageDown: [page, 0] }[key]
    if (way && !altKey && !(this.amending && way[1])) {
      const from = shiftKey ? this.corner : this.cursor
      const far = command || key.startsWith("Page")
      const to = from.map((at, n) => Math.max(at + way[n] * (command ? height + width : 1), far && way[n] ? 1 : 0))
      return shiftKey ? this.extend(to) : this.move(to)
    }
    if (editing) return false
    if (key === "Delete" || key === "Backspace") return this.clear()
    if (command && key === "a") return this.move([1, 1]), this.extend([height, width])
    const button = command && { z: shiftKey ? "redo" : "undo", y: "redo" }[key.toLowerCase()]
    return button ? document.querySelector(`.st-key-${button} button`)?.click() : false
  }

  // Changing

  enter(changes, more) {
    if (!changes.length) return
    const cells = changes.map(([place, text]) => [...this.labels(place), text])
    this.send({ ...this.data.about, ...more, cells })
    this.note.textContent = ""
    this.overlay()
  }

  commit(more) {
    if (!this.typing) return
    this.typing = false
    this.enter([[this.cursor, this.input.value]], more)
  }

  selection() {
    const [rows, columns] = this.cursor.map((at, n) => between(at, this.corner[n]))
    return rows.map((row) => columns.map((column) => [row, column]))
  }

  clear() {
    const ratings = this.selection().flat().filter((place) => place.every(Boolean))
    this.enter(ratings.filter((place) => this.content(place)[0]).map((place) => [place, ""]))
    this.paint()
  }

  copy(event) {
    if (this.typing || this.amending) return
    event.preventDefault()
    // As in a download, a name must not run as a formula in the spreadsheet that it goes to.
    const safe = (text) => (isNaN(text) ? text.replace(/\s/g, " ").replace(/^(?='*[=+\-@])/, "'") : text)
    const lines = this.selection().map((places) => places.map((place) => safe(this.content(place)[0])).join("\t"))
    event.clipboardData.setData("text/plain", lines.join("\n"))
    if (event.type === "cut") this.clear()
  }

  paste(event) {
    const text = event.clipboardData.getData("text/plain")
    if ((this.typing || this.amending) && !/[\t\n]/.test(text)) return
    event.preventDefault()
    this.typing = this.amending = false
    const [top, left] = this.selection()[0][0]
    const lines = text.replace(/\r?\n$/, "").split(/\r?\n/)
    const block = lines.flatMap((line, down) => line.split("\t").map((cell, across) => [[top + down, left + across], cell]))
    const fits = ([[row, column]]) => row < this.table.height && column < this.table.width
    if (text) this.enter(block.filter((cell) => fits(cell) && cell[0].some(Boolean)))
    const lost = block.filter((cell) => !fits(cell) && cell[1].trim()).length
    if (lost) {
      this.note.textContent = `The block ran past the edge of the grid, which left out ${lost.toLocaleString("en")} of its cells. Add users or items first, or use the Paste button to read it as a new data set.`
    }
    this.paint()
  }
}

export default function (component) {
  const parent = component.parentElement
  ;(parent.grid ??= new Grid(parent)).update(outbox(component))
}
