// What a screen may hold. The kernel applies it to a view, and the renderer applies it again to what it is sent.
// Nothing here runs script, loads from elsewhere or asks for a password.

const words = (text) => new Set(text.trim().split(/\s+/));

export const HTML_TAGS = words(`
  a abbr address article aside b bdi bdo blockquote br button caption cite code col colgroup data datalist dd del
  details dfn dialog div dl dt em fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr i img input
  ins kbd label legend li main mark menu meter nav ol optgroup option output p pre progress q rp rt ruby s samp search
  section select small span strong sub summary sup table tbody td textarea tfoot th thead time tr u ul var wbr`);

export const SVG_TAGS = words(`
  svg g defs title desc circle ellipse line path polygon polyline rect text tspan linearGradient radialGradient stop
  clipPath mask marker pattern symbol use textPath`);

export const EVENTS = words("onSubmit onClick onDblClick onChange onInput onBlur onKey");

/** These need the permission "games". */
export const GAME_EVENTS = words("onPageKey onPageKeyUp onSwipe onPointerDown onPointerMove onPointerUp onDrop");

/** A page-wide key as screens and examples name it. Caps Lock changes nothing. */
export const keyName = (key) => (key === " " ? "Space" : key.length === 1 ? key.toLowerCase() : key);

/** The keys that a whole page may take. Tab and the function keys stay the browser's. */
export const isPageKey = (name) =>
  name.length === 1 ||
  /^(Arrow(Up|Down|Left|Right)|Space|Enter|Escape|Backspace|Delete|Home|End|Page(Up|Down))$/.test(name);

const INPUT_TYPES = words(`
  text search email tel url number range date time datetime-local month week color checkbox radio hidden submit reset
  button file`);

/** Attributes that are on when present. */
export const FLAGS = words("autofocus checked disabled hidden multiple open readonly required reversed selected");

const ATTRIBUTES = words(`
  class id title lang dir role tabindex alt width height colspan rowspan scope headers span start align valign
  datetime for name type value placeholder min max step minlength maxlength pattern size rows cols wrap label list low
  high optimum inputmode accept capture enterkeyhint spellcheck
  viewBox preserveAspectRatio x y x1 x2 y1 y2 cx cy r rx ry fx fy dx dy d points pathLength transform transform-origin
  rotate offset opacity color visibility display fill-opacity fill-rule stroke-width stroke-opacity
  stroke-linecap stroke-linejoin stroke-miterlimit stroke-dasharray stroke-dashoffset stop-color stop-opacity
  font-family font-size font-style font-weight letter-spacing text-anchor text-decoration dominant-baseline
  alignment-baseline textLength vector-effect shape-rendering paint-order pointer-events clip-rule
  markerWidth markerHeight refX refY orient gradientUnits gradientTransform
  patternUnits patternTransform startOffset markerUnits clipPathUnits maskUnits spreadMethod lengthAdjust`);

/** Attributes that a browser reads as CSS. */
const CSS_ATTRIBUTES = words("style fill stroke clip-path mask marker-start marker-mid marker-end");
// CSS can spell a function's name with escapes, so a backslash is refused too.
const LOADS = /\\|(?:image-set|image|src)\(|url\((?!\s*["']?(?:#|data:image\/))/i;

/** Whether an element may carry this attribute, given as text. */
export function allows(tag, name, value) {
  if (CSS_ATTRIBUTES.has(name)) return !LOADS.test(value);
  if (name === "href" && (tag === "use" || tag === "textPath")) return value.startsWith("#");
  if (name === "href") return tag === "a" && /^(#|https?:\/\/|mailto:|tel:)/i.test(value);
  if (name === "src") return tag === "img" && /^data:image\//i.test(value);
  if (name === "type" && tag === "input") return INPUT_TYPES.has(value);
  return ATTRIBUTES.has(name) || FLAGS.has(name) || /^(aria|data)-[a-z][a-z-]*$/.test(name);
}
