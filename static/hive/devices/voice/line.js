// What the voice device says to the server: Honey for the Dances that Waggle supplies, and requests for relays.

// Far above the numbers that the kernel gives to the app's own Honey.
const FIRST_ID = 2 ** 40;
const ASK_AGAIN_MS = 3000;

export class Line {
  constructor(connection) {
    this.connection = connection;
    this.sent = FIRST_ID;
    this.awaited = new Map();
    this.relays = null;
  }

  get offline() {
    return this.connection.socket.readyState !== WebSocket.OPEN;
  }

  /** @returns {Promise<string | null>} why it was refused, if it was */
  send(type, payload = {}) {
    this.sent += 1;
    this.connection.send({ type: "honey", id: this.sent, honey: { type, payload } });
    return new Promise((resolve) => this.awaited.set(this.sent, resolve));
  }

  /** Asked for each connection, since TURN credentials expire. @returns {Promise<RTCConfiguration>} */
  settings() {
    if (!this.relays) {
      const ask = () => this.connection.transmit({ type: "relays" });
      this.relays = { ...Promise.withResolvers(), timer: setInterval(ask, ASK_AGAIN_MS) };
      ask();
    }
    return this.relays.promise;
  }

  hear({ kind, id, error, settings }) {
    if (kind === "reply") {
      this.awaited.get(id)?.(error);
      this.awaited.delete(id);
    } else if (kind === "relays" && this.relays) {
      clearInterval(this.relays.timer);
      this.relays.resolve(settings);
      this.relays = null;
    }
  }
}
