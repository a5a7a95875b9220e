// A select box that draws only the rows in view. Its elements outlive a run, and so does typing.
const ROWS_DRAWN = 24
const make = (tag, properties) => Object.assign(document.createElement(tag), properties)
const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase()

// The very name comes first, then those that begin with the text, then those with all of its words.
function matching({ names, partial }, typed) {
  const sought = plain(typed).trim()
  if (!sought) return names.map((name) => ({ name }))
  const [words, ranks] = [sought.split(/\s+/), [[], [], []]]
  for (const name of names) {
    const text = plain(name)
    if (words.every((word) => text.includes(word))) ranks[text === sought ? 0 : text.startsWith(sought) ? 1 : 2].push({ name })
  }
  const found = ranks.flat()
  const serverMayKnow = !found.length || (partial && !ranks[0].length)
  return serverMayKnow ? [...found, { name: typed.trim(), text: `Look for "${typed.trim()}"` }] : found
}

function build(parent, id) {
  const input = make("input", { id, role: "combobox", ariaAutoComplete: "list", ariaExpanded: false, autocomplete: "off", spellcheck: false })
  const list = make("div", { id: `${id}-options`, role: "listbox", popover: "manual", tabIndex: -1 })
  const [label, rows] = [make("label", { htmlFor: id }), list.appendChild(make("div"))]
  const box = parent.appendChild(make("div", { className: "long-list" }))
  box.append(label, input, list)
  input.setAttribute("aria-controls", list.id)
  let options, active

  const rowHeight = () => rows.offsetHeight / options.length
  const drawRows = () => {
    if (!options) return
    const first = Math.max(Math.floor(list.scrollTop / rowHeight()) - ROWS_DRAWN / 3, 0)
    const row = ({ name, text = name }, offset) => {
      const place = first + offset
      const onclick = ({ pointerType }) => (choose(name), pointerType === "touch" && input.blur()) // away with the keyboard
      const told = { role: "option", ariaSelected: place === active, ariaPosInSet: place + 1, ariaSetSize: options.length }
      return make("div", { id: `${id}-${place}`, textContent: text, title: text, style: `--place: ${place}`, onclick, ...told })
    }
    rows.replaceChildren(...options.slice(first, first + ROWS_DRAWN).map(row))
    input.setAttribute("aria-activedescendant", `${id}-${active}`)
  }
  const moveTo = (place) => {
    active = Math.min(Math.max(place, 0), options.length - 1)
    const top = active * rowHeight()
    list.scrollTop = Math.min(Math.max(list.scrollTop, top + rowHeight() - list.clientHeight), top)
    drawRows()
  }
  const open = (typed = "") => {
    options = matching(box.data, typed)
    rows.style = `--rows: ${options.length}`
    list.style = `--letters: ${Math.max(...options.map(({ name, text = name }) => text.length))}`
    list.togglePopover({ force: true, source: input })
    input.ariaExpanded = true
    moveTo(typed ? 0 : options.findIndex(({ name }) => name === box.chosen()))
  }
  const close = () => {
    options = null
    list.togglePopover(false)
    rows.replaceChildren()
    input.ariaExpanded = false
    input.removeAttribute("aria-activedescendant")
    box.draw()
  }
  const choose = (name) => {
    if (name !== box.chosen()) box.choose(name)
    close()
    input.select()
  }

  box.draw = () => {
    const { label: text, labeled, chosen, shown } = box.data
    label.textContent = input.ariaLabel = list.ariaLabel = text
    label.hidden = !labeled
    input.placeholder = input.title = box.chosen() ?? text
    if (!options) input.value = box.chosen() === chosen ? shown : box.chosen()
  }
  input.onfocus = () => input.select()
  input.onclick = () => options || (input.select(), open())
  input.oninput = () => open(input.value)
  input.onblur = close
  input.onkeydown = (event) => {
    const whileOpen = { ArrowDown: () => moveTo(active + 1), ArrowUp: () => moveTo(active - 1), Enter: () => choose(options[active].name), Escape: close }
    const act = (options ? whileOpen : { ArrowDown: open, ArrowUp: open })[event.key]
    if (!act || event.isComposing) return
    event.preventDefault()
    event.stopPropagation()
    act()
  }
  list.onmousedown = (event) => event.preventDefault() // the field keeps the focus
  list.onscroll = drawRows
  return box
}

export default function (component) {
  const { data, waiting, send } = outbox(component)
  const parent = component.parentElement
  const box = parent.querySelector(".long-list") ?? build(parent, component.data.box)
  box.data = data
  box.chosen = () => waiting().findLast(({ about }) => about === data.about)?.name ?? data.chosen
  box.choose = (name) => send({ about: data.about, name })
  box.draw()
}
