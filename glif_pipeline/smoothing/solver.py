"""Solve GLIF's sparse symmetric system for all classes at once."""

from collections.abc import Callable

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import splu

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
    coarse = 1 / np.abs((members @ system @ members.T).diagonal()[:, None])
    return lambda residual: fine * residual + (coarse * (members @ residual))[cluster]


def _iterate(system: sparse.csr_array, targets: np.ndarray) -> np.ndarray:
    """Conjugate residuals, which unlike conjugate gradients allow GLIF-NRW's indefinite systems."""

    def dot(a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return np.einsum("ij,ij->j", a, b)

    def ratio(a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return np.divide(a, b, out=np.zeros_like(a), where=b != 0)

    precondition, allowed = _preconditioner(system), _TOLERANCE**2 * dot(targets, targets)
    solution, residual = np.zeros_like(targets), targets.copy()
    scaled = precondition(residual)
    direction, image = scaled.copy(), system @ scaled
    energy = dot(scaled, image)
    for _ in range(1000):
        if (dot(residual, residual) <= allowed).all():
            break
        scaled_image = precondition(image)
        step = ratio(energy, dot(image, scaled_image))
        solution += step * direction
        residual -= step * image
        scaled -= step * scaled_image
        product = system @ scaled
        previous, energy = energy, dot(scaled, product)
        for vector, new in ((direction, scaled), (image, product)):
            vector *= ratio(energy, previous)
            vector += new
    error = system @ solution - targets
    # The iteration can stall on a nearly singular system, which a factorisation still solves.
    return solution if (dot(error, error) <= 100 * allowed).all() else splu(system.tocsc()).solve(targets)
