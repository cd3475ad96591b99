"""Vediic's benchmark. Published figures rest on it, so any change makes a protocol of another name."""

from pathlib import Path

from kreeda.benchmarking import Protocol, Task

RELEASED_PLANNER = Path(__file__).with_name("weights") / "vediic_v0_planner-0.3.0.safetensors"
ITS_DIGEST = "sha256:157f154cf5d5537190976fab246046bf12991b9c3d83c4798fcce4a245c2722d"
HELD_OUT_BOARDS = [{"board": f"shuffled:{number}"} for number in range(901, 951)]

protocol = Protocol(
    name="vediic-1",
    rules="standard",
    players=4,
    seed=20_270_001,
    games=2000,
    tasks=(
        Task("heuristic", "heuristic"),
        Task("held-out boards", "heuristic", held_out=HELD_OUT_BOARDS),
        Task("planner 0.3.0", f"planner:{RELEASED_PLANNER}", ITS_DIGEST),
    ),
)
