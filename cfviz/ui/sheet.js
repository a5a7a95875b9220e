// Reports clicks and edits on a sheet's data-act elements, and lights up terms that share a data-ref.
// Every step is on the page already, so turning to one needs no server, which is told afterwards.
const memory = (window.cfvizSheet ??= {})
const PAUSE = 300 // milliseconds without a turn, after which the link catches up
const SIZES = [1, 0.94, 0.88, 0.82, 0.76, 0.7]
const all = (selector) => [...document.querySelectorAll(selector)]

export default function (component) {
  const { data, waiting, send } = outbox(component)
  const report = (act, value = "") => send({ about: data.about, act, value })

  const openStep = () => memory.step ?? waiting().findLast(({ act }) => act === "step")?.value ?? data.step
  const beside = (by) => {
    const names = all(".steps > section").map((section) => section.dataset.step)
    return names.includes(openStep()) ? names[names.indexOf(openStep()) + by] : by > 0 && names[0]
  }
  const drawSteps = () => {
    const sections = all(".steps > section")
    const open = sections.some(({ dataset }) => dataset.step === openStep()) || openStep() === "all" ? openStep() : data.step
    for (const one of sections) one.hidden = open !== "all" && one.dataset.step !== open
    for (const one of all(".steps")) one.classList.toggle("all", open === "all")
    for (const one of all(".stepper [data-step]")) one.ariaCurrent = one.dataset.step === open ? "step" : null
    for (const one of all(".stepper [data-turn]")) one.ariaDisabled = String(!beside(+one.dataset.turn))
  }
  const fit = () => {
    const main = document.querySelector("[data-testid=stMain]")
    const low = () => Math.max(...all("[data-testid=stMain] :is(.sheet, [data-testid=stSlider])").map((one) => one.getBoundingClientRect().bottom))
    for (const size of data.fitted && innerWidth > 640 && openStep() !== "all" ? SIZES : [1]) {
      main.style.setProperty("--fit", size)
      if (!data.fitted || low() + main.scrollTop <= innerHeight - 4) break
    }
  }
  const refit = () => {
    cancelAnimationFrame(memory.frame)
    memory.frame = requestAnimationFrame(fit)
  }
  const tell = () => {
    clearTimeout(memory.timer)
    if (memory.step) report("step", memory.step)
    memory.step = null
  }
  const turnTo = (step) => {
    if (!step) return
    memory.step = step
    drawSteps()
    refit()
    clearTimeout(memory.timer)
    memory.timer = setTimeout(tell, PAUSE)
  }

  // A field keeps its arrows, and so does a group of choices that was reached by keyboard.
  const keepsArrows = (target) =>
    target.closest?.('input:not([role=combobox], [type=checkbox], [type=radio]), textarea, select, [role=slider], [role=combobox][aria-expanded=true], [role=dialog]') ||
    (memory.byKeyboard && target.closest?.("[role=tablist], [role=radiogroup], [role=combobox]"))
  const pressed = (event) => {
    if (event.key === "Tab") memory.byKeyboard = true
    // The switch knows at once, while the page hears of it only with the next redraw.
    const presenting = document.querySelector(".st-key-presentation-switch input")?.checked
    const clicker = presenting && { PageUp: -1, PageDown: 1 }[event.key]
    const by = clicker || (!keepsArrows(event.target) && { ArrowLeft: -1, ArrowRight: 1 }[event.key])
    const plain = !(event.altKey || event.ctrlKey || event.metaKey || event.shiftKey)
    if (!by || !plain || !document.querySelector(".stepper")?.offsetParent) return tell()
    event.preventDefault()
    event.stopPropagation()
    turnTo(beside(by))
  }

  // A redrawn sheet is made of new elements, which take over the focus and what is being typed.
  const handOn = () => {
    const old = memory.focus
    if (!old || old.isConnected) return
    memory.focus = null
    const same = (one) => one.dataset.act.replace(/^(use \d+).*/, "$1") === old.dataset.act.replace(/^(use \d+).*/, "$1")
    const heir = document.activeElement === document.body && all(".sheet [data-act]").find((one) => same(one) && one.offsetParent)
    if (!heir) return
    heir.focus({ preventScroll: true })
    if (old.matches("input") && old.value !== old.defaultValue && old.value !== heir.value) heir.value = old.value
  }

  // One set of listeners for the page, however often this is mounted.
  memory.listeners?.abort()
  const listeners = (memory.listeners = new AbortController())
  const options = { signal: listeners.signal, capture: true }
  const on = (type, selector, act) =>
    addEventListener(type, ({ target }) => target.closest?.(selector) && act(target.closest(selector)), options)
  on("click", ".stepper button", ({ dataset }) => turnTo(dataset.step ?? beside(+dataset.turn)))
  on("click", ".sheet button[data-act]", ({ dataset }) => report(dataset.act))
  on("change", ".sheet [data-act]", (field) => field.reportValidity() && report(field.dataset.act, field.value))
  on("focusout", ".sheet input:invalid", (input) => (input.value = input.defaultValue))
  on("focusin", ".sheet [data-act]", (element) => (memory.focus = element).select?.())
  addEventListener("keydown", pressed, options)
  addEventListener("pointerdown", ({ target }) => {
    memory.byKeyboard = false
    if (!target.closest?.(".stepper")) tell()
  }, options)
  addEventListener("mouseover", ({ target }) => {
    const ref = target.closest?.(".sheet [data-ref]")?.dataset.ref
    for (const one of all(".sheet .lit")) one.classList.remove("lit")
    for (const one of ref ? all(`.sheet [data-ref="${ref}"]`) : []) one.classList.add("lit")
  }, options)

  const redraws = new MutationObserver(() => (drawSteps(), handOn(), refit()))
  redraws.observe(document.querySelector("[data-testid=stMain]"), { childList: true, subtree: true })
  listeners.signal.addEventListener("abort", () => redraws.disconnect())
  addEventListener("resize", refit, options)
  drawSteps()
  refit()
  return () => listeners.abort()
}
