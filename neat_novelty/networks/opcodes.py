"""The layout of a network's `code`, which is its topology as integers for compiled code.

The code has three parts:

1. A header of counts.
2. A step for each node that can affect an output, in the order to compute them. Each step is
   followed by the links that lead into its node. Simulators run the steps.
3. Every link gene and node gene, in use or not. NEAT breeds from the genes.

A network's `values` are a second array, of its weights and its nodes' numbers. While it runs, its
`state` has a slot for each input, then each output, then each hidden node that has a step.
"""

# In the code, a function or a kind of network is its index in one of these tuples.
ACTIVATIONS = (
    "sigmoid", "tanh", "sin", "gauss", "relu", "elu", "lelu", "selu", "softplus", "identity",
    "clamped", "inv", "log", "exp", "abs", "hat", "square", "cube",
)  # fmt: skip
(
    SIGMOID, TANH, SIN, GAUSS, RELU, ELU, LELU, SELU, SOFTPLUS, IDENTITY,
    CLAMPED, INV, LOG, EXP, ABS, HAT, SQUARE, CUBE,
) = range(len(ACTIVATIONS))  # fmt: skip
AGGREGATIONS = ("sum", "product", "max", "min", "maxabs", "median", "mean")
SUM, PRODUCT, MAX, MIN, MAXABS, MEDIAN, MEAN = range(len(AGGREGATIONS))
KINDS = ("feed-forward", "recurrent", "ctrnn", "beer-ctrnn")
FEED_FORWARD, RECURRENT, CTRNN, BEER_CTRNN = range(len(KINDS))

# A node's output is held within ±LARGEST. Repeated squaring in a network then cannot overflow,
# and a task can safely square an output.
LARGEST = 1e60

# Each group of names below numbers the fields of a record 0, 1, 2, ... The last name of a group is
# not a field. It is the record's length, and so the offset of whatever follows the record.

# The header. WORKING_LINKS counts the links in the steps, and GENES_AT is where the genes start.
(
    KIND, INPUT_COUNT, OUTPUT_COUNT, SLOT_COUNT, STEP_COUNT, WORKING_LINKS,
    LINK_GENES, NODE_GENES, GENES_AT, CODE_SIZE, FIRST_STEP,
) = range(11)  # fmt: skip
# A step. NUMBERS_AT is where its node's numbers start in the values.
SLOT, ACTIVATION, AGGREGATION, NUMBERS_AT, LINK_COUNT, FIRST_LINK = range(6)
# A link that follows a step. WEIGHT_AT is the index of its weight in the values.
SOURCE_SLOT, WEIGHT_AT, LINK_SIZE = range(3)
# A gene. The header's LINK_GENES link genes come first, and then its NODE_GENES node genes.
GENE_SOURCE, GENE_TARGET, GENE_ENABLED, GENE_INNOVATION, LINK_GENE_SIZE = range(5)
GENE_KEY, GENE_ACTIVATION, GENE_AGGREGATION, NODE_GENE_SIZE = range(4)
# A node's numbers in the values.
NODE_BIAS, NODE_RESPONSE, NODE_TIME_CONSTANT, NODE_NUMBERS = range(4)
