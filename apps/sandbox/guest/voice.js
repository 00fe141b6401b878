// What a screen is told of voice rooms: the server's seats, together with what only this tab's device knows.

const STATUS = { joining: "connecting", present: "connected", away: "reconnecting" };

/**
 * @param {object} feeds which include those that Waggle supplies
 * @param {{microphone?: string, elsewhere?: boolean, offline?: boolean, unreached?: string[], speaking?: string[]}} device
 */
export function voiceOf(feeds, user, device = {}) {
  const { microphone = "off", elsewhere = false, offline = false, unreached = [], speaking = [] } = device;
  const seats = elsewhere ? [] : (feeds.__voice ?? []);
  const people = seats.map(({ id, name, muted, state }) => {
    let status = STATUS[state];
    if (offline) status = "reconnecting";
    else if (state === "present" && unreached.includes(id)) status = "connecting";
    return { id, name, muted, status, speaking: !muted && speaking.includes(id) };
  });
  const own = people.find(({ id }) => id === user.id);
  return {
    room: own ? seats[0].room : null,
    status: own?.status ?? "out",
    muted: own?.muted ?? false,
    microphone,
    people,
    listed: feeds.__voiceListed ?? [],
  };
}
