"""What the later stages know of the picture."""

import pickle
import zipfile
from collections.abc import Callable
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from kinegait.conventions import Floats, Image, Ints
from kinegait.errors import InputError, NoWalkError
from kinegait.files import atomic_path

CERTAIN = 127
FORMAT_VERSION = 1
# A figure under this share of its usual area is partly hidden, or out of the picture.
WHOLE = 0.7


@dataclass(frozen=True)
class Silhouettes:
    """One person on one pass, as equal crops that follow them.

    The crops are cut from the *scene*: the picture with square pixels, put upright, steadied if the
    camera moved, and shrunk if the walker is larger than the fit can use. If the camera was carried
    along, the scene travels with it, and the walker stays in place as on a treadmill.

    Attributes
    ----------
    frames : [frame]
        The input's frame numbers, rising, perhaps with gaps.
    clock : [frame]
        Seconds or, when the frame rate is unknown, frame numbers.
    evidence : [frame, row, column]
        From +CERTAIN (the walker) to -CERTAIN (not the walker). The outline is where it crosses zero.
        It is 0 where the picture cannot tell: beyond its edge, behind a pole, over another person.
    origins : [frame, xy]
        Each crop's top-left pixel in the scene.
    to_picture : [frame, 3, 3]
        Homographies from the scene to the input's own pixels.
    scene_size : (width, height)
        Of the scene, whose middle is on the camera's axis.
    picture_size : (width, height)
        Of the input. A panning camera sees beyond the scene's size.
    colours : [frame, row, column, BGR] or None
        The same crops of the picture; None for masks.

    Examples
    --------
    >>> from kinegait.silhouettes import Silhouettes, find_passes
    >>> from kinegait.simulate import simulate
    >>> from kinegait.sources import open_recording
    >>> (found,) = find_passes(open_recording(simulate(size=(320, 180)).masks, fps=30))
    >>> found.silhouettes.save("pass.npz")
    >>> Silhouettes.load("pass.npz").normalised().shape[1:]
    (64, 64)
    >>> found.silhouettes.save_for_opengait("001/nm-01/090/090.pkl")
    """

    frames: Ints
    clock: Floats
    evidence: NDArray[np.int8]
    origins: Floats
    to_picture: Floats
    scene_size: tuple[float, float]
    picture_size: tuple[float, float]
    colours: Image | None = None

    def save(self, path: str | Path, *, colours: bool = False) -> None:
        """Write a NumPy ``.npz`` file with an array for each attribute.

        Parameters
        ----------
        path : path
        colours : bool
            Keep the pictures too. They show who the walker is.
        """
        arrays = {name: value for name, value in vars(self).items() if value is not None}
        if not colours:
            arrays.pop("colours", None)
        with atomic_path(path) as draft, draft.open("wb") as file:
            np.savez_compressed(file, format_version=FORMAT_VERSION, **arrays)

    @classmethod
    def load(cls, path: str | Path) -> "Silhouettes":
        """Read what `save` wrote. Raises `InputError` for any other file."""
        try:
            with Path(path).open("rb") as file, np.lib.npyio.NpzFile(file) as saved:
                if saved["format_version"] > FORMAT_VERSION:
                    raise InputError(f"{path} was saved by a later version of kinegait. Upgrade to read it.")
                values: dict[str, Any] = {
                    each.name: saved[each.name] for each in fields(cls) if each.name in saved
                }
            values.update((name, tuple(values[name].tolist())) for name in ("scene_size", "picture_size"))
            return cls(**values)
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}.") from None
        except (KeyError, TypeError, ValueError, zipfile.BadZipFile):
            raise InputError(f"{path} is damaged, or was not written by Silhouettes.save.") from None

    def normalised(self, size: int = 64) -> Image:
        """Masks as recognition networks take them: of one height, and centred on the median column.

        Parameters
        ----------
        size : int
            The masks' height and width.

        Returns
        -------
        ndarray
            uint8 [frame, row, column], 255 on the walker. Frames that show only part of them are left out.
        """
        areas = np.count_nonzero(self.evidence > 0, axis=(1, 2))
        masks = []
        for evidence in self.evidence[areas > WHOLE * np.median(areas)]:
            rows, columns = np.nonzero(evidence > 0)
            figure = np.where(evidence[rows[0] : rows[-1] + 1] > 0, 255, 0).astype(np.uint8)
            scale = size / len(figure)
            scaled = cv2.resize(figure, (round(scale * figure.shape[1]), size), interpolation=cv2.INTER_AREA)
            left = round(scale * (np.median(columns) + 0.5) + size / 2)
            masks.append(np.pad(scaled, ((0, 0), (size, size)))[:, left : left + size])
        return np.array(masks, np.uint8).reshape(-1, size, size)

    def save_for_opengait(self, path: str | Path, *, size: int = 64) -> None:
        """Write the `normalised` masks as the pickle that OpenGait trains and tests on.

        Parameters
        ----------
        path : path
            OpenGait looks for ``SUBJECT/CONDITION/VIEW/VIEW.pkl`` below a data set's root.
        size : int
            The masks' height and width.
        """
        with atomic_path(path) as draft:
            # NumPy 1, which is usual beside OpenGait, knows the module by its old name. NumPy 2 knows both.
            pickled = pickle.dumps(self.normalised(size), protocol=3)
            draft.write_bytes(pickled.replace(b"numpy._core.", b"numpy.core.", 1))


@dataclass(frozen=True)
class Pass:
    """One person travelling one way, or stepping in place.

    Attributes
    ----------
    silhouettes : Silhouettes
        The first segmentation, made with no knowledge of the pose.
    continues : bool
        This is the next window of the pass before, which it overlaps by some seconds.
    segmenter : callable or None
        What `resegment` calls, if the pictures can be segmented again.
    flaw : NoWalkError or None
        What the picture shows to be wrong, to be named if the fit fails for no clearer cause.
    """

    silhouettes: Silhouettes
    continues: bool = False
    segmenter: Callable[[Image], Silhouettes] | None = None
    flaw: NoWalkError | None = None

    def resegment(self, body: Image) -> Silhouettes:
        """Segment the same crops again, with a fitted body to say whose colours are whose.

        Parameters
        ----------
        body : ndarray
            uint8 [frame, row, column]: non-zero on the legs, feet, trunk and head, and all zero in
            frames that were not fitted.

        Returns
        -------
        Silhouettes
            `silhouettes` itself when there is nothing to gain.
        """
        return self.segmenter(body) if self.segmenter and body.any() else self.silhouettes
