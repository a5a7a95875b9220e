// Input waits here until the server confirms it. This goes before the script of each component
// that outbox.py mounts, and all of them share one list, which outlives a redraw or a page.
const mail = (window.cfvizMail ??= { letters: [], last: 0, pace: () => {} })

// `data` is what the server knows. Draw it, and then `waiting()` over it.
function outbox({ data: { box, receipt, data } }) {
  mail.letters = mail.letters.filter((letter) => letter.box !== box || letter.number > receipt)
  return {
    data,
    waiting: () => mail.letters.filter((letter) => letter.box === box).map(({ entry }) => entry),
    send(entry) {
      mail.last = Math.max(mail.last + 1, Date.now())
      mail.letters.push({ box, number: mail.last, entry })
      mail.pace()
    },
  }
}

// The carrier is on every page. It sends all that is unconfirmed, however often it was sent before.
function carrier({ data: { session, receipts }, setStateValue }) {
  for (const letter of mail.letters) letter.confirmed ||= letter.number <= receipts[letter.box]
  const unconfirmed = () => mail.letters.filter((letter) => !letter.confirmed)
  const post = () => {
    Object.assign(mail, { postedTo: session, posted: mail.last, timer: clearTimeout(mail.timer) })
    if (unconfirmed().length) setStateValue("mail", { session, letters: unconfirmed() })
  }
  mail.flush = () => mail.last > mail.posted && post()
  // Each post stops the run before it, so quick entries wait a moment for that one's receipt.
  mail.pace = () => {
    if (!unconfirmed().some((letter) => letter.number <= mail.posted)) mail.flush()
    else mail.timer ??= setTimeout(() => ((mail.timer = null), mail.flush()), 1000)
  }
  mail.postedTo === session ? mail.pace() : post()
  // What was entered goes before anything else that the visitor does.
  mail.hurry ??= ({ target }) => target.closest?.("[data-testid^=stBidiComponent]") || mail.flush()
  for (const event of ["pointerdown", "click", "keydown"]) addEventListener(event, mail.hurry, true)
  window.onbeforeunload = (event) => void (unconfirmed().length && event.preventDefault())
}
