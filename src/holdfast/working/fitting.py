"""Cut a packet to its budget: constraints first, then the rest of the working state, then hits, then history."""

from typing import Any

from holdfast.model.commits import showing
from holdfast.model.tokens import clipped, estimate
from holdfast.working.packet import SECTIONS, Packet, omitted_line

_WORKING_STATE = ("constraints", "open_loops", "next_actions", "related_decisions")
# When not all fit, the latest are the likeliest to matter.
_LATEST_FIRST = ("related_decisions",)
_FOUND = ("retrieved_hits", "commits", "likely_files")
_SHORTEST_SUMMARY = 12


def fitted(packet: Packet) -> Packet:
    """The packet with only what its whole text has room for. The rest is counted in `omitted`."""
    fixed = (packet.heading(), packet.divider(), packet.provenance(), omitted_line(999_999))
    room = packet.budget - sum(estimate(f"{part}\n\n") for part in fixed if part)
    kept: dict[str, Any] = {}
    omitted, cut = packet.omitted, set[str]()
    for name, (title, _) in SECTIONS.items():
        items = packet.section(name)
        starved = "constraints" in cut or (name in _FOUND and not cut.isdisjoint(_WORKING_STATE))
        heading = estimate(f"## {title}\n\n")
        offered = _shortened(items, room - heading, packet) if name == "summary" else items
        if name == "trail":  # Notes that nobody reviewed get at most half of what is left.
            offered = [trail.within((room - heading) // 2, estimate) for trail in items]
        chosen, spent = ([], 0) if starved else _chosen(name, offered, room - heading)
        room -= spent + heading if chosen else 0
        if chosen != items:
            cut.add(name)
            omitted += max(len(items) - len(chosen), 1)
            kept[name] = chosen if isinstance(getattr(packet, name), list) else next(iter(chosen), None)
    if "likely_files" in kept:  # The list stays whole. Only the text is short of room.
        kept["likely_files"] = showing(packet.likely_files, kept["likely_files"])
    packet = packet.replace(**kept, omitted=omitted)
    return packet.replace(used_tokens=estimate(packet.text()))


def _shortened(summaries: list[str], room: int, packet: Packet) -> list[str]:
    """Cut a long summary to make room for the loops and actions after it, but to no less than a third of the room."""
    following = 0
    for name in _WORKING_STATE[1:]:
        following += _chosen(name, packet.section(name), room)[1] + estimate(f"## {SECTIONS[name][0]}\n\n")
    share = max(room - following, room // 3)
    # Each further line is indented, which costs a token.
    return [
        clipped(text, share - 3 - min(text.count("\n"), share // 2)) for text in summaries if share >= _SHORTEST_SUMMARY
    ]


def _chosen(name: str, items: list[Any], room: int) -> tuple[list[Any], int]:
    render = SECTIONS[name][1]
    step = -1 if name in _LATEST_FIRST else 1
    chosen, spent = [], 0
    for item in items[::step]:
        if room - spent < 3:
            break
        cost = estimate(render(item) + "\n")
        if spent + cost <= room:
            chosen.append(item)
            spent += cost
    return chosen[::step], spent
