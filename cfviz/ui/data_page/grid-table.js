// The grid's picture. Row 0 holds the items' names, and column 0 the users'.
// Only the rows in sight exist, and they are kept from one run to the next.
const SPARE_ROWS = 2
const make = (tag, properties) => Object.assign(document.createElement(tag), properties)
const clamp = (value, low, high) => Math.min(Math.max(value, low), high)

class Table {
  element = make("div", { className: "table", role: "table", ariaLabel: "The rating matrix" })
  rows = new Map()

  resize({ users, titles }) {
    const longest = users.reduce((most, name) => Math.max(most, name.length), 0)
    const ems = (name) => clamp(name.length > 12 ? 0.3 * name.length + 2.5 : 0.55 * name.length + 1.2, 4, 10)
    const widths = [`min(${clamp(0.55 * longest + 1.5, 5.5, 12)}em, 30vw)`, ...titles.map((name) => `${ems(name)}em`)]
    if (this.width !== widths.length || this.height !== users.length + 1) {
      this.rows.clear()
      this.element.replaceChildren()
    }
    ;[this.height, this.width] = [users.length + 1, widths.length]
    this.element.ariaRowCount = this.height
    this.element.style.setProperty("--columns", widths.join(" "))
    this.element.style.setProperty("--users", users.length)
  }

  // `look(row, column)` gives a cell's text, its class and how strongly it is shaded.
  paint(scroller, look) {
    const step = this.cell(1, 0).offsetHeight || Infinity
    const first = Math.floor(scroller.scrollTop / step) - SPARE_ROWS
    const last = first + Math.ceil(scroller.clientHeight / step) + 2 * SPARE_ROWS
    for (const [row, line] of this.rows) {
      if (row > 1 && (row < first || row > last)) this.rows.delete(row), line.remove()
    }
    this.cell(0, 0)
    for (let row = Math.max(first, 1); row <= Math.min(last, this.height - 1); row++) this.cell(row, 0)
    for (const [row, line] of this.rows) {
      for (const cell of line.children) {
        const [text, className, shade] = look(row, cell.place[1])
        const key = `${shade} ${className} ${text}`
        if (cell.key === key) continue
        Object.assign(cell, { key, className, textContent: text })
        cell.style.setProperty("--shade", `${shade}%`)
        if (cell.role !== "cell") cell.title = text
      }
    }
  }

  cell(row, column) {
    if (!this.rows.has(row)) {
      const line = make("div", { className: row ? "row" : "row head", role: "row", ariaRowIndex: row + 1 })
      line.style.setProperty("--place", row - 1)
      for (let at = 0; at < this.width; at++) {
        line.append(make("div", { place: [row, at], role: !row ? "columnheader" : at ? "cell" : "rowheader" }))
      }
      const next = [...this.element.children].find((other) => other.ariaRowIndex > row + 1)
      this.rows.set(row, this.element.insertBefore(line, next ?? null))
    }
    return this.rows.get(row).children[column]
  }
}

