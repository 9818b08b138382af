"""Run the algorithm that a result speaks of, and set its bound beside the runs.

Take a theorem that bounds the mean squared gradient after T steps, except with probability δ. Its
paper's `experiment` picks a problem whose constants are known, the noise and the step sizes. `sgd`
makes many runs at once, a segment of steps at a time. An `observer` reads the theorem's own formula
on each segment, and `measuring` adds the segments up. The 1 − δ quantile of the runs then stands
beside the bound, and `step_checks` evaluates the proof's steps along a few short runs.
"""
