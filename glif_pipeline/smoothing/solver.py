"""Solve GLIF's sparse, symmetric and positive definite system for all classes at once."""

from collections.abc import Callable

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

_TOLERANCE = 1e-6
_MAX_DIRECT = 1500  # Up to this many points, factorising a component beats iterating on it.
_ENTRIES_AT_ONCE = 4_000_000


def solve(system: sparse.csr_array, targets: np.ndarray) -> np.ndarray:
    """Most components of the graph are one text and its swaps. They are solved densely, many at a time."""
    # The matrix is symmetric, so its strong components are its components, and cheaper to find.
    component = connected_components(system, connection="strong")[1]
    sizes = np.bincount(component)[component]
    order = np.lexsort((component, sizes))
    sizes, solution = sizes[order], np.empty_like(targets)
    for size in np.unique(sizes[sizes <= _MAX_DIRECT]):
        nodes = order[sizes == size].reshape(-1, size)
        for batch in np.array_split(nodes, 1 + nodes.size * size // _ENTRIES_AT_ONCE):
            solution[batch] = np.linalg.solve(_blocks(system, batch), targets[batch])
    if len(large := order[sizes > _MAX_DIRECT]):
        solution[large] = _iterate(system[large][:, large], targets[large])
    return solution


def _blocks(system: sparse.csr_array, nodes: np.ndarray) -> np.ndarray:
    """[components, size, size], for nodes [components, size]."""
    place = np.empty(system.shape[0], np.int32)
    place[nodes] = np.arange(nodes.shape[1])
    rows = system[nodes.ravel()]
    folded = sparse.csr_array((rows.data, place[rows.indices], rows.indptr), shape=(nodes.size, nodes.shape[1]))
    return folded.toarray().reshape(*nodes.shape, nodes.shape[1])


def _preconditioner(system: sparse.csr_array) -> Callable[[np.ndarray], np.ndarray]:
    """Jacobi on the points, plus Jacobi on clusters of neighbours, whose common level is what converges slowly."""
    cluster = np.unique(np.minimum.reduceat(system.indices, system.indptr[:-1]), return_inverse=True)[1]
    members = sparse.csr_array((np.ones(len(cluster)), (cluster, np.arange(len(cluster)))))
    fine = 1 / system.diagonal()[:, None]
    coarse = 1 / (members @ system @ members.T).diagonal()[:, None]
    return lambda residual: fine * residual + (coarse * (members @ residual))[cluster]


def _iterate(system: sparse.csr_array, targets: np.ndarray) -> np.ndarray:
    """Conjugate gradients, from the unsmoothed logits."""

    def dot(a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return np.einsum("ij,ij->j", a, b)

    def ratio(a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return np.divide(a, b, out=np.zeros_like(a), where=b != 0)

    row_sums, precondition = system.sum(1)[:, None], _preconditioner(system)
    solution = targets / row_sums
    # The solution is a weighted mean of targets / row_sums, so no error exceeds the largest residual / row_sums.
    allowed = _TOLERANCE * np.abs(solution).max(0) * row_sums
    residual = targets - system @ solution
    direction = precondition(residual)
    energy = dot(residual, direction)
    while (np.abs(residual) > allowed).any():
        image = system @ direction
        step = ratio(energy, dot(direction, image))
        solution += step * direction
        residual -= step * image
        scaled = precondition(residual)
        previous, energy = energy, dot(residual, scaled)
        direction *= ratio(energy, previous)
        direction += scaled
    return solution
