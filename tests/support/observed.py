"""The keys of a config that measures in every way. Its system needs the type "B", and one interaction."""

OBSERVED = {
    "sets": {"crowded": {"where": "n > 12"}, "first": {"ids": [1, 2]}, "last": {"ids": [300]}},
    "variables": {"d": {"distance": ["first", "last"]}},
    "quantities": {"n": {"sum": 1, "cutoff": 1.5}, "q6": {"plugin": "steinhardt", "cutoff": 1.5}},
    "observables": {
        "order": {"mean": "q6", "of": "crowded"},
        "slope": {"derivative": "sigma"},
        "flux": {"sum": "heat_flux_x"},
        "flow": {"mean": "vx", "of": "B", "by": {"along": "z", "bins": 6}},
    },
    "output": {
        "log": {"file": "log.csv", "every": 10, "add": ["order", "slope", "d", "energies"]},
        "trajectory": {"file": "frames.xyz", "every": 50, "add": ["energy", "q6"]},
        "averages": [
            {"file": "means.csv", "every": 1, "of": ["pressure"]},
            {"file": "profile.csv", "every": 7, "of": ["flow"]},
        ],
        "correlations": [
            {"file": "stress.csv", "every": 2, "of": ["pressure_xy", "flux"]},
            {"file": "origins.csv", "every": 3, "displacement": ["all", "B"]},
        ],
        "rdf": {"file": "rdf.csv", "every": 25, "range": 3, "bins": 30},
        "msd": {"file": "msd.csv", "every": 20},
        "checkpoint": {"file": "state.ckpt"},
        "final": {"file": "final.xyz"},
    },
}
FILES = [
    "log.csv",
    "frames.xyz",
    "means.csv",
    "profile.csv",
    "stress.csv",
    "origins.csv",
    "rdf.csv",
    "msd.csv",
    "final.xyz",
]
