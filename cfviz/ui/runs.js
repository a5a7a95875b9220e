// Between a click and the end of its run, draw the page once, and show a line if that takes long.
if (!window.cfvizRuns) {
  window.cfvizRuns = true;
  const PATIENCE = 500; // milliseconds; a longer run shows what it has so far, and the rest as it comes

  // React would render the whole app for each burst of messages. It asks for a turn by posting null.
  let held, deadline;
  const post = MessagePort.prototype.postMessage;
  MessagePort.prototype.postMessage = function (...message) {
    held && message[0] === null ? held.push(this) : post.apply(this, message);
  };
  const release = () => {
    clearTimeout(deadline);
    for (const port of held ?? []) post.call(port, null);
    held = null;
  };

  const line = document.body.appendChild(document.createElement("div"));
  Object.assign(line, { className: "waiting", hidden: true });
  let running = false;
  const hideOnceDrawn = () =>
    (window.requestIdleCallback ?? setTimeout)(() => {
      if (running) return;
      line.hidden = !document.querySelector("[data-testid=stSkeleton]");
      if (!line.hidden) setTimeout(hideOnceDrawn, 100);
    });

  // The first byte of a request to run, and the whole message that none is under way, which is longer under runOnSave.
  const [RERUN, IDLE] = [0x5a, ["74,0", "74,2,8,1"]];
  const heard = ({ type, data }) => {
    if (type === "message" && (data.byteLength > 4 || !IDLE.includes(new Uint8Array(data).join()))) return;
    running = false;
    release();
    hideOnceDrawn();
  };
  const send = WebSocket.prototype.send;
  WebSocket.prototype.send = function (message) {
    send.call(this, message);
    if (message[0] !== RERUN || this.readyState !== WebSocket.OPEN) return;
    for (const type of ["message", "close"]) this.addEventListener(type, heard);
    [running, line.hidden] = [true, false];
    if (!held) [held, deadline] = [[], setTimeout(release, PATIENCE)];
  };
}
