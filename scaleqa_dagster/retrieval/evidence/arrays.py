"""Arrays on disk, mapped into memory, so that opening an index reads almost nothing."""

from pathlib import Path

import numpy as np
from scipy import sparse


def save_arrays(folder: Path, **arrays: np.ndarray) -> None:
    """Write each array into the folder as NAME.npy."""
    folder.mkdir(exist_ok=True)
    for name, array in arrays.items():
        np.save(folder / f"{name}.npy", array)


def load_arrays(folder: Path, *names: str) -> tuple[np.ndarray, ...]:
    """Map the named arrays into memory."""
    return tuple(np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r")) for name in names)


def save_sparse(folder: Path, matrix: sparse.csr_array) -> None:
    """Write a CSR matrix as its three arrays."""
    save_arrays(folder, data=matrix.data, indices=matrix.indices, indptr=matrix.indptr)


def load_sparse(folder: Path, columns: int) -> sparse.csr_array:
    """Map a CSR matrix into memory. Its number of columns is not stored, and so is given."""
    data, indices, indptr = load_arrays(folder, "data", "indices", "indptr")
    return sparse.csr_array((data, indices, indptr), shape=(len(indptr) - 1, columns))
