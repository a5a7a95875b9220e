export default function (component) {
  const { data, waiting, send } = outbox(component)
  const make = (tag, properties) => Object.assign(document.createElement(tag), properties)
  const parent = component.parentElement
  const card = parent.querySelector(".rating-card") ?? parent.appendChild(make("div", { className: "rating-card" }))

  // Rows are kept from one run to the next, since a new one would drop a click that has begun.
  const drawn = new Map([...card.children].map((row) => [row.key, row]))
  const rows = data.rows.map(({ name, value, choices }) => {
    const key = JSON.stringify([name, choices])
    const row = drawn.get(key) ?? make("div", { key, role: "group", ariaLabel: name })
    if (!row.children.length) {
      row.append(make("span", { textContent: name, title: name }))
      for (const [rating, text] of choices) row.append(make("button", { rating, textContent: text, ariaLabel: `${name}: ${text}` }))
    }
    const buttons = [...row.querySelectorAll("button")]
    const press = (rating) => buttons.forEach((button) => (button.ariaPressed = button.rating === rating))
    const clicked = waiting().findLast((click) => click.name === name && click.scale === data.scale)
    press(clicked ? clicked.value : value)
    for (const button of buttons) {
      button.onclick = () => {
        const value = button.ariaPressed === "true" ? null : button.rating
        press(value)
        send({ scale: data.scale, name, value })
      }
    }
    return row
  })
  for (const row of drawn.values()) if (!rows.includes(row)) row.remove()
  if (rows[0] !== card.firstChild) card.scrollTop = 0
  rows.forEach((row, place) => card.children[place] === row || card.insertBefore(row, card.children[place]))
}
