"""The values of formulas: one program, one loop, and a table for each kind of number.

`program.lower` turns log(1 + x)/x into instructions, each of which fills one register:

    r0 = x     r1 = r0^-1     r2 = 1     r3 = r2 + r0     r4 = log r3     r5 = r1·r4

`Program.fill` is the loop that runs them. What an instruction computes is up to the arithmetic
that the loop is given:

| Arithmetic | A register holds | Rigorous |
|---|---|---|
| `balls.BALLS` (`reals`) | An exact rational, or an Arb ball | Yes |
| `interval.INTERVALS` | Two endpoints, which may be far apart | Yes |
| `slopes` | An interval, and one for its derivative | Yes |
| `exact_algebra` | A ball, and the kernel's normal form of its number | Yes |
| `loops.power_series`, `loops.growth` | A series, or a rate of growth, in an index | Yes |
| `arrays.FLOATS` (`floats`) | An array of float64 | No |
| `logs` | An array of signs, and one of logarithms | No |

A sum is one instruction whose data is the program of its term; `loops/` runs it. `exact` decides a
condition at a point, `evaluator` computes a bound, and `inversion` solves one for an integer.
"""
