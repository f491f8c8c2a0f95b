from itertools import chain, zip_longest

import pytest

pytest.register_assert_rewrite("promises", "bisection", "loader_proof")


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """xdist hands out tests in pairs, and two that boot guests must not queue on one worker."""
    quick = [item for item in items if item.path.name == "test_disk.py"]
    long = [item for item in items if item not in quick]
    items[:] = filter(None, chain.from_iterable(zip_longest(long, quick)))


@pytest.fixture
def image(tmp_path):
    """Where a test's disk goes. It is large, so only console.log, beside it, is kept."""
    path = tmp_path / "disk"
    yield path
    path.unlink(missing_ok=True)
