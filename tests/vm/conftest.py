import pytest

pytest.register_assert_rewrite("promises")


@pytest.fixture
def image(tmp_path):
    """Where a test's disk goes. It is large, so only console.log, beside it, is kept."""
    path = tmp_path / "disk"
    yield path
    path.unlink(missing_ok=True)
