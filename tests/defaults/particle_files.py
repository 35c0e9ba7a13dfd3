"""Writes small particle files, and starts simulations from them."""

from pathlib import Path

import gsd.hoomd
import numpy as np

from forcelink import Simulation, System

FORMATS = ["data", "xyz", "gsd"]
CELL = 'Lattice="10 0 0 0 10 0 0 0 10"'


def start(units="lj", **system):
    """The state that a config with this "system" starts from."""
    return Simulation({"units": units, "system": system}, device="cpu", precision="double").state()


def write(name, text):
    Path(name).write_text(text)
    return name


def xyz(columns, *rows, keys=CELL):
    return write("in.xyz", "\n".join([str(len(rows)), f"{keys} Properties={columns}", *rows, ""]))


def data(sections, title="two atoms", depth="0 9 zlo zhi"):
    return write(
        "in.data", f"{title}\n\n2 atoms\n2 atom types\n0 9 xlo xhi\n0 9 ylo yhi\n{depth}\n\n{sections}"
    )


ATOMS = "Atoms # atomic\n\n1 1 1 1 0\n2 2 3 1 0\n"


def gsd_frame(count=2, **parts):
    frame = gsd.hoomd.Frame()
    frame.configuration.box = [9, 9, 9, 0, 0, 0]
    frame.particles.N, frame.particles.position = count, np.eye(3)[:count]
    for name, value in parts.items():
        setattr(getattr(frame, name.split("_")[0]), name.split("_")[1], value)
    return frame


def gsd_file(*frames):
    with gsd.hoomd.open("in.gsd", "w") as file:
        file.extend(frames)
    return "in.gsd"


def pair(**fields):
    return System([9, 9, 9], [[1, 1, 1], [3, 1, 1]], **fields)
