// The tab's socket. It reconnects by itself, says what it last heard, and sends again whatever has had no reply.

// The server remembers a Honey for twice this long, so nothing sent again within it can run twice.
const RESEND_WINDOW_MS = 12 * 3600 * 1000;
const LONGEST_PAUSE_MS = 3000;

export class Connection {
  /**
   * @param {object} setup from the page
   * @param {{update: Function, status: (text: string) => void, refused: Function}} on
   */
  constructor(setup, on) {
    this.setup = setup;
    this.on = on;
    this.tab = [...crypto.getRandomValues(new Uint32Array(3))].map((part) => part.toString(36)).join("");
    this.since = setup.version;
    this.page = null;
    this.unanswered = new Map();
    this.reported = new Set();
    this.failures = 0;
    this.connect();
  }

  connect() {
    const address = new URL(this.setup.socket, location.href);
    address.protocol = address.protocol.replace("http", "ws");
    this.socket = new WebSocket(address);
    this.socket.onopen = () => this.opened();
    this.socket.onmessage = ({ data }) => this.received(JSON.parse(data));
    this.socket.onclose = () => {
      this.on.status(this.full ?? gettext("Reconnecting…"));
      this.failures += 1;
      if (this.failures % 4 === 0) this.on.refused();
      setTimeout(
        () => this.connect(),
        Math.min(100 * 2 ** this.failures, LONGEST_PAUSE_MS) * (0.5 + Math.random() / 2),
      );
    };
  }

  opened() {
    const waiting = [...this.unanswered.values()];
    if (waiting.some(({ at }) => Date.now() - at > RESEND_WINDOW_MS)) {
      location.reload();
      return;
    }
    const { release, user } = this.setup;
    this.transmit({ type: "open", tab: this.tab, since: this.since, release, user: user.id });
    if (this.page) this.transmit(this.page);
    for (const { frame } of waiting) this.transmit(frame);
  }

  received(update) {
    if (update.reload) {
      location.reload();
      return;
    }
    this.full = update.full;
    if (this.full) return;
    this.failures = 0;
    this.since = update.version ?? this.since;
    for (const { kind, id } of update.messages) if (kind === "reply") this.unanswered.delete(id);
    this.on.status("");
    this.on.update(update);
  }

  send(frame) {
    if (frame.type === "page") this.page = frame;
    else this.unanswered.set(frame.id, { frame, at: Date.now() });
    this.transmit(frame);
  }

  /** Only the class of the error leaves the browser: its message may quote what someone typed. */
  report(place, detail) {
    if (this.reported.has(place) || this.socket.readyState !== WebSocket.OPEN) return;
    this.reported.add(place);
    this.transmit({ type: "fault", place, error: /^[A-Za-z]{1,9}Error:/.exec(detail)?.[0] ?? "" });
  }

  transmit(frame) {
    if (this.socket.readyState === WebSocket.OPEN) this.socket.send(JSON.stringify(frame));
  }
}
