# UNITS: lj. The form of Stillinger and Weber, made soft.
Si Si Si 0.3 1 1.8 5 1.2 -0.333333333333 7 0.6 4 0 0
