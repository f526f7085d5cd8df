"""Our NEAT. It takes neat-python's settings, but follows the 2002 paper where the two differ.

A generation is stored in a few flat arrays, and code compiled by numba breeds it. Read in order:

1. genome.py: a genome's node genes and link genes (the paper's connection genes).
2. crossover.py, mutation.py and structural_mutation.py: the genetic operators.
3. speciation.py and population.py: the compatibility distance, and species.
4. reproduction.py: stagnation, fitness sharing and the choice of parents.
5. breeding.py and evolver.py: how these steps make one generation from the last.

These are the rules that it follows:

- The compatibility distance is c1 E / N + c2 D / N + c3 W over connection genes. c2 and c3 are
  `compatibility_disjoint_coefficient` and `compatibility_weight_coefficient`.
- A genome joins the oldest species whose representative, a random member of the last generation,
  is within the threshold.
- A species gets offspring in proportion to its mean fitness, shifted up if any fitness is negative.
  `min_species_size` may be 0, and gives way when there are too many species.
- The same new link, or split of the same link, gets the same innovation number within a generation.
  Only enabled links are split.
- The best species survives stagnation, and every species that breeds has a new child. With
  `reset_on_extinction` and a `species_elitism` of 0, a population whose species are all stagnant
  restarts instead. The archive and the count of evaluations go on.
"""
