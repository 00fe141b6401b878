"""The built-in look, on a screen that uses all of it."""

import re

import pytest

from apps.skills.library import format_sections
from tests.apps import SAMPLES, app_files

LOOK = format_sections()["The look"]
ICONS = re.search(r"Icons: ([^.]+)", LOOK)[1].split()
PALETTES = re.findall(r"`(\w+)`", re.search(r"palette: ([^.]+)", LOOK)[1])
AA = 4.5

# Painting on a canvas flattens translucent layers and turns any colour notation into sRGB.
FAINT_TEXTS = """(main, [palette, least]) => {
  main.dataset.theme = palette;
  const canvas = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const luminance = (layers) => {
    for (canvas.fillStyle of layers) canvas.fillRect(0, 0, 1, 1);
    const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data]
      .map((byte) => byte / 255).map((c) => (c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4));
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const behind = (each) => (each ? [...behind(each.parentElement), getComputedStyle(each).backgroundColor] : []);
  const hasText = (each) => each.dataset.initials || [...each.childNodes].some((node) => node.data?.trim());
  return [...main.querySelectorAll("*")].filter(hasText).filter((each) => {
    const ratio = luminance([getComputedStyle(each).color]) / luminance(behind(each));
    return Math.max(ratio, 1 / ratio) < least;
  }).map((each) => each.outerHTML);
}"""


@pytest.fixture(scope="module")
def gallery(server):
    view = (SAMPLES.parent / "gallery.txt").read_text("utf-8").replace("ICON_NAMES", str(ICONS))
    return f"{server.url}/a/{server.publish(app_files(view=view))}/"


def test_the_look_fits_a_phone_draws_its_pictures_and_is_legible_in_every_palette(gallery, window):
    page = window(gallery, viewport={"width": 360, "height": 740})
    main = page.frame_locator("#app").locator("main")

    assert main.evaluate("() => document.documentElement.scrollWidth") == 360
    assert main.locator("table").evaluate("(table) => table.scrollWidth <= table.parentElement.clientWidth")

    def widths(selector):
        return main.locator(selector).evaluate_all("(all) => all.map((each) => each.getBoundingClientRect().width)")

    assert len([width for width in widths("#icons path") if width > 5]) == len(ICONS)
    assert min(widths("[data-chart] :is(polyline, circle)")) > 100
    bar = "(row) => parseFloat(getComputedStyle(row, '::after').width) / row.clientWidth"
    assert main.locator("[data-chart=bar] li").first.evaluate(bar) == pytest.approx(64.5 / (64.5 + 22), abs=0.01)

    accents = set()
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        for palette in PALETTES:
            assert main.evaluate(FAINT_TEXTS, [palette, AA]) == [], (scheme, palette)
            accents.add(main.locator(".mine").evaluate("(bubble) => getComputedStyle(bubble).backgroundColor"))
    assert len(accents) == 2 * len(PALETTES)
