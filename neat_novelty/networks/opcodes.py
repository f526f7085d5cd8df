"""A topology as integers for compiled code: a header, a step for each node, and then its genes.

Simulators run the steps, and NEAT breeds from the genes.
A state array has a slot for each input, then each output, then each working hidden node.
"""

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
# A node's output is held within ± this, so that a loop of squares cannot overflow, nor a task
# that squares an output in its turn.
LARGEST = 1e60
KINDS = ("feed-forward", "recurrent", "ctrnn", "beer-ctrnn")
FEED_FORWARD, RECURRENT, CTRNN, BEER_CTRNN = range(len(KINDS))

# Offsets in the header, in a step, and in each of the links that follow a step.
(
    KIND, INPUT_COUNT, OUTPUT_COUNT, SLOT_COUNT, STEP_COUNT, WORKING_LINKS,
    LINK_GENES, NODE_GENES, GENES_AT, CODE_SIZE, FIRST_STEP,
) = range(11)  # fmt: skip
SLOT, ACTIVATION, AGGREGATION, NUMBERS_AT, LINK_COUNT, FIRST_LINK = range(6)
SOURCE_SLOT, WEIGHT_AT, LINK_SIZE = range(3)
# Offsets in a gene. From GENES_AT come LINK_GENES links, and then NODE_GENES nodes.
GENE_SOURCE, GENE_TARGET, GENE_ENABLED, GENE_INNOVATION, LINK_GENE_SIZE = range(5)
GENE_KEY, GENE_ACTIVATION, GENE_AGGREGATION, NODE_GENE_SIZE = range(4)
# A node's numbers, from NUMBERS_AT in the network's values.
NODE_BIAS, NODE_RESPONSE, NODE_TIME_CONSTANT, NODE_NUMBERS = range(4)
