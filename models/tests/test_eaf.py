"""The app's EAF files, in the reader that researchers use."""

import shutil

import pympi
import pytest

from polysign_models import app
from polysign_models.paths import REPOSITORY


@pytest.mark.parametrize("name", ["My clip", "Zoë's 100% #1 & किताब"])
def test_pympi_reads_an_export_whose_links_are_paths_as_elan_takes_them(tmp_path, name):
    recording, folder = tmp_path / f"{name}.pose", tmp_path / "annotations"
    shutil.copy(REPOSITORY / "assets/demo.pose", recording)
    app.run("translate", recording, "--format", "eaf", "--out", folder / "demo.eaf")
    eaf, captions = pympi.Eaf(str(folder / "demo.eaf")), app.report("translate", recording)["captions"]

    assert captions
    assert eaf.get_annotation_data_for_tier("Sentences") == [
        (round(1000 * caption["start"]), round(1000 * caption["end"]), caption["text"]) for caption in captions
    ]
    signs = [sign["sign"] or "…" for caption in captions for sign in caption["signs"]]
    assert [parent for _, _, _, parent in eaf.get_annotation_data_for_tier("Hand shapes")] == signs
    (media,) = eaf.media_descriptors
    assert recording.samefile(media["MEDIA_URL"].removeprefix("file://"))
    assert recording.samefile(folder / media["RELATIVE_MEDIA_URL"])
