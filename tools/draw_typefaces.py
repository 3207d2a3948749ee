"""Draws the scene renderer's specimen sheet: the ten digits of each handwriting typeface in typefaces.txt."""

import subprocess
import tarfile
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont, ImageOps

from digitcam_train.scenes.corpus import SPECIMEN_CELL, SPECIMENS


def specimen(name: str, folder: str) -> np.ndarray:
    command = ["npm", "pack", "--silent", f"@fontsource/{name}"]
    package = subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout.strip()
    with tarfile.open(Path(folder, package)) as archive:
        archive.extract(member := f"package/files/{name}-latin-400-normal.woff", folder, filter="data")
    font = ImageFont.truetype(Path(folder, member), 300)
    return np.hstack([cell(str(digit), font) for digit in range(10)])


def cell(digit: str, font: ImageFont.FreeTypeFont) -> np.ndarray:
    page = Image.new("L", (900, 900))
    ImageDraw.Draw(page).text((450, 450), digit, 255, font, "mm")
    return np.pad(ImageOps.pad(page.crop(page.getbbox()), (SPECIMEN_CELL - 8,) * 2), 4)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sheet = np.vstack([specimen(name, scratch) for name in SPECIMENS.with_suffix(".txt").read_text().split()])
    Image.fromarray(sheet > 70).save(SPECIMENS, optimize=True)
