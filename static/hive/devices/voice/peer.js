// The sound between this page and one other. One of the two dials, and dials again for as long as it is not connected.

// Candidates found by then travel inside the description, which saves a Honey for each.
const GATHERING_MS = 500;
const FIRST_PATIENCE_MS = 10000;
const LONGEST_PATIENCE_MS = 60000;
const SPEAKING_LEVEL = 0.02;

export class Peer {
  /**
   * @param {object} means
   * @param {boolean} means.dials
   * @param {() => Promise<RTCConfiguration>} means.settings
   * @param {(signal: object) => void} means.send
   * @param {HTMLAudioElement} means.audio
   */
  constructor(means) {
    Object.assign(this, means);
    this.attempt = 0;
    this.failures = 0;
    this.track = null;
    this.work = Promise.resolve();
    this.redial();
  }

  get connected() {
    return this.connection?.connectionState === "connected";
  }

  /** Sets `speaking` from all the sound since the last call. The latest packet's level alone would miss short sounds. */
  async listen() {
    const stats = this.connected ? await this.transceiver.receiver.getStats() : [];
    const now = [...stats.values()].find(({ type }) => type === "inbound-rtp");
    const gained = (key) => now?.[key] - this.heard?.[key];
    this.speaking = Math.sqrt(gained("totalAudioEnergy") / gained("totalSamplesDuration")) > SPEAKING_LEVEL;
    this.heard = now;
  }

  get transceiver() {
    return this.connection?.getTransceivers()[0];
  }

  /** One thing at a time. The other page may send anything, so a failure only leaves this attempt to time out. */
  next(job) {
    this.work = this.work.then(() => this.closed || job()).catch((error) => this.closed || console.warn(error));
  }

  redial() {
    this.awaitConnection();
    if (!this.dials) return;
    this.next(async () => {
      await this.open(this.attempt + 1);
      this.connection.addTransceiver("audio");
      await this.describe();
    });
  }

  awaitConnection() {
    const giveUp = () => {
      this.failures += 1;
      this.redial();
    };
    clearTimeout(this.timer);
    this.timer = setTimeout(giveUp, Math.min(FIRST_PATIENCE_MS * 2 ** this.failures, LONGEST_PATIENCE_MS));
  }

  async open(attempt) {
    const settings = await this.settings();
    if (this.closed) throw new Error("closed");
    this.connection?.close();
    this.attempt = attempt;
    this.connection = new RTCPeerConnection(settings);
    this.connection.onconnectionstatechange = () => {
      if (!this.connected) return this.awaitConnection();
      this.failures = 0;
      return clearTimeout(this.timer);
    };
  }

  async describe() {
    const { connection, attempt, transceiver } = this;
    transceiver.direction = "sendrecv";
    await transceiver.sender.replaceTrack(this.track);
    this.audio.srcObject = new MediaStream([transceiver.receiver.track]);
    await new Promise((resolve, reject) => {
      connection.onicecandidate = ({ candidate }) => candidate || resolve();
      connection.setLocalDescription().then(() => setTimeout(resolve, GATHERING_MS), reject);
    });
    if (this.closed) return;
    this.send({ attempt, sdp: connection.localDescription.sdp });
    connection.onicecandidate = ({ candidate }) => candidate && this.send({ attempt, candidate });
  }

  receive(data) {
    this.next(async () => {
      const { attempt, sdp, candidate } = JSON.parse(data);
      if (sdp && !this.dials && attempt > this.attempt) {
        await this.open(attempt);
        await this.connection.setRemoteDescription({ type: "offer", sdp });
        await this.describe();
      } else if (attempt === this.attempt) {
        if (candidate) await this.connection.addIceCandidate(candidate);
        else if (this.dials) await this.connection.setRemoteDescription({ type: "answer", sdp });
      }
    });
  }

  /** @param {MediaStreamTrack | null} track */
  speakThrough(track) {
    if (track === this.track) return;
    this.track = track;
    this.next(() => this.transceiver?.sender.replaceTrack(track));
  }

  close() {
    this.closed = true;
    clearTimeout(this.timer);
    this.connection?.close();
    this.audio.srcObject = null;
    this.audio.remove();
  }
}
