"""What the folder and file names of well-known data sets say about a walk."""

import re
from pathlib import Path

from kinegait.sources.storage import ARCHIVE

CASIA_A = re.compile(r"/(?P<subject>[a-z]{2,4})/(?P<turn>00|45|90)_(?P<sequence>[1-4])$")
CASIA_B = re.compile(
    r"/(?P<subject>\d{3})[/-](?P<condition>nm|bg|cl)-(?P<sequence>\d\d)[/-](?P<view>\d{3})(/[^/]+|\.\w+)?$"
)
CASIA_C = re.compile(r"/(\d\d)?(?P<subject>\d{3})/?(?P<condition>f[nsqb])(?P<sequence>\d\d)(\.\w+)?$")
OU_MVLP = re.compile(r"/Silhouette_(?P<view>\d{3})-(?P<sequence>\d\d)/(?P<subject>\d{5})$")
CONDITIONS = {
    "nm": "normal",
    "bg": "bag",
    "cl": "coat",
    "fn": "normal",
    "fs": "slow",
    "fq": "fast",
    "fb": "bag",
}


def labels_of(path: Path) -> dict[str, str]:
    """Any of subject, condition, sequence and view, in degrees with 90 for the side view."""
    text = "/".join(ARCHIVE.sub("", part) for part in path.absolute().parts)
    for layout in (CASIA_A, CASIA_B, CASIA_C, OU_MVLP):
        if match := layout.search(text):
            labels = match.groupdict()
            if "turn" in labels:
                labels["view"] = f"{90 - int(labels.pop('turn')):03}"
            if "condition" in labels:
                labels["condition"] = CONDITIONS[labels["condition"]]
            return labels
    return {}
