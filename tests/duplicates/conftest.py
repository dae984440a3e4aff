import pytest


@pytest.fixture(autouse=True)
def _index_quickly(quick):
    pass


@pytest.fixture
def root(tmp_path):
    (tmp_path / "photos").mkdir()
    return tmp_path / "photos"


@pytest.fixture
def scan(library, root):
    """Gives each grouped file's Member, by its path in the folder."""

    def scan_():
        library.index(root)
        members = (member for group in library.duplicates() for member in group.members)
        return {member.photo.path.relative_to(root).as_posix(): member for member in members}

    return scan_
