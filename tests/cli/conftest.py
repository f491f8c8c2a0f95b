import pytest

pytest.register_assert_rewrite("machine")

from machine import Machine  # noqa: E402


@pytest.fixture
def machine(tmp_path):
    """A machine at home, which boots its trials through the plan's own commands."""
    return Machine(tmp_path)


@pytest.fixture
def grub_machine(tmp_path):
    """A machine at home, which boots its trials through GRUB's files."""
    return Machine(tmp_path, method="grub")


@pytest.fixture(params=["command", "grub"])
def any_machine(request, tmp_path):
    return Machine(tmp_path, method=request.param)
