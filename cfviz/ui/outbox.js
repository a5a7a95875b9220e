// Input waits here until the server confirms it. This goes before the script of each component
// that outbox.py mounts, and all of them share one list, which outlives a redraw or a page.
const mail = (window.cfvizMail ??= { letters: [], last: 0, post: () => {} })

// `data` is what the server knows. Draw it, and then `waiting()` over it.
function outbox({ data: { box, receipt, data } }) {
  mail.letters = mail.letters.filter((letter) => letter.box !== box || letter.number > receipt)
  return {
    data,
    waiting: () => mail.letters.filter((letter) => letter.box === box).map(({ entry }) => entry),
    send(entry) {
      mail.last = Math.max(mail.last + 1, Date.now())
      mail.letters.push({ box, number: mail.last, entry })
      mail.post()
    },
  }
}

// The carrier is on every page. It sends all that is unconfirmed, however often it was sent before.
function carrier({ data: { session, receipts }, setStateValue }) {
  for (const letter of mail.letters) letter.confirmed ||= letter.number <= receipts[letter.box]
  const unconfirmed = () => mail.letters.filter((letter) => !letter.confirmed)
  mail.post = () => {
    mail.postedTo = session
    if (unconfirmed().length) setStateValue("mail", { session, letters: unconfirmed() })
  }
  if (mail.postedTo !== session) mail.post()
  window.onbeforeunload = (event) => void (unconfirmed().length && event.preventDefault())
}
