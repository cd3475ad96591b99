import os

import pytest

# Tests run side by side, and the libraries' own threads would only fight over the cores.
for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ.setdefault(variable, "1")


@pytest.fixture(autouse=True, scope="module")
def only_installed_games():
    """Importing the tests' third game makes it known by name, and other modules list the games."""
    yield
    from gamecore.game import subclasses

    subclasses.pop("dozen", None)
