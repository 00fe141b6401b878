function luminance(colour) {
  const [red, green, blue] = colour.match(/\w\w/g).map((digits) => {
    const share = Number.parseInt(digits, 16) / 255;
    return share <= 0.04045 ? share / 12.92 : ((share + 0.055) / 1.055) ** 2.4;
  });
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
}

function measured({ text, ground }) {
  const both = [luminance(text) + 0.05, luminance(ground) + 0.05];
  return { text, ground, ratio: Math.floor((Math.max(...both) / Math.min(...both)) * 100) / 100 };
}

export default class ContrastBee {
  execute({ payload }) {
    return { resultHoney: { type: "ContrastsHoney", payload: { pairs: payload.pairs.map(measured) } } };
  }
}
