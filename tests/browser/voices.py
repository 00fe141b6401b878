"""Windows with fake microphones, and what they really receive. None of this knows the app that they show."""

import re

from playwright.sync_api import expect

from tests.services import eventually

CHROMIUM_FLAGS = [
    "--disable-background-networking",
    "--use-fake-device-for-media-stream",
    "--allow-loopback-in-peer-connection",
    "--disable-features=WebRtcHideLocalIpsWithMdns",
]

# The microphone is Chromium's fake one, which beeps. This only keeps hold of what the page makes.
_WATCH = """
window.made = { connections: [], tracks: [], sockets: [] };
const kept = (Class, list) => class extends Class { constructor(...all) { super(...all); list.push(this); } };
window.RTCPeerConnection = kept(RTCPeerConnection, made.connections);
window.WebSocket = class extends kept(WebSocket, made.sockets) {
  constructor(address) { super(made.cut ? `${address}nowhere/` : address); }
};
const open = navigator.mediaDevices?.getUserMedia.bind(navigator.mediaDevices);
if (open) navigator.mediaDevices.getUserMedia = async (wish) => {
  const stream = await open(wish);
  made.tracks.push(...stream.getTracks());
  return stream;
};
"""
_SENT = """() => made.connections.filter((each) => each.connectionState === "connected")
  .map((each) => each.getSenders()[0].track && /a=ssrc:(\\d+)/.exec(each.localDescription.sdp)?.[1])"""
_RECEIVED = """async () => {
  const open = made.connections.filter((each) => each.connectionState === "connected");
  const reports = await Promise.all(open.map(async (each) => {
    const [{ track }] = each.getReceivers();
    const audio = [...document.querySelectorAll("audio")].find((one) => one.srcObject?.getTracks()[0] === track);
    const inbound = [...(await each.getStats()).values()].filter(({ type }) => type === "inbound-rtp");
    return inbound.map(({ ssrc, totalAudioEnergy, totalSamplesDuration }) =>
      [ssrc, { energy: totalAudioEnergy, seconds: totalSamplesDuration, played: !audio.muted && !audio.paused }]);
  }));
  return Object.fromEntries(reports.flat());
}"""
# In WebRTC's units of audio energy. One beep brings far more, and a muted track far less.
_AUDIBLE = 1e-3
_SILENT_SECONDS = 2


class Speaker:
    def __init__(self, page, url, name):
        self.page, self.name, self.app = page, name, page.frame_locator("#app")
        page.add_init_script(_WATCH)
        page.goto(url)

    @property
    def bar(self):
        return self.page.locator("#voice")

    def fill(self, label, text):
        self.app.get_by_label(label, exact=True).fill(text)

    def press(self, label):
        self.app.get_by_role("button", name=label, exact=True).click()

    def sees(self, text):
        expect(self.app.locator("body")).to_contain_text(re.compile(text), use_inner_text=True)

    def answer(self, label="Use my microphone"):
        """Answers the question that Waggle asks on the way into a room."""
        self.page.locator("#voice-question").get_by_role("button", name=label).click()

    def disconnect(self):
        self.page.evaluate("made.cut = true; made.sockets.at(-1).close()")

    def reconnect(self):
        self.page.evaluate("made.cut = false")

    def holds_microphone(self):
        return self.page.evaluate("made.tracks.some((track) => track.readyState === 'live')")

    def connections(self):
        return self.page.evaluate("made.connections.filter((each) => each.connectionState !== 'closed').length")

    def _stream_from(self, other):
        received = self.page.evaluate(_RECEIVED)
        return next((received[ssrc] | {"ssrc": ssrc} for ssrc in other.page.evaluate(_SENT) if ssrc in received), None)

    def _listen(self, other, is_enough):
        """Waits for a stretch of the other's sound of which `is_enough(energy, seconds, played)` holds."""
        start = eventually(lambda: self._stream_from(other))

        def has_come():
            nonlocal start
            if not (now := self._stream_from(other)):
                return False
            energy, seconds = (now[key] - start[key] for key in ("energy", "seconds"))
            if now["ssrc"] == start["ssrc"] and is_enough(energy, seconds, now["played"]):
                return True
            start = now if now["ssrc"] != start["ssrc"] or energy > _AUDIBLE else start
            return False

        eventually(has_come)

    def hears(self, other):
        self._listen(other, lambda energy, _seconds, played: energy > _AUDIBLE and played)

    def hears_only_silence_from(self, other):
        self._listen(
            other, lambda energy, seconds, played: energy < _AUDIBLE and seconds > _SILENT_SECONDS and not played
        )
