import pytest

from app.errors import SetupError
from app.store.embedded.mirrors import locate_channel
from app.store.embedded.packages import install_postgres

MIRROR = "https://mirror.example.com/cloud"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in ("CONDARC", "CONDA_CHANNEL_ALIAS"):
        monkeypatch.delenv(name, raising=False)
    return tmp_path


@pytest.mark.parametrize(
    "text",
    [
        f"channels: [defaults]\ncustom_channels:\n  conda-forge: {MIRROR}",
        f"custom_channels:\n  conda-forge: {MIRROR}/conda-forge",
        f"channels:\n  - {MIRROR}/bioconda\n  - {MIRROR}/conda-forge/",
        f"channels: [conda-forge]\nchannel_alias: {MIRROR}/",
    ],
)
def test_a_mirror_in_condarc_is_used_unless_mulu_is_given_its_own(home, text):
    (home / ".condarc").write_text(text)
    assert locate_channel("conda-forge") == f"{MIRROR}/conda-forge"
    assert locate_channel("https://own.example.com/c") == "https://own.example.com/c"


@pytest.mark.parametrize("text", ["", "channels: [conda-forge]", "channels: 3", "[", "- a"])
def test_a_condarc_that_names_no_mirror_changes_nothing(home, text):
    (home / ".condarc").write_text(text)
    assert locate_channel("conda-forge") == "conda-forge"


def test_a_failed_install_names_the_mirror_and_the_ways_out(home, monkeypatch):
    monkeypatch.setenv("CONDA_CHANNEL_ALIAS", (home / "mirror").as_uri())
    with pytest.raises(SetupError, match=r"mirror/conda-forge.*MULU_CONDA_CHANNEL.*prefetch"):
        install_postgres(home / "cache", "conda-forge")
    assert not (home / "cache" / "postgresql-18").exists()
