"""A tanh network with a backward pass derived by hand.

Layer l computes a[l+1] = tanh(W[l]·a[l] + b[l]). For the cost ½(a[L][k] − target)² of output k,

    delta[L] = (a[L][k] − target)·(1 − a[L][k]²) at k, and 0 elsewhere
    delta[l] = (W[l]ᵀ·delta[l+1])·(1 − a[l]²)
    dCost/dW[l] = delta[l+1]·a[l]ᵀ,  dCost/db[l] = delta[l+1]

All layers lie in one array [layers, widest, widest + 1], padded with zeros. The last column
holds the biases. `sizes` gives the width of the input and of each layer.
"""

import math

from playglass.compiled import Array, kernel


@kernel
def forward(layers: Array, sizes: Array, inputs: Array, activations: Array) -> None:
    """Fill activations ([layers + 1, widest]); the last line is the output."""
    for i in range(sizes[0]):
        activations[0, i] = inputs[i]
    for layer in range(len(layers)):
        for j in range(sizes[layer + 1]):
            total = layers[layer, j, -1]
            for i in range(sizes[layer]):
                total += layers[layer, j, i] * activations[layer, i]
            activations[layer + 1, j] = math.tanh(total)


@kernel
def forward_all(layers: Array, sizes: Array, inputs: Array, activations: Array, out: Array) -> None:
    for n in range(len(inputs)):
        forward(layers, sizes, inputs[n], activations)
        for j in range(sizes[-1]):
            out[n, j] = activations[-1, j]


@kernel
def backward(
    layers: Array, sizes: Array, activations: Array, output: int, target: float, gradients: Array
) -> float:
    """Add one sample's gradient to gradients (shaped as layers), and return its cost.

    activations must come from `forward`. Each line is overwritten by its delta, once used.
    """
    value = activations[-1, output]
    for j in range(sizes[-1]):
        activations[-1, j] = (value - target) * (1 - value**2) if j == output else 0.0
    for layer in range(len(layers) - 1, -1, -1):
        delta = activations[layer + 1]
        for j in range(sizes[layer + 1]):
            gradients[layer, j, -1] += delta[j]
        for i in range(sizes[layer]):
            activation, grad = activations[layer, i], 0.0
            for j in range(sizes[layer + 1]):
                gradients[layer, j, i] += delta[j] * activation
                grad += delta[j] * layers[layer, j, i]
            activations[layer, i] = grad * (1 - activation**2)
    return (value - target) ** 2 / 2


@kernel
def descend(layers: Array, sizes: Array, gradients: Array, step_sizes: Array, samples: int) -> None:
    """Step against the mean of the gradients, each layer by its own step size, and clear them."""
    for layer in range(len(layers)):
        step = step_sizes[layer] / samples
        for j in range(sizes[layer + 1]):
            for i in range(-1, sizes[layer]):
                layers[layer, j, i] -= step * gradients[layer, j, i]
                gradients[layer, j, i] = 0.0
