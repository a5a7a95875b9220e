// Plays a Film of charts/learning.py, with no trip to the server.
const PLAYING_TIME = 7000 // milliseconds

export default function ({ data: { picture, epochs, frames }, parentElement }) {
  const root = parentElement.querySelector(".player")
  if (root.picture === picture) return
  const [screen, button, slider, label] = [".wide", "p > button", "input", "output"].map((one) => root.querySelector(one))
  const last = epochs.length - 1

  const show = (at) => {
    slider.value = at
    label.textContent = slider.ariaValueText = `Epoch ${epochs[at]}`
    screen.querySelectorAll('[data-panel="R̂"] > g').forEach((cell, place) => {
      const [color, ink, words] = frames[at][place]
      cell.querySelector("rect").setAttribute("fill", color)
      cell.querySelector("text").setAttribute("fill", ink)
      cell.querySelector("text").textContent = words
    })
    for (const curve of screen.querySelectorAll("[data-points]")) {
      const points = curve.dataset.points.split(" ")
      curve.setAttribute("points", [points[0], ...points.slice(0, at + 1)].join(" "))
    }
  }
  const pause = () => {
    root.timer = clearInterval(root.timer)
    button.textContent = "▶ Play"
  }
  const play = () => {
    if (slider.valueAsNumber === last) show(0)
    const step = () => (root.isConnected && slider.valueAsNumber < last ? show(slider.valueAsNumber + 1) : pause())
    root.timer = setInterval(step, Math.min(PLAYING_TIME / epochs.length, 500))
    button.textContent = "Pause"
  }

  screen.innerHTML = root.picture = picture
  slider.max = last
  slider.oninput = () => (pause(), show(slider.valueAsNumber))
  button.onclick = () => (root.timer ? pause() : play())
  pause()
  show(last)
}
