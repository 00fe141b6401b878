// The browser's microphone. Nothing outside this page ever holds its track.

const SPEAKING_LEVEL = 0.02;

function reasonFor(error) {
  if (!isSecureContext)
    return gettext("Browsers allow the microphone only on an https address. Tell the site's operator.");
  if (error.name === "NotAllowedError")
    return gettext("The microphone is not allowed. Allow it in your browser, and try again.");
  return gettext("No microphone could be opened. Connect one, or close what is using it, and try again.");
}

export class Microphone {
  /** @param {() => void} onLost it was unplugged, or the browser took it back */
  constructor(onLost) {
    this.onLost = onLost;
    this.release();
  }

  /** Resolves when `state` is "on" or "refused", or "off" if it was released meanwhile. */
  open() {
    if (this.state === "on" || this.state === "asking") return this.opening;
    this.state = "asking";
    const ask = async () => navigator.mediaDevices.getUserMedia({ audio: true });
    const opening = ask().then(
      (stream) => (this.opening === opening ? this.take(stream) : stream.getTracks()[0].stop()),
      (error) => this.opening === opening && this.refuse(reasonFor(error)),
    );
    this.opening = opening;
    return opening;
  }

  take(stream) {
    [this.track] = stream.getTracks();
    this.state = "on";
    this.track.onended = () => {
      this.refuse(reasonFor({}));
      this.onLost();
    };
    this.context = new AudioContext();
    this.meter = new AnalyserNode(this.context, { fftSize: 8192 });
    this.context.createMediaStreamSource(stream).connect(this.meter);
  }

  get speaking() {
    if (!this.track) return false;
    const samples = new Float32Array(this.meter.fftSize);
    this.meter.getFloatTimeDomainData(samples);
    return samples.some((sample) => sample > SPEAKING_LEVEL);
  }

  refuse(reason) {
    this.release();
    Object.assign(this, { state: "refused", reason });
  }

  release() {
    this.track?.stop();
    this.context?.close();
    Object.assign(this, { state: "off", track: null, context: null, opening: null });
  }
}
