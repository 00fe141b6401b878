// Line icons on a 24 by 24 grid, each one SVG path. The theme gives them their size, stroke and colour.

const ring = (x, y, r) => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;
const dot = (x, y) => ring(x, y, 0.4);

function box(x, y, width, height) {
  const [across, down] = [width - 4, height - 4];
  return `M${x + 2} ${y}h${across}q2 0 2 2v${down}q0 2-2 2h${-across}q-2 0-2-2v${-down}q0-2 2-2z`;
}

const DISC = ring(12, 12, 9);

/** @type {Map<string, string>} */
export const ICONS = new Map(
  Object.entries({
    plus: "M12 5v14M5 12h14",
    minus: "M5 12h14",
    check: "M4.5 12.5l5 5 10-11",
    x: "M6 6l12 12M18 6L6 18",
    edit: "M4 20l1-4.5L16.5 4a2.5 2.5 0 0 1 3.5 3.5L8.5 19zM14.5 6l3.5 3.5",
    trash: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13M10 11v5M14 11v5",
    search: `${ring(10.5, 10.5, 6.5)}M15.5 15.5l5 5`,
    send: "M21 3L3 10l7.5 3.5L14 21zM21 3L10.5 13.5",
    left: "M19 12H5M11 6l-6 6 6 6",
    right: "M5 12h14M13 6l6 6-6 6",
    up: "M12 19V5M6 11l6-6 6 6",
    down: "M12 5v14M6 13l6 6 6-6",
    refresh: "M19.5 15a8 8 0 1 1-1.5-8.3L20.5 9M20.5 4v5h-5",
    play: "M7 4.5v15L19.5 12z",
    home: "M4 10.5L12 3.5l8 7V20h-5.5v-6h-5v6H4z",
    user: `${ring(12, 8, 4)}M4.5 20.5c.5-7 14.5-7 15 0`,
    users: `${ring(9, 8, 3.5)}M2.5 20c.5-7 12.5-7 13 0M16 4.7a3.5 3.5 0 0 1 0 6.6M18 15q3.2 1.4 3.5 5`,
    calendar: `${box(3.5, 5, 17, 16)}M3.5 10h17M8 3v4M16 3v4`,
    clock: `${DISC}M12 7v5l3.5 2`,
    pin: `M12 21.5c-4-3.7-7-7.5-7-11.5a7 7 0 0 1 14 0c0 4-3 7.8-7 11.5z${ring(12, 10, 2.3)}`,
    mail: `${box(3, 5, 18, 14)}M3.5 7.5L12 13.5l8.5-6`,
    phone: "M4 4h4.5l1.5 4.5-2.3 1.8q1.8 4.2 6 6l1.8-2.3 4.5 1.5V20C11 21 3 13 4 4z",
    chat: "M6 4h12q3 0 3 3v7q0 3-3 3h-7l-4.5 4v-4Q3 17 3 14V7q0-3 3-3z",
    bell: "M4 17l2-3v-4.5a6 6 0 0 1 12 0V14l2 3zM10 20.5q2 1 4 0",
    star: "M12 3l2.8 5.9 6.4.8-4.7 4.5 1.2 6.3-5.7-3.1-5.7 3.1 1.2-6.3-4.7-4.5 6.4-.8z",
    heart: "M12 20l-7.6-7.5A4.8 4.8 0 0 1 12 6.7a4.8 4.8 0 0 1 7.6 5.8z",
    flag: "M5 21V4h14l-3 4.5 3 4.5H5",
    trophy: "M7 4h10v6a5 5 0 0 1-10 0zM7 6H3q0 5 4 5.5M17 6h4q0 5-4 5.5M12 15v5M8 20h8",
    dice: `${box(4, 4, 16, 16)}${dot(8.5, 8.5)}${dot(12, 12)}${dot(15.5, 15.5)}`,
    cart: `M2.5 4h3L8 15.5h10.5l2.5-8H6.3${ring(9, 20, 0.8)}${ring(17.5, 20, 0.8)}`,
    box: "M12 2.5l8.5 4.7v9.6L12 21.5l-8.5-4.7V7.2zM3.5 7.2L12 12l8.5-4.8M12 12v9.5",
    tag: `M3.5 3.5H12l9 9-8.5 8.5-9-9z${dot(8, 8)}`,
    money: `${box(2.5, 6, 19, 12)}${ring(12, 12, 2.5)}M6 12h.1M18 12h-.1`,
    gift: "M3.5 8h17v4h-17zM5 12v9h14v-9M12 8v13M12 8C4 8 8-1 12 8c4-9 8 0 0 0",
    chart: "M4 4v16h16M9 16v-4M13.5 16V7M18 16v-6",
    list: `M9 6h11M9 12h11M9 18h11${dot(4.5, 6)}${dot(4.5, 12)}${dot(4.5, 18)}`,
    book: "M12 6.5Q8.5 3.5 3 4.5v14q5.5-1 9 2 3.5-3 9-2v-14q-5.5-1-9 2v14",
    work: `${box(3, 7, 18, 13)}M8.5 7V4h7v3M3 13h18`,
    food: "M5 3v5a3 3 0 0 0 6 0V3M8 3v18M19 21V3q-4.5 3-4 11h4",
    leaf: "M7 17C2 9 10 4 20 4c0 10-5 18-13 13M4 20l10-10",
    music: `M9 18V6l11-2.5V16${ring(6.5, 18, 2.5)}${ring(17.5, 16, 2.5)}`,
    lock: `${box(5, 10.5, 14, 10)}M8 10.5V7.5a4 4 0 0 1 8 0v3`,
    settings: `M4 7h9M18 7h2M4 17h2M11 17h9${ring(15.5, 7, 2.5)}${ring(8.5, 17, 2.5)}`,
    info: `${DISC}M12 11.5v5${dot(12, 7.8)}`,
    help: `${DISC}M9.3 9.5c.5-3.3 5.4-3 5.4 0 0 2-2.7 2-2.7 3.8${dot(12, 16.8)}`,
    alert: `M12 3.5L22 20H2zM12 10v3.5${dot(12, 16.8)}`,
  }),
);
