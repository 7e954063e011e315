"""Draws the timings beside the peers."""

from pathlib import Path

from beside_peers import PARSE, RESOLVE, TRANSLATE, Timing
from matplotlib import rc_context
from matplotlib.figure import Figure


def plot(timings: list[Timing], path: Path) -> None:
    figure = Figure(figsize=(8, 6), layout="constrained")
    for axes, task in zip(figure.subplots(3, sharex=True), (PARSE, RESOLVE, TRANSLATE)):
        rows = sorted((timing for timing in timings if timing.task == task), key=lambda timing: -timing.microseconds)
        times, places = [row.microseconds for row in rows], range(len(rows))
        axes.scatter(times, places, color=["#0b5cad" if row.tool == "viewshed" else "#8a929b" for row in rows], s=60)
        for time, place in zip(times, places):
            axes.annotate(f"{time:,.0f}", (time, place), xytext=(8, 0), textcoords="offset points", va="center")
        axes.set_yticks(places, [row.tool for row in rows])
        axes.set_title(task, loc="left", fontweight="bold")
        axes.set_xscale("log")
        axes.margins(x=0.12, y=0.15)
        axes.spines[["top", "right"]].set_visible(False)
    axes.set_xlabel("µs for one TPC-DS view, on one thread (logarithmic; less is better)")
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "viewshed"}):
        figure.savefig(path, metadata={"Date": None, "Creator": None, "Format": None, "Type": None})
