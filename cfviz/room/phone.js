// A tap waits in the phone's own storage until the server's answer holds it.
// It is [item, value or null, stamp], and of two taps on an item the higher stamp wins.
const POLL = 4000, RETRY = 1500, PATIENCE = 8000 // milliseconds

const base = location.pathname.replace(/\/+$/, "")
const key = "cfviz " + decodeURIComponent(base).toLowerCase().replace(/[\s-]/g, "")
const $ = (id) => document.getElementById(id)
const make = (tag, properties, ...children) => {
  const element = Object.assign(document.createElement(tag), properties)
  element.append(...children)
  return element
}
// A screen reader repeats a live region that is written again, even with the same words.
const say = (element, text) => element.textContent === text || (element.textContent = text)
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`

const fresh = () => {
  const bytes = crypto.getRandomValues(new Uint8Array(16))
  return { token: Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join(""), waiting: {} }
}
let kept = fresh()
let room = null // the server's last answer
let trouble = "", nickname, busy = false, again = false, timer

// Read before every change, since a second tab shares the storage.
function keep(change = () => {}) {
  try { kept = JSON.parse(localStorage.getItem(key)) ?? kept } catch {}
  change()
  try { localStorage.setItem(key, JSON.stringify(kept)) } catch {}
}

const saved = (item) => room.taps?.find((tap) => tap[0] === item)
const latest = (item) => kept.waiting[item] ?? saved(item)

async function ask(action, message) {
  const stop = new AbortController()
  setTimeout(() => stop.abort(), PATIENCE)
  const body = JSON.stringify({ token: kept.token, ...message })
  try {
    const response = await fetch(`${base}/${action}`, { method: "POST", body, signal: stop.signal })
    const answer = await response.json()
    return response.ok ? answer : { status: response.status, problem: answer.problem ?? "No answer." }
  } catch {
    return { problem: "No connection." }
  }
}

async function sync() {
  if (busy) return (again = true)
  clearTimeout(timer)
  keep()
  const name = nickname
  busy = true
  const answer = await ask("sync", { name, taps: Object.values(kept.waiting) })
  busy = false
  trouble = answer.problem ?? ""
  if (answer.status === 404) return vanish()
  if (name !== undefined) {
    say($("refusal"), trouble)
    if (!trouble || answer.status === 400) nickname = undefined
  }
  if (!trouble) accept(answer)
  draw()
  if (name !== undefined && answer.name) $("greeting").focus()
  if (!document.hidden || Object.keys(kept.waiting).length) {
    timer = setTimeout(sync, again ? 0 : trouble ? RETRY : POLL)
  }
  again = false
}

function accept(answer) {
  // Whoever was removed may come back, as someone new.
  room = { ...answer, removed: answer.removed || (room?.removed && !answer.name) }
  keep(() => {
    if (answer.removed) kept = fresh()
    for (const [item, , stamp] of Object.values(kept.waiting)) {
      if (saved(item)?.[2] >= stamp) delete kept.waiting[item]
    }
  })
}

function vanish() {
  $("joining").hidden = $("rating").hidden = $("audience").hidden = true
  say($("problem"), "This room was deleted.")
}

function tapped(item, value) {
  keep(() => (kept.waiting[item] = [item, value, Math.max(Date.now(), (latest(item)?.[2] ?? 0) + 1)]))
  draw()
  sync()
}

function draw() {
  if (!room) return say($("problem"), `${trouble} Trying again.`)
  say($("title"), (document.title = room.title))
  const closed = room.name ? "This room is closed, so ratings can't be changed." : "This room is closed."
  say($("problem"), room.closed ? closed : room.removed ? "The presenter removed you and your ratings." : "")
  $("joining").hidden = Boolean(room.name) || room.closed
  $("audience").hidden = !room.name && room.closed
  $("rating").hidden = !room.name
  if (!room.name) return ($("advice").hidden = true)

  const alias = room.shownAs === room.name ? "" : `, and ${room.shownAs} on the screen`
  const scale = room.high - room.low > 1 ? ` ${room.low} is worst and ${room.high} is best.` : ""
  say($("greeting"), `You are ${room.name}${alias}.${scale}`)
  const arrived = drawGame()
  drawItems()
  drawSaving()
  if (arrived) $("news").scrollIntoView() // by then most people are at the end of the list
}

// Returns whether the game has something new to say.
function drawGame() {
  const held = room.items.find(([item]) => item === room.held)?.[1]
  const request = held && room.secret ? `Please rate ${held}. It stays secret until the reveal.` : ""
  const news = room.guesses.length ? `What the models guessed you would give ${held}:` : request
  const arrived = news && news !== $("news").textContent
  say($("news"), news)
  if ($("guesses").children.length !== room.guesses.length) {
    $("guesses").replaceChildren(...room.guesses.map(([model, guess]) => make("li", {}, `${model}: ${guess}`)))
  }
  return arrived
}

// Rows are made once and never reordered under a finger, except for the held item.
const rows = new Map()
function drawItems() {
  const wanted = room.items.map(([item, name]) => rows.get(item) ?? newRow(item, name))
  for (const row of rows.values()) if (!wanted.includes(row)) row.remove()
  wanted.forEach((row, place) => {
    if ($("items").children[place] !== row) $("items").insertBefore(row, $("items").children[place] ?? null)
  })
  for (const [item, row] of rows) {
    const waiting = item in kept.waiting, mark = row.querySelector("small")
    row.disabled = room.closed
    row.querySelector(`[value="${latest(item)?.[1] ?? ""}"]`).checked = true
    mark.className = waiting ? "waiting" : ""
    say(mark, waiting ? (trouble || room.closed ? "Not saved yet" : "Saving…") : saved(item) ? "✓ Saved" : "")
  }
}

function newRow(item, name) {
  const choice = (value, text, className = "") => {
    const radio = make("input", { type: "radio", name: item, value: value ?? "" })
    radio.onchange = () => tapped(item, value)
    return make("label", { className }, radio, make("span", {}, text))
  }
  const values = Array.from({ length: room.high - room.low + 1 }, (_, step) => room.low + step)
  const words = values.length === 2 ? ["Dislike", "Like"] : values.map(String)
  const choices = values.map((value, step) => choice(value, words[step]))
  const unseen = choice(null, "Haven't seen it", "unseen")
  const row = make("fieldset", {}, make("legend", {}, name), ...choices, unseen, make("small", {}))
  row.style.setProperty("--columns", values.length > 6 ? Math.ceil(values.length / 2) : values.length)
  rows.set(item, row)
  return row
}

function drawSaving() {
  const waiting = Object.keys(kept.waiting).length
  const stuck = waiting && (trouble || (room.closed && "The room is closed."))
  const rated = room.items.filter(([item]) => (saved(item)?.[1] ?? null) !== null).length
  $("saving").className = stuck ? "waiting" : ""
  const unsent = `${stuck} ${counted(waiting, "rating")} will be sent when that changes.`
  say($("saving"), stuck ? unsent : `${rated} of ${room.items.length} rated and saved`)
}

async function advise() {
  const { problem, suggestions = [], match } = await ask("advice", {})
  const unrated = room.items.some(([item]) => (latest(item)?.[1] ?? null) === null)
  const none = unrated
    ? "Nothing that you haven't seen looks like your taste yet. Ask again when more ratings are in."
    : "You have rated everything, so there is nothing left to suggest."
  const lines = suggestions.map(([item, reason]) => make("li", {}, make("b", {}, item), reason))
  $("suggestions").replaceChildren(...lines)
  say($("no-suggestions"), problem ?? (lines.length ? "" : none))
  const nobody = "Nobody yet. It takes three items that you have both rated, and some agreement."
  say($("match"), problem ?? (match ? `${match} rates most like you.` : nobody))
  $("advice").hidden = false
  $("advice").focus()
  $("advice").scrollIntoView({ block: "end" })
}

$("joining").onsubmit = (event) => {
  event.preventDefault()
  nickname = $("nickname").value
  sync()
}
$("advise").onclick = advise
addEventListener("online", sync)
addEventListener("pageshow", ({ persisted }) => persisted && sync())
document.addEventListener("visibilitychange", () => document.hidden || sync())
sync()
