// A browser's tabs tell each other when its data sets change. Each catches up once it is in sight.
export default function ({ data: stamp, setTriggerValue }) {
  const tabs = (window.cfvizTabs ??= { channel: new BroadcastChannel("cfviz") })
  if (tabs.stamp !== stamp) tabs.channel.postMessage(stamp)
  tabs.stamp = stamp
  const catchUp = () => {
    if (document.hidden || !tabs.behind) return
    tabs.behind = false
    setTriggerValue("news", Date.now())
  }
  tabs.channel.onmessage = ({ data }) => {
    tabs.behind = data !== stamp
    catchUp()
  }
  document.onvisibilitychange = catchUp
}
