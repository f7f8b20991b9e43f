"""Read a photo: turn it upright as its EXIF data say, and find its size and its lens."""

from __future__ import annotations

import io
import warnings
from typing import NamedTuple

from PIL import ExifTags, Image, ImageOps

from ..model import limits
from ..model.errors import Where

LONGEST_SIDE = 4_096  # pixels, of the copy for the page
_TURNED = (5, 6, 7, 8)  # the EXIF orientations that swap the width and the height
_HEIC = (
    "this is a HEIC photo, which cannot be read. Export it as JPEG: on a Mac with File, Export in Preview, "
    "and on "
    "Windows with Save as in Photos. An iPhone takes JPEG with Settings, Camera, Formats, Most Compatible."
)


class Photo(NamedTuple):
    size: tuple[int, int]  # of the upright picture, in pixels
    focal: float | None  # mm, as on 35 mm film
    jpeg: bytes  # an upright copy, which may be smaller, and has no EXIF data


def read_photo(data: bytes, where: Where) -> Photo:
    """Decode a whole JPEG or PNG file, or raise `InputError`."""
    if data[4:8] == b"ftyp" and data[8:12] in (b"heic", b"heix", b"mif1"):
        raise where.error(_HEIC)
    too_large = where.error(f"it has over {limits.PHOTO_PIXELS / 1e6:g} million pixels. Save a smaller copy.")
    try:
        with (
            warnings.catch_warnings(action="ignore"),
            Image.open(io.BytesIO(data), formats=("JPEG", "PNG")) as image,
        ):
            width, height = image.size
            if width * height > limits.PHOTO_PIXELS:
                raise Image.DecompressionBombError
            exif, copy = image.getexif(), io.BytesIO()
            focal = exif.get_ifd(ExifTags.IFD.Exif).get(ExifTags.Base.FocalLengthIn35mmFilm)
            size = (height, width) if exif.get(ExifTags.Base.Orientation) in _TURNED else (width, height)
            image.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
            (ImageOps.exif_transpose(image) or image).convert("RGB").save(copy, "JPEG", quality=92)
    except Image.DecompressionBombError:
        raise too_large from None
    except Exception:  # the decoders raise all kinds
        raise where.error("it is no JPEG or PNG picture, or it is damaged. Save it again as one.") from None
    if not isinstance(focal, int) or not limits.FOCAL[0] <= focal <= limits.FOCAL[1]:
        focal = None
    return Photo(size, focal, copy.getvalue())
