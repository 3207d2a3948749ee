"""The finder and the recogniser. Shapes are for a 256x192 canvas, and for a strip of N columns."""

from typing import Any

from digitcam.vision.finder_map import CELL
from digitcam.vision.strips import STRIP_HEIGHT
from digitcam.vision.symbols import BLANK
from digitcam_convert.framework import keras
from digitcam_convert.layers import DepthToSpace

layers = keras.layers


def finder() -> keras.Model:
    """A U-Net, deep enough to see a digit that fills the frame."""
    cells = keras.Input((None, None, CELL * CELL))  # 48x64x16
    a = _convolution(_convolution(cells, 16, 2), 24, strides=2)  # 24x32x24
    b = _residual(_convolution(a, 40, strides=2))  # 12x16x40
    c = _residual(_convolution(b, 64, strides=2))  # 6x8x64
    d = _residual(_convolution(c, 72, strides=2))  # 3x4x72
    c = _convolution(_merged(d, c), 56)  # 6x8x56
    b = _convolution(_merged(c, b), 32)  # 12x16x32
    a = _convolution(_merged(b, a), 24)  # 24x32x24
    rare = keras.initializers.Constant(-4)
    core = DepthToSpace()(layers.Conv2D(4, 1, bias_initializer=rare, name="core_head")(a))  # 48x64x1
    geometry = layers.Conv2D(3, 1, kernel_initializer="zeros", name="geometry_head")(a)  # 24x32x3
    return keras.Model(cells, {"core": core, "geometry": geometry}, name="finder")


def recogniser() -> keras.Model:
    """Each column sees nearly three digit heights to either side, which tells a space from a wide gap."""
    pairs = keras.Input((STRIP_HEIGHT // 2, None, 8))  # 20x2Nx8
    x = _convolution(pairs, 24, 2)  # 20x2Nx24
    x = _convolution(x, 32, strides=2)  # 10xNx32
    x = _residual(x)
    x = _residual(_convolution(x, 64, strides=(2, 1)))  # 5xNx64
    x = _convolution(x, 128, (5, 1), padding="valid")  # 1xNx128
    for dilation in (1, 2, 3, 4, 1):
        x = _residual(x, (1, 3), dilation_rate=(1, dilation))
    logits = layers.Conv2D(BLANK + 1, 1, name="logits_head")(x)  # 1xNx21
    layout = layers.Conv2D(5, 1, kernel_initializer="zeros", name="layout_head")(x)  # 1xNx5
    return keras.Model(pairs, {"logits": logits, "layout": layout}, name="recogniser")


def _convolution(
    x: keras.KerasTensor, filters: int, size: int | tuple[int, int] = 3, **options: Any
) -> keras.KerasTensor:
    x = layers.Conv2D(filters, size, use_bias=False, **{"padding": "same"} | options)(x)
    return layers.ReLU()(layers.BatchNormalization(momentum=0.97)(x))


def _residual(x: keras.KerasTensor, size: int | tuple[int, int] = 3, **options: Any) -> keras.KerasTensor:
    return layers.Add()([x, _convolution(x, x.shape[-1], size, **options)])


def _merged(coarse: keras.KerasTensor, fine: keras.KerasTensor) -> keras.KerasTensor:
    return layers.Add()([DepthToSpace()(layers.Conv2D(4 * fine.shape[-1], 1, use_bias=False)(coarse)), fine])
