"""A package's desks, seats and links as a Mermaid flowchart."""

import re

from apps.deliberation.package import Package

_KEYWORDS = ("end", "graph", "flowchart", "subgraph", "direction", "style", "class", "click", "call", "href", "default")


def mermaid(package: Package) -> str:
    names: dict[tuple[str, ...], str] = {}
    taken = {*_KEYWORDS, "classDef", "linkStyle", "interpolate"}

    def node(*ids: str) -> str:
        if ids not in names:
            name = re.sub("[^A-Za-z0-9_]", "_", "__".join(ids))
            names[ids] = f"{name}_{len(names)}_" if name in taken else name
            taken.add(names[ids])
        return names[ids]

    lines = ["flowchart LR"]
    for desk in package.desks.values():
        lines.append(f'  subgraph {node(desk.id)}["{_label(desk.name)}"]')
        for seat in map(package.seats.__getitem__, desk.members):
            lines.append(f'    {node(desk.id, seat.id)}["{_label(seat.label or seat.id)}<br/><i>{seat.role}</i>"]')
        lines.append("  end")
    lines += (f"  {node(link.source)} --> {node(link.to)}" for link in package.manifest.topology)
    lines += (f"  {node(link.source)} -. refer .-> {node(link.to)}" for link in package.manifest.referrals)
    return "\n".join(lines)


def _label(text: str) -> str:
    return re.sub(r"[^\w ,.-]", lambda found: f"#{ord(found[0])};", " ".join(text.split()))
